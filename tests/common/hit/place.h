// Where a helper was called, so that its failure names the test's line and not ours.
#pragma once

#include <type_traits>

namespace hit {

// A line of a source. Made without arguments, it is the line of the call that needed it.
struct Place {
  explicit Place(const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : file(file), line(line) {}

  const char* file;
  int line;
};

// An argument that also knows where it was passed. One more parameter with a default would do the
// same, but would break tests that hand a helper to std::thread or std::function.
template <typename T>
struct Placed {
  template <typename Given,
            typename = typename std::enable_if<std::is_convertible<const Given&, T>::value>::type>
  Placed(const Given& given, const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : value(static_cast<T>(given)), place(file, line) {}

  Placed(T value, Place place) : value(value), place(place) {}

  T value;
  Place place;
};

// A tree may pair its own test_common.cpp with our header, or its own header with our source, so
// the functions between them keep the parameters of old. Their caller's place goes this way.
inline Place& latestCaller() {
  static thread_local Place place;
  return place;
}

}  // namespace hit
