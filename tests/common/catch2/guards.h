// Owners of memory and streams, which free them however a case ends.
#pragma once

#include <cstdlib>
#include <memory>
#include <string>
#include <type_traits>

#include "checks.h"

enum class LinearAllocs {
  malloc,
  mallocAndRegister,
  hipHostMalloc,
  hipMalloc,
  hipMallocManaged,
  noAlloc
};

enum class Streams { nullstream, perThread, created, withFlags, withPriority };

template <typename T>
class LinearAllocGuard {
 public:
  LinearAllocGuard() = default;

  // `flags` go to hipHostRegister, hipHostMalloc or hipMallocManaged.
  LinearAllocGuard(LinearAllocs kind, size_t bytes, unsigned flags = 0,
                   hit::Place caller = hit::Place()) {
    void* memory = nullptr;
    switch (kind) {
      case LinearAllocs::malloc:
        host_ = Owner(allocate(bytes, caller), std::free);
        device_ = Owner(host_.get(), keep);
        break;
      case LinearAllocs::mallocAndRegister: {
        Owner unregistered(allocate(bytes, caller), std::free);
        HIT_CHECK_CASE_AT(caller, hipHostRegister(unregistered.get(), bytes, flags));
        host_ = Owner(unregistered.release(), unregisterAndFree);
        HIT_CHECK_CASE_AT(caller, hipHostGetDevicePointer(&memory, host_.get(), 0));
        device_ = Owner(memory, keep);
        break;
      }
      case LinearAllocs::hipHostMalloc:
        HIT_CHECK_CASE_AT(caller, hipHostMalloc(&memory, bytes, flags));
        host_ = Owner(memory, freePinned);
        device_ = Owner(memory, keep);
        break;
      case LinearAllocs::hipMalloc:
        HIT_CHECK_CASE_AT(caller, hipMalloc(&memory, bytes));
        device_ = Owner(memory, freeDevice);
        break;
      case LinearAllocs::hipMallocManaged:
        HIT_CHECK_CASE_AT(caller,
                          hipMallocManaged(&memory, bytes, flags ? flags : hipMemAttachGlobal));
        device_ = Owner(memory, freeDevice);
        host_ = Owner(memory, keep);
        break;
      case LinearAllocs::noAlloc:
        break;
    }
  }

  // What to give a kernel, and what the host may read: null for device memory.
  T* ptr() const { return static_cast<T*>(device_.get()); }
  T* host_ptr() const { return static_cast<T*>(host_.get()); }

 private:
  using Owner = std::unique_ptr<void, void (*)(void*)>;

  static void* allocate(size_t bytes, hit::Place caller) {
    void* memory = std::malloc(bytes);
    if (!memory && bytes > 0) {
      hit::failCaseAt(caller, "the host has no room for " + std::to_string(bytes) + " bytes");
    }
    return memory;
  }

  // These run in destructors, perhaps after a failure, so they check nothing.
  static void keep(void*) {}
  static void freeDevice(void* memory) { static_cast<void>(hipFree(memory)); }
  static void freePinned(void* memory) { static_cast<void>(hipHostFree(memory)); }
  static void unregisterAndFree(void* memory) {
    static_cast<void>(hipHostUnregister(memory));
    std::free(memory);
  }

  Owner host_{nullptr, keep};
  Owner device_{nullptr, keep};
};

class StreamGuard {
 public:
  StreamGuard() = default;

  StreamGuard(Streams kind, unsigned flags = hipStreamDefault, int priority = 0,
              hit::Place caller = hit::Place()) {
    hipStream_t stream = nullptr;
    switch (kind) {
      case Streams::nullstream:
        break;
      case Streams::perThread:
        stream = hipStreamPerThread;
        break;
      case Streams::created:
        HIT_CHECK_CASE_AT(caller, hipStreamCreate(&stream));
        break;
      case Streams::withFlags:
        HIT_CHECK_CASE_AT(caller, hipStreamCreateWithFlags(&stream, flags));
        break;
      case Streams::withPriority:
        HIT_CHECK_CASE_AT(caller, hipStreamCreateWithPriority(&stream, flags, priority));
        break;
    }
    stream_.reset(stream);
  }

  hipStream_t stream() const { return stream_.get(); }

 private:
  struct Destroy {
    void operator()(hipStream_t stream) const {
      if (stream != hipStreamPerThread) static_cast<void>(hipStreamDestroy(stream));
    }
  };

  std::unique_ptr<std::remove_pointer<hipStream_t>::type, Destroy> stream_;
};
