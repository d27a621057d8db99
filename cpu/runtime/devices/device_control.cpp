// Choosing, configuring, synchronizing and resetting devices.
#include "exec/grid.h"
#include "runtime/devices/device.h"
#include "runtime/graphs/capture.h"
#include "runtime/memory/allocation.h"
#include "runtime/streams/stream.h"

using namespace hit::runtime;

namespace {

void set_device_flags(Device& device, unsigned flags) {
  require_flags(flags, hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax);
  const unsigned schedule = flags & hipDeviceScheduleMask;
  // HIP's header defines hipDeviceLmemResizeToMax with two of the scheduling bits set.
  const bool resizes = (flags & hipDeviceLmemResizeToMax) == hipDeviceLmemResizeToMax;
  require(resizes || (schedule & (schedule - 1)) == 0);
  device.settings.flags = schedule;  // ROCm reports no other
}

size_t Device::Settings::*limit_field(hipLimit_t limit) {
  if (limit == hipLimitMallocHeapSize) return &Device::Settings::heap_bytes;
#ifdef HIT_DECLARES_hipLimitStackSize
  if (limit == hipLimitStackSize) return &Device::Settings::stack_bytes;
  require(limit < hipLimitRange);
#endif
  fail(hipErrorUnsupportedLimit);
}

void reset_device(Device& device) {
  synchronize_device(device.ordinal);
  destroy_handles_of(device.ordinal);
  for (const AllocationPtr& allocation : allocations_of(device.ordinal)) {
    // Mappings and graphs belong to no device, and so outlive this.
    if (allocation->kind != Allocation::Kind::kVirtual &&
        allocation->kind != Allocation::Kind::kGraph) {
      release(allocation);
    }
  }
  device.settings = {};
}

}  // namespace

hipError_t hipInit(unsigned flags) {
  return api([&] {
    require(flags == 0);
    device_count();
  });
}

hipError_t hipDriverGetVersion(int* version) { return hipRuntimeGetVersion(version); }

hipError_t hipRuntimeGetVersion(int* version) {
  return api([&] { checked(version) = HIP_VERSION; });
}

hipError_t hipGetDeviceCount(int* count) {
  return api([&] {
    checked(count) = 0;
    *count = device_count();
  });
}

hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return api([&] { checked(device) = get_device(ordinal).ordinal; });
}

hipError_t hipGetDevice(int* ordinal) {
  return api([&] { checked(ordinal) = current_device().ordinal; });
}

hipError_t hipSetDevice(int ordinal) {
  return api([&] { set_current_device(ordinal); });
}

// The devices are all alike, so the first is as close a match as any.
hipError_t hipChooseDevice(int* ordinal, const hipDeviceProp_t* wanted) {
  return api([&] {
    require(wanted != nullptr);
    checked(ordinal) = get_device(0).ordinal;
  });
}

hipError_t hipDeviceSynchronize() {
  return api([&] {
    refuse_device_wait();
    synchronize_device(current_device().ordinal);
  });
}

hipError_t hipDeviceReset() {
  return api([&] { reset_device(current_device()); });
}

hipError_t hipDevicePrimaryCtxReset(hipDevice_t device) {
  return api([&] { reset_device(get_device(device)); });
}

hipError_t hipSetDeviceFlags(unsigned flags) {
  return api([&] { set_device_flags(current_device(), flags); });
}

// In ROCm the primary context is always in use.
hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned /*flags*/) {
  return api([&] {
    get_device(device);
    fail(hipErrorContextAlreadyInUse);
  });
}

hipError_t hipGetDeviceFlags(unsigned* flags) {
  return api([&] { checked(flags) = current_device().settings.flags; });
}

hipError_t hipDeviceSetCacheConfig(hipFuncCache_t config) {
  return api([&] {
    refuse_setting_during_capture();
    require(static_cast<unsigned>(config) <= hipFuncCachePreferEqual);
    current_device().settings.cache_config = config;
  });
}

hipError_t hipDeviceGetCacheConfig(hipFuncCache_t* config) {
  return api([&] { checked(config) = current_device().settings.cache_config; });
}

hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config) {
  return api([&] {
    refuse_setting_during_capture();
    require(static_cast<unsigned>(config) <= hipSharedMemBankSizeEightByte);
    current_device().settings.shared_config =
        config == hipSharedMemBankSizeDefault ? hipSharedMemBankSizeFourByte : config;
  });
}

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig* config) {
  return api([&] { checked(config) = current_device().settings.shared_config; });
}

hipError_t hipDeviceGetLimit(size_t* value, hipLimit_t limit) {
  return api([&] {
    require(value != nullptr);
    *value = current_device().settings.*limit_field(limit);
  });
}

#ifdef HIT_DECLARES_hipDeviceSetLimit
hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value) {
  return api([&] {
    const auto field = limit_field(limit);
    const size_t most = limit == hipLimitMallocHeapSize ? hit::exec::kDeviceHeapBytes
                                                        : hit::exec::kStackBytesPerThread;
    if (value > most) {
      explain("this limit can be at most " + std::to_string(most) + " bytes");
      fail(hipErrorInvalidValue);
    }
    current_device().settings.*field = value;
  });
}
#endif
