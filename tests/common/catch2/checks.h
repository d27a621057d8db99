// Checks of HIP's status codes, as Catch2 failures.
// Existing tests leave out the semicolon after these macros, so each is a whole block.
#pragma once

#include <string>

#include <hip/hip_runtime_api.h>

#include "../hit/place.h"
#include "case_notes.h"
#include "framework.h"

namespace hit {

// Tests enable peer access again and again.
inline bool isSuccess(hipError_t status) {
  return status == hipSuccess || status == hipErrorPeerAccessAlreadyEnabled;
}

inline std::string wrongStatus(const char* call, hipError_t status, hipError_t expected) {
  return std::string(call) + " returned " + hipGetErrorName(status) + " (" +
         std::to_string(static_cast<int>(status)) + "), expected " + hipGetErrorName(expected);
}

// Catch2's FAIL, or without `endsCase` its FAIL_CHECK, at the line that called one of our helpers.
inline void failCaseAt(Place place, const std::string& message, bool endsCase = true) {
  Catch::AssertionHandler handler(
      "FAIL", Catch::SourceLineInfo(place.file, static_cast<size_t>(place.line)),
      Catch::StringRef(),
      endsCase ? Catch::ResultDisposition::Normal : Catch::ResultDisposition::ContinueOnFailure);
  handler.handleMessage(Catch::ResultWas::ExplicitFailure,
                        reportedIfElsewhere(place.file, place.line, message));
  handler.complete();
}

inline void checkCaseAt(Place place, hipError_t status, const char* call) {
  if (!isSuccess(status)) failCaseAt(place, wrongStatus(call, status, hipSuccess));
}

}  // namespace hit

#define HIT_CHECK_CASE_AT(place, ...) ::hit::checkCaseAt(place, (__VA_ARGS__), #__VA_ARGS__)

#define HIT_FAIL_CASE(message) FAIL(::hit::reportedIfElsewhere(__FILE__, __LINE__, message))

#define HIP_CHECK(...)                                                         \
  {                                                                            \
    const hipError_t hit_status = (__VA_ARGS__);                               \
    if (!::hit::isSuccess(hit_status)) {                                       \
      HIT_FAIL_CASE(::hit::wrongStatus(#__VA_ARGS__, hit_status, hipSuccess)); \
    }                                                                          \
  }

#define HIP_CHECK_ERROR(call, expected)                                   \
  {                                                                       \
    const hipError_t hit_status = (call);                                 \
    const hipError_t hit_expected = (expected);                           \
    if (hit_status != hit_expected) {                                     \
      HIT_FAIL_CASE(::hit::wrongStatus(#call, hit_status, hit_expected)); \
    }                                                                     \
  }

// For tests that include <hip/hiprtc.h>.
#define HIPRTC_CHECK_ERROR(call, expected)                                         \
  {                                                                                \
    const hiprtcResult hit_result = (call);                                        \
    const hiprtcResult hit_expected = (expected);                                  \
    if (hit_result != hit_expected) {                                              \
      FAIL(#call " returned " << hiprtcGetErrorString(hit_result) << ", expected " \
                              << hiprtcGetErrorString(hit_expected));              \
    }                                                                              \
  }
#define HIPRTC_CHECK(...) HIPRTC_CHECK_ERROR((__VA_ARGS__), HIPRTC_SUCCESS)

#define HIP_ASSERT(...) \
  { REQUIRE((__VA_ARGS__)); }

// For other threads, where Catch2's macros are unsafe. These return from the calling function once
// any thread has failed; HIP_CHECK_THREAD_FINALIZE(), after the joins, reports the failures.
#define HIT_CHECK_IN_THREAD(holds, message)                                \
  if (!(holds)) {                                                          \
    ::hit::CaseNotes::current().failInThread(__FILE__, __LINE__, message); \
    return;                                                                \
  }

#define HIP_CHECK_THREAD(...)                                                     \
  {                                                                               \
    if (::hit::CaseNotes::current().hasThreadFailures()) return;                  \
    const hipError_t hit_status = (__VA_ARGS__);                                  \
    HIT_CHECK_IN_THREAD(::hit::isSuccess(hit_status),                             \
                        ::hit::wrongStatus(#__VA_ARGS__, hit_status, hipSuccess)) \
  }

#define REQUIRE_THREAD(...)                                      \
  {                                                              \
    if (::hit::CaseNotes::current().hasThreadFailures()) return; \
    HIT_CHECK_IN_THREAD((__VA_ARGS__), #__VA_ARGS__ " is false") \
  }

#define HIP_CHECK_THREAD_FINALIZE()                                                    \
  {                                                                                    \
    const std::string hit_failures = ::hit::CaseNotes::current().takeThreadFailures(); \
    if (!hit_failures.empty()) FAIL(hit_failures);                                     \
  }
