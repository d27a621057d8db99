#include "runtime/api.h"

#include <cstdio>
#include <new>
#include <system_error>
#include <utility>

#include "runtime/unsupported.h"

namespace hit::runtime {
namespace {

struct Failure {
  hipError_t error;
};

thread_local hipError_t last_error = hipSuccess;

// Not a switch: some codes have two names, and the first is the current one.
const char* name_of(hipError_t error) {
#define HIP_ERROR(name) \
  if (error == (name)) return #name;
#include "errors.inc"
#undef HIP_ERROR
  return nullptr;
}

}  // namespace

std::mutex runtime_lock;

void fail(hipError_t error) { throw Failure{error}; }

void explain(const std::string& message) {
  std::fprintf(stderr, "hit CPU device: %s\n", message.c_str());
}

void unsupported(const std::string& feature) {
  explain(feature + " is not supported");
  fail(hipErrorNotSupported);
}

int refuse_function(const char* name) {
  return api([&] { unsupported(name); });
}

hipError_t enter_api(void (*call)(void*), void* body) {
  try {
    const std::lock_guard hold(runtime_lock);
    call(body);
    return hipSuccess;
  } catch (const Failure& failure) {
    return last_error = failure.error;
  } catch (const std::bad_alloc&) {
    return last_error = hipErrorOutOfMemory;
  } catch (const std::system_error& error) {
    explain(error.what());
    return last_error = hipErrorOperatingSystem;
  }
}

}  // namespace hit::runtime

using namespace hit::runtime;

hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }

hipError_t hipPeekAtLastError() { return last_error; }

const char* hipGetErrorName(hipError_t error) {
  const char* name = name_of(error);
  return name != nullptr ? name : "hipErrorUnknown";
}

// ROCm 5.2 gives the name here too, and tests compare with it.
const char* hipGetErrorString(hipError_t error) { return hipGetErrorName(error); }

hipError_t hipDrvGetErrorName(hipError_t error, const char** name) {
  return api([&] {
    checked(name) = name_of(error);
    require(*name != nullptr);
  });
}

hipError_t hipDrvGetErrorString(hipError_t error, const char** text) {
  return hipDrvGetErrorName(error, text);
}
