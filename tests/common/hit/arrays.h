// Allocating, filling, comparing and freeing the arrays of a vector-add test.
// Where a function takes three arrays, a null pointer leaves that one out.
#pragma once

#include <iomanip>
#include <iostream>

#include "verdict.h"

namespace HipTest {

struct Pinned {
  static const bool isPinned = true;
  static const char* str() { return "Pinned"; }
  static void* Alloc(size_t bytes) {
    void* memory = nullptr;
    HIPCHECK(hipHostMalloc(&memory, bytes, hipHostMallocDefault));
    return memory;
  }
};

struct Unpinned {
  static const bool isPinned = false;
  static const char* str() { return "Unpinned"; }
  static void* Alloc(size_t bytes) {
    void* memory = malloc(bytes);
    if (!memory) failed("the host has no room for %zu bytes", bytes);
    return memory;
  }
};

struct Memcpy {
  static const char* str() { return "Memcpy"; }
};

struct MemcpyAsync {
  static const char* str() { return "MemcpyAsync"; }
};

template <typename Method>
struct MemTraits;

template <>
struct MemTraits<Memcpy> {
  static void Copy(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t) {
    HIPCHECK(hipMemcpy(to, from, bytes, kind));
  }
};

template <>
struct MemTraits<MemcpyAsync> {
  static void Copy(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                   hipStream_t stream) {
    HIPCHECK(hipMemcpyAsync(to, from, bytes, kind, stream));
  }
};

}  // namespace HipTest

namespace hit {

template <typename T>
size_t bytesFor(size_t count) {
  if (count > size_t(-1) / sizeof(T)) {
    failed("%zu elements of %zu bytes overflow size_t", count, sizeof(T));
  }
  return count * sizeof(T);
}

// Characters are shown as numbers, and floating point with every digit that matters.
template <typename T>
const T& printable(const T& value) {
  return value;
}
inline int printable(char value) { return value; }
inline int printable(signed char value) { return value; }
inline int printable(unsigned char value) { return value; }

template <typename T>
void printMismatch(size_t index, const T& actual, const T& expected) {
  std::cout << std::setprecision(17) << "element " << index << " is " << printable(actual)
            << ", expected " << printable(expected) << '\n';
}

template <typename T, typename Expected>
size_t compare(const T* actual, Expected expectedAt, size_t count, bool expectMatch, bool judge) {
  const size_t mostShown = 10;
  size_t mismatches = 0;
  for (size_t i = 0; i < count; ++i) {
    const T expected = expectedAt(i);
    if (actual[i] != expected && ++mismatches <= mostShown && expectMatch) {
      printMismatch(i, actual[i], expected);
    }
  }
  if (judge && expectMatch && mismatches > 0) {
    failed("%zu of %zu elements differ", mismatches, count);
  }
  if (judge && !expectMatch && mismatches == 0) {
    failed("all %zu elements match, but some should differ", count);
  }
  return mismatches;
}

}  // namespace hit

namespace HipTest {

// Old tests know these values.
template <typename T>
void setDefaultData(size_t count, T* a, T* b, T* c) {
  for (size_t i = 0; i < count; ++i) {
    const float index = static_cast<float>(i);
    if (a) a[i] = index + 3.146f;
    if (b) b[i] = index + 1.618f;
    if (c) c[i] = index;
  }
}

template <typename T>
void initArraysForHost(T** a, T** b, T** c, size_t count, bool pinned = false) {
  const auto allocate = pinned ? Pinned::Alloc : Unpinned::Alloc;
  for (T** array : {a, b, c}) {
    if (array) *array = static_cast<T*>(allocate(hit::bytesFor<T>(count)));
  }
  setDefaultData<T>(count, a ? *a : nullptr, b ? *b : nullptr, c ? *c : nullptr);
}

template <typename T>
void initArrays(T** deviceA, T** deviceB, T** deviceC, T** hostA, T** hostB, T** hostC,
                size_t count, bool pinned = false) {
  for (T** array : {deviceA, deviceB, deviceC}) {
    if (array) HIPCHECK(hipMalloc(reinterpret_cast<void**>(array), hit::bytesFor<T>(count)));
  }
  initArraysForHost(hostA, hostB, hostC, count, pinned);
}

template <typename T>
void freeArraysForHost(T* a, T* b, T* c, bool pinned) {
  for (T* array : {a, b, c}) {
    if (!pinned) {
      free(array);
    } else if (array) {
      HIPCHECK(hipHostFree(array));
    }
  }
}

template <typename T>
void freeArrays(T* deviceA, T* deviceB, T* deviceC, T* hostA, T* hostB, T* hostC, bool pinned) {
  for (T* array : {deviceA, deviceB, deviceC}) {
    if (array) HIPCHECK(hipFree(array));
  }
  freeArraysForHost(hostA, hostB, hostC, pinned);
}

// Callers use one pitch for all three arrays, so the pitches must agree.
template <typename T>
void initArrays2DPitch(T** a, T** b, T** c, size_t* pitchA, size_t* pitchB, size_t* pitchC,
                       size_t width, size_t height) {
  const size_t* previous = nullptr;
  const auto allocate = [&](T** array, size_t* pitch) {
    if (!array) return;
    HIPCHECK(
        hipMallocPitch(reinterpret_cast<void**>(array), pitch, hit::bytesFor<T>(width), height));
    if (previous && *previous != *pitch) failed("pitches differ: %zu and %zu", *previous, *pitch);
    previous = pitch;
  };
  allocate(a, pitchA);
  allocate(b, pitchB);
  allocate(c, pitchC);
}

inline void initHIPArrays(hipArray_t* a, hipArray_t* b, hipArray_t* c,
                          const hipChannelFormatDesc* format, size_t width, size_t height,
                          unsigned flags) {
  for (hipArray_t* array : {a, b, c}) {
    if (array) HIPCHECK(hipMallocArray(array, format, width, height, flags));
  }
}

// Returns how many elements of `sum` aren't a + b. Only with `reportMismatch` can it fail the test.
template <typename T>
size_t checkVectorADD(T* a, T* b, T* sum, size_t count, bool expectMatch = true,
                      bool reportMismatch = true) {
  const auto expectedAt = [=](size_t i) { return a[i] + b[i]; };
  return hit::compare(sum, expectedAt, count, expectMatch, reportMismatch);
}

template <typename T>
void checkTest(T* expected, T* actual, size_t count, bool expectMatch = true) {
  const auto expectedAt = [=](size_t i) { return expected[i]; };
  hit::compare(actual, expectedAt, count, expectMatch, true);
}

template <typename Array>
void checkArray(Array expected, Array actual, size_t width, size_t height, size_t depth) {
  for (size_t i = 0; i < width * height * depth; ++i) {
    if (actual[i] != expected[i]) {
      hit::printMismatch(i, actual[i], expected[i]);
      failed("arrays differ at x=%zu, y=%zu, z=%zu", i % width, i / width % height,
             i / width / height);
    }
  }
}

// The two-dimensional form takes the height first.
template <typename Array>
void checkArray(Array expected, Array actual, size_t height, size_t width) {
  checkArray<Array>(expected, actual, width, height, 1);
}

}  // namespace HipTest
