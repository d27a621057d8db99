// Allocating, filling, comparing and freeing the arrays of a vector-add test.
// Where a function takes three arrays, a null pointer leaves that one out.
#pragma once

#include <iomanip>
#include <iostream>

#include "../compare_arrays.h"
#include "verdict.h"

namespace HipTest {

struct Pinned {
  static const bool isPinned = true;
  static const char* str() { return "Pinned"; }
  static void* Alloc(hit::Placed<size_t> bytes) {
    void* memory = nullptr;
    HIT_CHECK_AT(bytes.place, hipHostMalloc(&memory, bytes.value, hipHostMallocDefault));
    return memory;
  }
};

struct Unpinned {
  static const bool isPinned = false;
  static const char* str() { return "Unpinned"; }
  static void* Alloc(hit::Placed<size_t> bytes) {
    void* memory = malloc(bytes.value);
    if (!memory) HIT_FAIL_AT(bytes.place, "the host has no room for %zu bytes", bytes.value);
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
  static void Copy(void* to, const void* from, hit::Placed<size_t> bytes, hipMemcpyKind kind,
                   hipStream_t) {
    HIT_CHECK_AT(bytes.place, hipMemcpy(to, from, bytes.value, kind));
  }
};

template <>
struct MemTraits<MemcpyAsync> {
  static void Copy(void* to, const void* from, hit::Placed<size_t> bytes, hipMemcpyKind kind,
                   hipStream_t stream) {
    HIT_CHECK_AT(bytes.place, hipMemcpyAsync(to, from, bytes.value, kind, stream));
  }
};

}  // namespace HipTest

namespace hit {

template <typename T>
size_t bytesFor(Placed<size_t> count) {
  if (count.value > size_t(-1) / sizeof(T)) {
    HIT_FAIL_AT(count.place, "%zu elements of %zu bytes overflow size_t", count.value, sizeof(T));
  }
  return count.value * sizeof(T);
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
size_t compare(const T* actual, Expected expectedAt, Placed<size_t> count, bool expectMatch,
               bool judge) {
  const size_t mostShown = 10;
  size_t mismatches = 0;
  for (size_t i = 0; i < count.value; ++i) {
    const T expected = expectedAt(i);
    if (actual[i] != expected && ++mismatches <= mostShown && expectMatch) {
      printMismatch(i, actual[i], expected);
    }
  }
  if (judge && expectMatch && mismatches > 0) {
    HIT_FAIL_AT(count.place, "%zu of %zu elements differ", mismatches, count.value);
  }
  if (judge && !expectMatch && mismatches == 0) {
    HIT_FAIL_AT(count.place, "all %zu elements match, but some should differ", count.value);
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
void initArraysForHost(T** a, T** b, T** c, hit::Placed<size_t> count, bool pinned = false) {
  const auto allocate = pinned ? Pinned::Alloc : Unpinned::Alloc;
  for (T** array : {a, b, c}) {
    if (array) *array = static_cast<T*>(allocate({hit::bytesFor<T>(count), count.place}));
  }
  setDefaultData<T>(count.value, a ? *a : nullptr, b ? *b : nullptr, c ? *c : nullptr);
}

template <typename T>
void initArrays(T** deviceA, T** deviceB, T** deviceC, T** hostA, T** hostB, T** hostC,
                hit::Placed<size_t> count, bool pinned = false) {
  for (T** array : {deviceA, deviceB, deviceC}) {
    if (!array) continue;
    const size_t bytes = hit::bytesFor<T>(count);
    HIT_CHECK_AT(count.place, hipMalloc(reinterpret_cast<void**>(array), bytes));
  }
  initArraysForHost(hostA, hostB, hostC, count, pinned);
}

template <typename T>
void freeArraysForHost(T* a, T* b, T* c, hit::Placed<bool> pinned) {
  for (T* array : {a, b, c}) {
    if (!pinned.value) {
      free(array);
    } else if (array) {
      HIT_CHECK_AT(pinned.place, hipHostFree(array));
    }
  }
}

template <typename T>
void freeArrays(T* deviceA, T* deviceB, T* deviceC, T* hostA, T* hostB, T* hostC,
                hit::Placed<bool> pinned) {
  for (T* array : {deviceA, deviceB, deviceC}) {
    if (array) HIT_CHECK_AT(pinned.place, hipFree(array));
  }
  freeArraysForHost(hostA, hostB, hostC, pinned);
}

// Callers use one pitch for all three arrays, so the pitches must agree.
template <typename T>
void initArrays2DPitch(T** a, T** b, T** c, size_t* pitchA, size_t* pitchB, size_t* pitchC,
                       hit::Placed<size_t> width, size_t height) {
  const size_t* previous = nullptr;
  const auto allocate = [&](T** array, size_t* pitch) {
    if (!array) return;
    const size_t bytes = hit::bytesFor<T>(width);
    HIT_CHECK_AT(width.place,
                 hipMallocPitch(reinterpret_cast<void**>(array), pitch, bytes, height));
    if (previous && *previous != *pitch) {
      HIT_FAIL_AT(width.place, "pitches differ: %zu and %zu", *previous, *pitch);
    }
    previous = pitch;
  };
  allocate(a, pitchA);
  allocate(b, pitchB);
  allocate(c, pitchC);
}

inline void initHIPArrays(hipArray_t* a, hipArray_t* b, hipArray_t* c,
                          const hipChannelFormatDesc* format, hit::Placed<size_t> width,
                          size_t height, unsigned flags) {
  for (hipArray_t* array : {a, b, c}) {
    if (array) HIT_CHECK_AT(width.place, hipMallocArray(array, format, width.value, height, flags));
  }
}

// Returns how many elements of `sum` aren't a + b. Only with `reportMismatch` can it fail the test.
template <typename T>
size_t checkVectorADD(T* a, T* b, T* sum, hit::Placed<size_t> count, bool expectMatch = true,
                      bool reportMismatch = true) {
  const auto expectedAt = [=](size_t i) { return a[i] + b[i]; };
  return hit::compare(sum, expectedAt, count, expectMatch, reportMismatch);
}

template <typename T>
void checkTest(T* expected, T* actual, hit::Placed<size_t> count, bool expectMatch = true) {
  const auto expectedAt = [=](size_t i) { return expected[i]; };
  hit::compare(actual, expectedAt, count, expectMatch, true);
}

template <typename Array>
void checkArray(Array expected, Array actual, size_t width, size_t height,
                hit::Placed<size_t> depth) {
  for (size_t i = 0; i < width * height * depth.value; ++i) {
    if (actual[i] != expected[i]) {
      hit::printMismatch(i, actual[i], expected[i]);
      HIT_FAIL_AT(depth.place, "arrays differ at x=%zu, y=%zu, z=%zu", i % width,
                  i / width % height, i / width / height);
    }
  }
}

// The two-dimensional form takes the height first.
template <typename Array>
void checkArray(Array expected, Array actual, size_t height, hit::Placed<size_t> width) {
  checkArray<Array>(expected, actual, width.value, height, {1, width.place});
}

template <typename Expected, typename Actual>
void checkClose(const Expected* expected, const Actual* actual, size_t count,
                hit::Placed<hit::Tolerance> tolerance) {
  const hit::Comparison comparison = compareArrays(expected, actual, count, tolerance.value);
  if (!comparison) HIT_FAIL_AT(tolerance.place, "%s", comparison.message.c_str());
}

template <typename Expected, typename Actual>
void checkClose(const Expected& expected, const Actual& actual,
                hit::Placed<hit::Tolerance> tolerance) {
  const hit::Comparison comparison = compareArrays(expected, actual, tolerance.value);
  if (!comparison) HIT_FAIL_AT(tolerance.place, "%s", comparison.message.c_str());
}

}  // namespace HipTest
