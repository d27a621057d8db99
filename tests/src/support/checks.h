// Checks whose failures say what differed, and where.
#pragma once

#include <cmath>
#include <string>
#include <type_traits>
#include <vector>

#include "test_common.h"

// Compares numbers, pointers, strings or vectors of them. A vector may also be compared with one
// value, which every element must have. NaN equals NaN.
#define CHECK_EQ(actual, ...) ::suite::compare({__FILE__, __LINE__, #actual}, actual, __VA_ARGS__)

// The same, allowing an error of `tolerance` times the expected value.
#define CHECK_NEAR(actual, expected, tolerance) \
  ::suite::compare({__FILE__, __LINE__, #actual, tolerance}, actual, expected)

#define CHECK_BETWEEN(actual, least, most) \
  ::suite::checkBetween({__FILE__, __LINE__, #actual}, actual, least, most)

// For a call that must be refused, where HIP and CUDA don't promise the same error code.
#define CHECK_REFUSED(...) ::suite::checkRefused({__FILE__, __LINE__, #__VA_ARGS__}, __VA_ARGS__)

namespace suite {

// Names the case that follows, so that the output of a failed test ends with the one that failed.
__attribute__((format(printf, 1, 2))) inline void trying(const char* format, ...) {
  char text[200];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  printf("trying %s\n", text);
}

[[noreturn]] inline void skip(const char* reason) {
  printf("%s\n", reason);
  exit(HIP_SKIP_RETURN_CODE);
}

struct Check {
  const char* file;
  int line;
  const char* expression;
  double tolerance = 0;
};

template <typename T>
std::string show(const T& value) {
  char text[64];
  if constexpr (std::is_convertible_v<T, std::string>) {
    return '"' + std::string(value) + '"';
  } else if constexpr (std::is_pointer_v<T>) {
    snprintf(text, sizeof text, "%p", static_cast<const void*>(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    snprintf(text, sizeof text, "%.17g", static_cast<double>(value));
  } else if constexpr (std::is_unsigned_v<T>) {
    const unsigned long long number = value;
    snprintf(text, sizeof text, "%llu (%#llx)", number, number);
  } else {
    snprintf(text, sizeof text, "%lld", static_cast<long long>(value));
  }
  return text;
}

template <typename Actual, typename Expected>
bool matches(const Actual& actual, const Expected& expected, double tolerance) {
  if constexpr (std::is_floating_point_v<Actual>) {
    const double a = actual;
    const double e = expected;
    if (!std::isfinite(e)) return a == e || (std::isnan(a) && std::isnan(e));
    return std::fabs(a - e) <= tolerance * std::fabs(e);
  } else if constexpr (std::is_integral_v<Actual> && std::is_integral_v<Expected>) {
    // By value, whatever the width and signedness of each.
    return (actual > 0) == (expected > 0) &&
           static_cast<unsigned long long>(actual) == static_cast<unsigned long long>(expected);
  } else {
    return actual == expected;
  }
}

template <typename Actual, typename Expected>
void compare(const Check& check, const Actual& actual, const Expected& expected) {
  if (matches(actual, expected, check.tolerance)) return;
  hit_fail(check.file, check.line, "%s is %s, expected %s", check.expression, show(actual).c_str(),
           show(expected).c_str());
}

template <typename Actual, typename Expected>
void compare(const Check& check, const std::vector<Actual>& actual,
             const std::vector<Expected>& expected) {
  if (actual.size() != expected.size()) {
    hit_fail(check.file, check.line, "%s has %zu elements, expected %zu", check.expression,
             actual.size(), expected.size());
  }
  size_t first = 0;
  size_t wrong = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    if (!matches(actual[i], expected[i], check.tolerance) && wrong++ == 0) first = i;
  }
  if (wrong == 0) return;
  hit_fail(check.file, check.line, "%s[%zu] is %s, expected %s; %zu of %zu elements differ",
           check.expression, first, show(actual[first]).c_str(), show(expected[first]).c_str(),
           wrong, actual.size());
}

template <typename Actual, typename Expected>
void compare(const Check& check, const std::vector<Actual>& actual, const Expected& expected) {
  if (actual.empty()) hit_fail(check.file, check.line, "%s is empty", check.expression);
  compare(check, actual, std::vector<Expected>(actual.size(), expected));
}

inline void checkBetween(const Check& check, double actual, double least, double most) {
  if (actual >= least && actual <= most) return;
  hit_fail(check.file, check.line, "%s is %.15g, expected from %.15g to %.15g", check.expression,
           actual, least, most);
}

inline void checkRefused(const Check& check, hipError_t status) {
  if (status == hipSuccess) hit_fail(check.file, check.line, "%s succeeded", check.expression);
}

}  // namespace suite
