// Allocating and freeing linear memory: device, pitched, managed, pinned and registered.
#include "runtime/devices/device.h"
#include "runtime/graphs/capture.h"
#include "runtime/graphs/graph_memory.h"
#include "runtime/memory/allocation.h"
#include "runtime/memory/memory_pool.h"

using namespace hit::runtime;

namespace {

using Kind = Allocation::Kind;

// Null for no bytes, and after a failure.
void allocate_into(void** pointer, Kind kind, size_t size, unsigned flags = 0) {
  checked(pointer) = nullptr;
  const int device = current_device().ordinal;
  if (kind == Kind::kManaged) {
    refuse_setting_during_capture();
  } else {
    refuse_during_capture();
  }
  if (size != 0) *pointer = allocate(kind, device, size, flags)->start;
}

size_t allocate_pitched(void** pointer, const hipExtent& extent) {
  const size_t pitch = round_up(extent.width, kPitchAlignment);
  allocate_into(pointer, Kind::kDevice, product(pitch, product(extent.height, extent.depth)));
  return pitch;
}

}  // namespace

hipError_t hipMalloc(void** pointer, size_t size) {
  return api([&] { allocate_into(pointer, Kind::kDevice, size); });
}

hipError_t hipExtMallocWithFlags(void** pointer, size_t size, unsigned flags) {
  return api([&] {
    require(flags <= rocm::kLastMallocFlag);
    require(flags != hipMallocSignalMemory || size == sizeof(uint64_t));
    allocate_into(pointer, Kind::kDevice, size, flags);
  });
}

hipError_t hipMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return api([&] {
    require(pitch != nullptr);
    *pitch = allocate_pitched(pointer, {width, height, 1});
  });
}

hipError_t hipMemAllocPitch(hipDeviceptr_t* pointer, size_t* pitch, size_t width, size_t height,
                            unsigned element_bytes) {
  return api([&] {
    require(pitch != nullptr);
    require(element_bytes == 4 || element_bytes == 8 || element_bytes == 16 ||
            !rocm::kAllocPitchChecksElementSize);
    require((width != 0 && height != 0) || !rocm::kAllocPitchRefusesZero);
    *pitch = allocate_pitched(pointer, {width, height, 1});
  });
}

hipError_t hipMalloc3D(hipPitchedPtr* pitched, hipExtent extent) {
  return api([&] {
    checked(pitched) = make_hipPitchedPtr(nullptr, 0, extent.width, extent.height);
    pitched->pitch = allocate_pitched(&pitched->ptr, extent);
  });
}

hipError_t hipMallocManaged(void** pointer, size_t size, unsigned flags) {
  return api([&] {
    require(size != 0 && (flags == hipMemAttachGlobal || flags == hipMemAttachHost));
    allocate_into(pointer, Kind::kManaged, size, flags);
  });
}

hipError_t hipFree(void* pointer) {
  return api([&] {
    current_device();
    refuse_during_capture();
    if (pointer == nullptr) return;
    const auto allocation = get_freeable(pointer);
    if (allocation->kind == Kind::kGraph) return free_graph_memory(allocation, nullptr);
    if (allocation->pool != nullptr && !rocm::kFreeOfPoolMemoryWaits) {
      release_after_queued_work(allocation);
    } else {
      synchronize_and_release(allocation);
    }
    return_to_pool(*allocation);
  });
}

hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  return api([&] {
    const Device& device = current_device();
    if (free != nullptr) *free = free_bytes(device.ordinal);
    if (total != nullptr) *total = device.memory_bytes;
  });
}

hipError_t hipHostMalloc(void** pointer, size_t size, unsigned flags) {
  return api([&] {
    constexpr unsigned kCoherencies = hipHostMallocCoherent | hipHostMallocNonCoherent;
    checked(pointer) = nullptr;
    require((flags & kCoherencies) != kCoherencies);  // ROCm passes over flags that it doesn't know
    allocate_into(pointer, Kind::kPinned, size, flags);
  });
}

hipError_t hipHostAlloc(void** pointer, size_t size, unsigned flags) {
  constexpr unsigned kKnown = hipHostMallocPortable | hipHostMallocMapped |
                              hipHostMallocWriteCombined | rocm::kHostAllocUncached;
  if (rocm::kHostAllocChecksFlags && (flags & ~kKnown) != 0)
    return note_result(hipErrorInvalidValue);
  return hipHostMalloc(pointer, size, flags);
}

hipError_t hipMallocHost(void** pointer, size_t size) {
  return hipHostMalloc(pointer, size, hipHostMallocDefault);
}

hipError_t hipMemAllocHost(void** pointer, size_t size) { return hipMallocHost(pointer, size); }

hipError_t hipHostFree(void* pointer) { return hipFree(pointer); }

hipError_t hipFreeHost(void* pointer) { return hipHostFree(pointer); }

hipError_t hipHostRegister(void* pointer, size_t size, unsigned flags) {
  return api([&] {
    refuse_during_capture();
    require(pointer != nullptr && size != 0 && size <= host_memory_bytes() &&
            is_mapped(pointer, size));
    require_flags(flags, hipHostRegisterPortable | hipHostRegisterMapped | hipHostRegisterIoMemory |
                             hipExtHostRegisterCoarseGrained | rocm::kRegisterUncached);
    if (const auto known = find_allocation(pointer, size)) {
      fail(known->kind == Kind::kRegistered ? hipErrorHostMemoryAlreadyRegistered
                                            : hipErrorInvalidValue);
    }
    adopt(Kind::kRegistered, current_device().ordinal, pointer, size, nullptr, flags);
  });
}

hipError_t hipHostUnregister(void* pointer) {
  return api([&] {
    require(pointer != nullptr);
    const auto allocation = find_allocation(pointer);
    require(allocation && allocation->kind == Kind::kRegistered && allocation->start == pointer,
            hipErrorHostMemoryNotRegistered);
    synchronize_and_release(allocation);
  });
}

hipError_t hipHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned flags) {
  return api([&] {
    require(flags == 0 || !rocm::kDevicePointerChecksFlags);
    get_allocation(host_pointer);
    checked(device_pointer) = host_pointer;
  });
}

hipError_t hipHostGetFlags(unsigned* flags, void* pointer) {
  return api([&] {
    const auto allocation = get_allocation(pointer);
    require(allocation->is_host() || allocation->is_managed());
    checked(flags) = allocation->flags;
  });
}
