// How a test ends: passed(), failed() and the checks built on it. All of it is in this header,
// because many tests use these macros without linking test_common.cpp.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <hip/hip_runtime_api.h>

#include "failed_checks.h"

#ifdef __cplusplus
#include <iostream>

#include "place.h"
#else
void flockfile(FILE* stream);  // Strict C hides it.
#endif

#define HIP_SKIP_RETURN_CODE 127

// Old tests that can't run ask this whether to report a skip or a pass.
#ifndef HIP_ENABLE_SKIP_TESTS
#define HIP_ENABLE_SKIP_TESTS 1
#endif

HIT_INLINE bool hip_skip_tests_enabled(void) { return HIP_ENABLE_SKIP_TESTS; }
HIT_INLINE int hip_skip_retcode(void) { return HIP_SKIP_RETURN_CODE; }

HIT_INLINE void hit_flush_output(void) {
#ifdef __cplusplus
  std::cout.flush();
  std::clog.flush();
#endif
  fflush(NULL);  // NOLINT(modernize-use-nullptr): this is C too
}

// Safe from any thread and from stream callbacks: no destructor or exit handler runs, and the lock
// on stdout, never released, holds back other failures and a passed() that races with this one.
__attribute__((noreturn, format(printf, 3, 4))) HIT_INLINE void hit_fail(const char* file, int line,
                                                                         const char* format, ...) {
  char summary[400];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(summary, sizeof summary, format, arguments);
  va_end(arguments);
  // First, since the process may end while this thread waits for stdout.
  hit_report_failed_check(file, line, summary);

  va_start(arguments, format);
  hit_flush_output();
  flockfile(stdout);
  printf("%s:%d: error: ", file, line);
  vprintf(format, arguments);
  va_end(arguments);
  // The launcher takes the second line for a failed check too.
  fputs(hit_checks_may_fail() ? "\n" : "\nerror: TEST FAILED\n", stdout);
  fflush(stdout);
  _Exit(EXIT_FAILURE);
}

HIT_INLINE void hit_print_passed(void) {
  hit_flush_output();
  printf("\nPASSED!\n");  // The test's last line may be unfinished, and the word must stand alone.
  fflush(stdout);
}

HIT_INLINE void hit_check_status(hipError_t status, hipError_t expected, const char* call,
                                 const char* file, int line) {
  if (status == expected) return;
  hit_fail(file, line, "%s returned %s (%d), expected %s", call, hipGetErrorName(status),
           (int)status, hipGetErrorName(expected));
}

HIT_INLINE void hit_check_success(hipError_t status, const char* call, const char* file, int line) {
  // Old tests enable peer access again and again.
  if (status == hipErrorPeerAccessAlreadyEnabled) return;
  hit_check_status(status, hipSuccess, call, file, line);
}

#ifdef __cplusplus

// passed() has meant both `exit(0)` and `return 0`. Only the first compiles in a void function.
// Everywhere else we return, since an exit would hide whatever the caller checks next.
namespace hit {

enum class Returns { Nothing, Deduced, Value };

constexpr bool startsWith(const char* text, const char* prefix) {
  return *prefix == '\0' || (*text == *prefix && startsWith(text + 1, prefix + 1));
}

constexpr bool returnsVoid(const char* signature) {
  return startsWith(signature, "static ") ? returnsVoid(signature + sizeof("static"))
         : startsWith(signature, "virtual ")
             ? returnsVoid(signature + sizeof("virtual"))
             : startsWith(signature, "void ") && !startsWith(signature, "void *");
}

constexpr Returns returnOf(const char* signature, const char* name) {
  return returnsVoid(signature)                                             ? Returns::Nothing
         : startsWith(signature, "auto ") || startsWith(name, "operator()") ? Returns::Deduced
                                                                            : Returns::Value;
}

template <Returns>
struct Passed {
  static Passed leave() { return {}; }

  template <typename T>
  operator T() const {
    return T();
  }
};

template <>
struct Passed<Returns::Deduced> {
  static int leave() { return 0; }
};

template <>
struct Passed<Returns::Nothing> {
  [[noreturn]] static void leave() { exit(EXIT_SUCCESS); }
};

}  // namespace hit

// NOLINTNEXTLINE(bugprone-lambda-function-name): a lambda is known by that very name.
#define HIT_PASSED_RESULT ::hit::Passed<::hit::returnOf(__PRETTY_FUNCTION__, __func__)>::leave()
#else
#define HIT_PASSED_RESULT 0
#endif

#define passed()              \
  do {                        \
    hit_print_passed();       \
    return HIT_PASSED_RESULT; \
  } while (0)

#define failed(...) hit_fail(__FILE__, __LINE__, __VA_ARGS__)

// For our C++ helpers, which fail at their caller's hit::Place.
#define HIT_FAIL_AT(place, ...) hit_fail((place).file, (place).line, __VA_ARGS__)
#define HIT_CHECK_AT(place, ...) \
  hit_check_success((__VA_ARGS__), #__VA_ARGS__, (place).file, (place).line)

#define HIPASSERT(...)                                                 \
  do {                                                                 \
    if (!(__VA_ARGS__)) failed("assertion %s is false", #__VA_ARGS__); \
  } while (0)

#define HIPCHECK_API(call, expected) hit_check_status((call), (expected), #call, __FILE__, __LINE__)

#define HIPCHECK_RETURN_ONFAIL(...)                  \
  do {                                               \
    const hipError_t hit_status = (__VA_ARGS__);     \
    if (hit_status != hipSuccess) return hit_status; \
  } while (0)

#define HIP_PRINT_STATUS(status) printf("%s at line: %d\n", hipGetErrorName(status), __LINE__)

// Old tests leave out the semicolon after these two, so each is a whole block.
#define HIPCHECK(...) \
  { hit_check_success((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__); }

#define warn(...)                                   \
  {                                                 \
    printf("%s:%d: warning: ", __FILE__, __LINE__); \
    printf(__VA_ARGS__);                            \
    printf("\n");                                   \
  }
