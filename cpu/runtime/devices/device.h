// The devices that the process sees, and which one a thread is using.
#pragma once

#include <bitset>

#include "exec/grid.h"
#include "runtime/api.h"

namespace hit::runtime {

inline constexpr int kMaxDevices = 32;
inline constexpr int kThreadsPerMultiprocessor = 1024;
inline constexpr size_t kPitchAlignment = 256;
inline constexpr size_t kMaxArrayWidth1D = size_t{1} << 30;
inline constexpr size_t kMaxArraySide = size_t{1} << 16;  // of 2D and 3D arrays

struct Device {
  // What hipDeviceReset forgets.
  struct Settings {
    unsigned flags = hipDeviceScheduleAuto;
    hipFuncCache_t cache_config = hipFuncCachePreferNone;
    hipSharedMemConfig shared_config = hipSharedMemBankSizeFourByte;
    std::bitset<kMaxDevices> enabled_peers;
    // As hipDeviceGetLimit reports them. Kernels always get the most.
    size_t heap_bytes = exec::kDeviceHeapBytes;
    size_t stack_bytes = 1024;
  };

  int ordinal;   // as the program counts, after masking
  int physical;  // before masking
  size_t memory_bytes;
  Settings settings;
};

// The environment is read at the first call, so a program may still set masks in main().
// These fail with hipErrorNoDevice if there is none.
int device_count();
Device& get_device(int ordinal);
Device& current_device();
// Fails with hipErrorInvalidValue, unless it is one of the devices.
int device_named_by(const hipMemLocation& location);
void set_current_device(int ordinal);

int multiprocessor_count();
size_t host_memory_bytes();

}  // namespace hit::runtime
