// Allocating, filling, comparing and freeing the arrays of a Catch2 test.
// Where a function takes three arrays, a null pointer leaves that one out.
// These differ from test_common's in their data and their results, and they fail through Catch2.
#pragma once

// Existing tests count on getting this from here.
#include <fstream>
#include <type_traits>

#include "hip_test_common.hh"

namespace HipTest {
inline namespace catch2 {

// Existing tests know these values.
template <typename T>
void setDefaultData(size_t count, T* a, T* b, T* c) {
  const bool isInt = std::is_same<T, int>::value || std::is_same<T, unsigned>::value;
  const bool isChar = std::is_same<T, char>::value || std::is_same<T, unsigned char>::value;
  const auto fill = [=](T* array, float asInt, float asChar, float first) {
    for (size_t i = 0; array && i < count; ++i) {
      array[i] = isInt ? asInt : isChar ? asChar : first + static_cast<float>(i);
    }
  };
  fill(a, 3, 'a', 3.146f);
  fill(b, 4, 'b', 1.618f);
  fill(c, 5, 'c', 1.4f);
}

// These four return true, for tests that put them in a REQUIRE; a failure ends the case.
template <typename T>
bool initArraysForHost(T** a, T** b, T** c, hit::Placed<size_t> count, bool pinned = false) {
  for (T** array : {a, b, c}) {
    if (array && pinned) {
      HIT_CHECK_CASE_AT(count.place,
                        hipHostMalloc(reinterpret_cast<void**>(array), count.value * sizeof(T), 0));
    } else if (array) {
      *array = static_cast<T*>(std::calloc(count.value, sizeof(T)));
      if (!*array) {
        hit::failCaseAt(count.place,
                        "the host has no room for " + std::to_string(count.value) + " elements");
      }
    }
  }
  setDefaultData<T>(count.value, a ? *a : nullptr, b ? *b : nullptr, c ? *c : nullptr);
  return true;
}

template <typename T>
bool initArrays(T** deviceA, T** deviceB, T** deviceC, T** hostA, T** hostB, T** hostC,
                hit::Placed<size_t> count, bool pinned = false) {
  for (T** array : {deviceA, deviceB, deviceC}) {
    if (!array) continue;
    HIT_CHECK_CASE_AT(count.place,
                      hipMalloc(reinterpret_cast<void**>(array), count.value * sizeof(T)));
  }
  return initArraysForHost(hostA, hostB, hostC, count, pinned);
}

template <typename T>
bool freeArraysForHost(T* a, T* b, T* c, hit::Placed<bool> pinned) {
  for (T* array : {a, b, c}) {
    if (!pinned.value) {
      std::free(array);
    } else if (array) {
      HIT_CHECK_CASE_AT(pinned.place, hipHostFree(array));
    }
  }
  return true;
}

template <typename T>
bool freeArrays(T* deviceA, T* deviceB, T* deviceC, T* hostA, T* hostB, T* hostC,
                hit::Placed<bool> pinned) {
  for (T* array : {deviceA, deviceB, deviceC}) {
    if (array) HIT_CHECK_CASE_AT(pinned.place, hipFree(array));
  }
  return freeArraysForHost(hostA, hostB, hostC, pinned);
}

// Returns how many elements of `actual` aren't combine(a, b). Where they should match, the first
// that doesn't fails the case; with `reportMismatch` a wrong count also ends it.
template <typename T>
size_t checkVectors(T* a, T* b, T* actual, hit::Placed<size_t> count, T (*combine)(T, T),
                    bool expectMatch = true, bool reportMismatch = true) {
  const std::string all = std::to_string(count.value) + " elements ";
  size_t mismatches = 0;
  for (size_t i = 0; i < count.value; ++i) {
    const T expected = combine(a[i], b[i]);
    if (actual[i] != expected && ++mismatches == 1 && expectMatch) {
      const std::string values =
          Catch::Detail::stringify(actual[i]) + ", expected " + Catch::Detail::stringify(expected);
      hit::failCaseAt(count.place, "element " + std::to_string(i) + " is " + values, false);
    }
  }
  if (reportMismatch && expectMatch && mismatches > 0) {
    hit::failCaseAt(count.place, std::to_string(mismatches) + " of " + all + "differ");
  }
  if (reportMismatch && !expectMatch && mismatches == 0) {
    hit::failCaseAt(count.place, "all " + all + "match, but some should differ");
  }
  return mismatches;
}

template <typename T>
size_t checkVectorADD(T* a, T* b, T* sum, hit::Placed<size_t> count, bool expectMatch = true,
                      bool reportMismatch = true) {
  const auto add = [](T left, T right) -> T { return left + right; };
  return checkVectors<T>(a, b, sum, count, add, expectMatch, reportMismatch);
}

template <typename T>
size_t checkVectorSUB(T* a, T* b, T* difference, hit::Placed<size_t> count, bool expectMatch = true,
                      bool reportMismatch = true) {
  const auto subtract = [](T left, T right) -> T { return left - right; };
  return checkVectors<T>(a, b, difference, count, subtract, expectMatch, reportMismatch);
}

template <typename T>
void checkTest(T* expected, T* actual, hit::Placed<size_t> count, bool expectMatch = true) {
  const auto first = [](T left, T) { return left; };
  checkVectors<T>(expected, expected, actual, count, first, expectMatch);
}

// A difference fails the case, but doesn't end it.
template <typename T>
bool checkArray(T* expected, T* actual, hit::Placed<size_t> width, size_t height,
                size_t depth = 1) {
  const auto first = [](T left, T) { return left; };
  const hit::Placed<size_t> count(width.value * height * depth, width.place);
  return checkVectors<T>(expected, expected, actual, count, first, true, false) == 0;
}

template <typename Expected, typename Actual>
void checkClose(const Expected* expected, const Actual* actual, size_t count,
                hit::Placed<hit::Tolerance> tolerance) {
  const hit::Comparison comparison = compareArrays(expected, actual, count, tolerance.value);
  if (!comparison) hit::failCaseAt(tolerance.place, comparison.message);
}

template <typename Expected, typename Actual>
void checkClose(const Expected& expected, const Actual& actual,
                hit::Placed<hit::Tolerance> tolerance) {
  const hit::Comparison comparison = compareArrays(expected, actual, tolerance.value);
  if (!comparison) hit::failCaseAt(tolerance.place, comparison.message);
}

}  // namespace catch2
}  // namespace HipTest
