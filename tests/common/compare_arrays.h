// Compares arrays of numbers within a tolerance. It needs neither HIP nor a test framework, and
// defines no macro. The reference is docs/test-common.md.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <ostream>
#include <string>
#include <type_traits>
#include <utility>

#include "hit/number_format.h"

namespace hit {

// Three limits on an element's error, of which it must keep one.
struct Tolerance {
  double absolute, relative, ulps;
  bool isSound;

  static Tolerance of(double absolute, double relative, double ulps) {
    const double sum = absolute + relative + ulps;
    return {absolute, relative, ulps, kindOf(sum) == Kind::Finite && sum >= 0};
  }
};

inline Tolerance operator|(const Tolerance& a, const Tolerance& b) {
  return {std::max(a.absolute, b.absolute), std::max(a.relative, b.relative),
          std::max(a.ulps, b.ulps), a.isSound && b.isSound};
}

// What a comparison found. It is true if the arrays agree.
struct Comparison {
  bool agrees;
  size_t mismatches;
  size_t worst;  // An index, if there are mismatches.
  std::string message;

  explicit operator bool() const { return agrees; }

  // To GoogleTest's AssertionResult, through which EXPECT_TRUE shows the message.
  template <typename Result, typename = decltype(std::declval<Result>().failure_message())>
  operator Result() const {
    return typename std::remove_cv<Result>::type(agrees) << message;
  }
};

inline std::ostream& operator<<(std::ostream& stream, const Comparison& comparison) {
  return stream << comparison.message;
}

// All of a comparison that doesn't depend on the elements' types.
class Comparer {
 public:
  Comparer(const NumberFormat& format, const Tolerance& tolerance)
      : format_(format), tolerance_(tolerance) {}

  void add(long double expected, long double actual) {
    const size_t index = count_++;
    const Kind kind = kindOf(expected);
    if (kind == kindOf(actual) && (kind == Kind::NotANumber || expected == actual)) return;
    const bool isFinite = kind == Kind::Finite && kindOf(actual) == Kind::Finite;
    const Element element = {index, expected, actual, isFinite,
                             isFinite ? excessOf(expected, actual) : 0};
    if (isFinite && element.excess == 0) return;
    notFinite_ += !isFinite;
    const bool isWorse = worst_.isFinite && (!isFinite || element.excess > worst_.excess);
    if (++mismatches_ == 1) first_ = index;
    if (mismatches_ == 1 || isWorse) worst_ = element;
  }

  Comparison result() const {
    const std::string all = std::to_string(count_) + " elements ";
    if (mismatches_ == 0) return {true, 0, 0, "all " + all + "agree"};
    std::string text = std::to_string(mismatches_) + " of " + all + "differ" + limits();
    if (notFinite_ > 0) text += ", " + std::to_string(notFinite_) + " by a NaN or an infinity";
    text += "; the worst is [" + std::to_string(worst_.index) + "]: ";
    text += shown(worst_.actual, format_.decimalDigits()) + ", expected " +
            shown(worst_.expected, format_.decimalDigits()) + errorsOfWorst();
    if (first_ != worst_.index) text += "; the first is [" + std::to_string(first_) + "]";
    return {false, mismatches_, worst_.index, text};
  }

 private:
  struct Element {
    size_t index;
    long double expected, actual;
    bool isFinite;
    long double excess;
  };

  // 0 within a limit. Else how many times the kindest limit is exceeded; with no limit, the error.
  long double excessOf(long double expected, long double actual) const {
    const long double error = std::fabs(actual - expected);
    const long double allowed =
        std::max<long double>(tolerance_.absolute, tolerance_.relative * std::fabs(expected));
    if (error <= allowed) return 0;
    if (tolerance_.ulps == 0) return allowed > 0 ? error / allowed : error;
    const long double ulps = format_.stepsBetween(expected, actual);
    if (ulps <= tolerance_.ulps) return 0;
    return allowed > 0 ? std::min(error / allowed, ulps / tolerance_.ulps) : ulps / tolerance_.ulps;
  }

  static std::string shown(long double number, int digits = 3) {
    char text[48];
    snprintf(text, sizeof text, "%.*Lg", digits, number);
    return text;
  }

  std::string limits() const {
    std::string text;
    const auto add = [&](double limit, const char* unit) {
      if (limit > 0) text += (text.empty() ? " by more than " : " and ") + shown(limit, 6) + unit;
    };
    add(tolerance_.absolute, " absolute");
    add(tolerance_.relative, " relative");
    add(tolerance_.ulps, " ULP");
    return text;
  }

  std::string errorsOfWorst() const {
    if (!worst_.isFinite) return "";
    const long double error = std::fabs(worst_.actual - worst_.expected);
    const long double size = std::fabs(worst_.expected);
    return " (off by " + shown(error) + " absolute, " +
           (size > 0 ? shown(error / size) + " relative, " : "") +
           shown(format_.stepsBetween(worst_.expected, worst_.actual), 6) + " ULP)";
  }

  NumberFormat format_;
  Tolerance tolerance_;
  size_t count_ = 0, mismatches_ = 0, notFinite_ = 0, first_ = 0;
  Element worst_ = {};
};

}  // namespace hit

namespace HipTest {

inline hit::Tolerance withinAbs(double limit) { return hit::Tolerance::of(limit, 0, 0); }
inline hit::Tolerance withinRel(double limit) { return hit::Tolerance::of(0, limit, 0); }
inline hit::Tolerance withinUlps(double limit) { return hit::Tolerance::of(0, 0, limit); }

template <typename Expected, typename Actual>
__attribute__((warn_unused_result)) hit::Comparison compareArrays(const Expected* expected,
                                                                  const Actual* actual,
                                                                  size_t count,
                                                                  const hit::Tolerance& tolerance) {
  if (!tolerance.isSound) return {false, 0, 0, "a tolerance must be a finite number from 0 up"};
  if (count > 0 && !(expected && actual)) return {false, 0, 0, "an array is a null pointer"};
  hit::Comparer comparer(hit::Number<Actual>::format(), tolerance);
  for (size_t i = 0; i < count; ++i) {
    comparer.add(hit::Number<Expected>::value(expected[i]), hit::Number<Actual>::value(actual[i]));
  }
  return comparer.result();
}

// For whatever has data() and size().
template <typename Expected, typename Actual>
__attribute__((warn_unused_result)) hit::Comparison compareArrays(const Expected& expected,
                                                                  const Actual& actual,
                                                                  const hit::Tolerance& tolerance) {
  if (expected.size() == actual.size()) {
    return compareArrays(expected.data(), actual.data(), actual.size(), tolerance);
  }
  return {false, 0, 0,
          "there are " + std::to_string(actual.size()) + " elements, expected " +
              std::to_string(expected.size())};
}

}  // namespace HipTest
