// What a device says about itself.
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstring>

#include "exec/grid.h"
#include "runtime/devices/acting_gpu.h"
#include "runtime/devices/device.h"

#ifdef HIT_DECLARES_hipGetDevicePropertiesR0000
#include <hip/hip_deprecated.h>
#endif

using namespace hit::runtime;

namespace {

int pci_bus(const Device& device) { return device.physical + 1; }

// These must agree with the __HIP_ARCH_HAS_* macros that kernels see.
hipDeviceArch_t architecture_features() {
  hipDeviceArch_t has{};
  has.hasGlobalInt32Atomics = has.hasSharedInt32Atomics = 1;
  has.hasGlobalInt64Atomics = has.hasSharedInt64Atomics = 1;
  has.hasGlobalFloatAtomicExch = has.hasSharedFloatAtomicExch = has.hasFloatAtomicAdd = 1;
  has.hasWarpVote = has.hasWarpBallot = has.hasWarpShuffle = 1;
  has.hasDoubles = has.hasThreadFenceSystem = has.has3dGrid = 1;
  return has;
}

hipUUID uuid_of(const Device& device) {
  char text[32];
  std::snprintf(text, sizeof text, "hit-cpu-%08d", device.physical);
  hipUUID uuid;
  std::memcpy(uuid.bytes, text, sizeof uuid.bytes);
  return uuid;
}

#if HIT_HAS_CUDA_DEVICE_PROPERTIES
// The fields that HIP took over from CUDA's structure. Those of absent features stay 0.
void add_cuda_properties(const Device& device, hipDeviceProp_t& p) {
  p.uuid = uuid_of(device);
  p.maxBlocksPerMultiProcessor = p.maxThreadsPerMultiProcessor / p.warpSize;
  p.regsPerMultiprocessor = p.regsPerBlock;
  p.sharedMemPerBlockOptin = p.sharedMemPerMultiprocessor = p.sharedMemPerBlock;
  p.asyncEngineCount = p.deviceOverlap = p.unifiedAddressing = p.hostNativeAtomicSupported = 1;
  p.hostRegisterSupported = p.canUseHostPointerForRegisteredMem = 1;
  p.globalL1CacheSupported = p.localL1CacheSupported = 1;
  p.memoryPoolsSupported = p.ipcEventSupported = 1;

  p.surfaceAlignment = p.textureAlignment;
  p.maxSurface1D = p.maxTexture1DMipmap = p.maxTexture1D;
  p.maxSurfaceCubemap = p.maxTextureCubemap = kMaxArraySide;
  for (auto* sides :
       {&p.maxSurface2D, &p.maxSurface1DLayered, &p.maxTexture1DLayered, &p.maxTexture2DGather,
        &p.maxTexture2DMipmap, &p.maxTextureCubemapLayered, &p.maxSurfaceCubemapLayered}) {
    for (int& side : *sides) side = kMaxArraySide;
  }
  for (auto* sides :
       {&p.maxSurface3D, &p.maxSurface2DLayered, &p.maxTexture2DLayered, &p.maxTexture2DLinear}) {
    for (int& side : *sides) side = kMaxArraySide;
  }
  p.maxTexture2DLinear[2] = INT_MAX;  // the pitch
}
#endif

// The fields that every version's structure has.
template <class Properties>
Properties common_properties(const Device& device) {
  namespace exec = hit::exec;
  const hit::Gpu& gpu = acting_gpu();
  Properties p{};
  std::snprintf(p.name, sizeof p.name, "hit CPU device");
  std::snprintf(p.gcnArchName, sizeof p.gcnArchName, "%s", gpu.name);
  p.major = gpu.major;
  p.minor = gpu.minor;
  p.arch = architecture_features();
  p.pciBusID = pci_bus(device);
  p.computeMode = hipComputeModeDefault;

  p.multiProcessorCount = multiprocessor_count();
  p.maxThreadsPerMultiProcessor = kThreadsPerMultiprocessor;
  p.warpSize = static_cast<int>(gpu.wave_size);
  p.maxThreadsPerBlock = exec::kMaxThreadsPerBlock;
  for (int& side : p.maxThreadsDim) side = exec::kMaxThreadsPerBlock;
  for (int& side : p.maxGridSize) side = INT_MAX;
  p.regsPerBlock = 64 << 10;
  p.clockRate = p.clockInstructionRate = exec::kClockKilohertz;
  p.concurrentKernels = p.cooperativeLaunch = p.cooperativeMultiDeviceLaunch = 1;
  p.cooperativeMultiDeviceUnmatchedFunc = p.cooperativeMultiDeviceUnmatchedGridDim = 1;
  p.cooperativeMultiDeviceUnmatchedBlockDim = p.cooperativeMultiDeviceUnmatchedSharedMem = 1;

  p.totalGlobalMem = device.memory_bytes;
  p.totalConstMem = std::min<size_t>(device.memory_bytes, INT_MAX);
  p.sharedMemPerBlock = p.maxSharedMemoryPerMultiProcessor = exec::kMaxSharedBytesPerBlock;
  p.l2CacheSize = static_cast<int>(std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L));
  p.memoryClockRate = exec::kClockKilohertz;  // nominal, like the width: programs divide by them
  p.memoryBusWidth = 64;
  p.memPitch = INT_MAX;
  p.canMapHostMemory = 1;
  // These would tell a program that the host may touch device memory.
  p.integrated = p.isLargeBar = (hit::check::enabled() & hit::abi::kMemory) == 0;
  p.managedMemory = p.concurrentManagedAccess = p.directManagedMemAccessFromHost = 1;

  p.maxTexture1D = p.maxTexture1DLinear = kMaxArrayWidth1D;
  for (int& side : p.maxTexture2D) side = kMaxArraySide;
  for (int& side : p.maxTexture3D) side = kMaxArraySide;
  p.textureAlignment = p.texturePitchAlignment = kPitchAlignment;
  return p;
}

hipDeviceProp_t properties_of(const Device& device) {
  auto p = common_properties<hipDeviceProp_t>(device);
#if HIT_HAS_GCN_ARCH
  p.gcnArch = acting_gpu().gcn_arch();
#endif
#if HIT_HAS_CUDA_DEVICE_PROPERTIES
  add_cuda_properties(device, p);
#endif
  return p;
}

size_t attribute_value(const hipDeviceProp_t& p, hipDeviceAttribute_t attribute) {
  // clang-format off
  switch (attribute) {
    case hipDeviceAttributeAsicRevision: return p.asicRevision;
    case hipDeviceAttributeCanMapHostMemory: return p.canMapHostMemory;
    case hipDeviceAttributeClockInstructionRate: return p.clockInstructionRate;
    case hipDeviceAttributeClockRate: return p.clockRate;
    case hipDeviceAttributeComputeCapabilityMajor: return p.major;
    case hipDeviceAttributeComputeCapabilityMinor: return p.minor;
    case hipDeviceAttributeComputeMode: return p.computeMode;
    case hipDeviceAttributeConcurrentKernels: return p.concurrentKernels;
    case hipDeviceAttributeConcurrentManagedAccess: return p.concurrentManagedAccess;
    case hipDeviceAttributeCooperativeLaunch: return p.cooperativeLaunch;
    case hipDeviceAttributeCooperativeMultiDeviceLaunch: return p.cooperativeMultiDeviceLaunch;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim:
      return p.cooperativeMultiDeviceUnmatchedBlockDim;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc:
      return p.cooperativeMultiDeviceUnmatchedFunc;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim:
      return p.cooperativeMultiDeviceUnmatchedGridDim;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem:
      return p.cooperativeMultiDeviceUnmatchedSharedMem;
    case hipDeviceAttributeDirectManagedMemAccessFromHost: return p.directManagedMemAccessFromHost;
    case hipDeviceAttributeEccEnabled: return p.ECCEnabled;
#if HIT_HAS_GCN_ARCH
    case hipDeviceAttributeGcnArch: return p.gcnArch;
#endif
    case hipDeviceAttributeIntegrated: return p.integrated;
    case hipDeviceAttributeIsLargeBar: return p.isLargeBar;
    case hipDeviceAttributeIsMultiGpuBoard: return p.isMultiGpuBoard;
    case hipDeviceAttributeKernelExecTimeout: return p.kernelExecTimeoutEnabled;
    case hipDeviceAttributeL2CacheSize: return p.l2CacheSize;
    case hipDeviceAttributeManagedMemory: return p.managedMemory;
    case hipDeviceAttributeMaxBlockDimX: return p.maxThreadsDim[0];
    case hipDeviceAttributeMaxBlockDimY: return p.maxThreadsDim[1];
    case hipDeviceAttributeMaxBlockDimZ: return p.maxThreadsDim[2];
    case hipDeviceAttributeMaxBlocksPerMultiProcessor:
      return p.maxThreadsPerMultiProcessor / p.warpSize;
    case hipDeviceAttributeMaxGridDimX: return p.maxGridSize[0];
    case hipDeviceAttributeMaxGridDimY: return p.maxGridSize[1];
    case hipDeviceAttributeMaxGridDimZ: return p.maxGridSize[2];
    case hipDeviceAttributeMaxPitch: return p.memPitch;
    case hipDeviceAttributeMaxRegistersPerBlock:
    case hipDeviceAttributeMaxRegistersPerMultiprocessor: return p.regsPerBlock;
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
    case hipDeviceAttributeSharedMemPerBlockOptin: return p.sharedMemPerBlock;
    case hipDeviceAttributeMaxSharedMemoryPerMultiprocessor:
    case hipDeviceAttributeSharedMemPerMultiprocessor: return p.maxSharedMemoryPerMultiProcessor;
    case hipDeviceAttributeMaxTexture1DLinear: return p.maxTexture1DLinear;
    case hipDeviceAttributeMaxSurface1D:
    case hipDeviceAttributeMaxTexture1DMipmap:
    case hipDeviceAttributeMaxTexture1DWidth: return p.maxTexture1D;
    case hipDeviceAttributeMaxTextureCubemap:
    case hipDeviceAttributeMaxTexture2DWidth: return p.maxTexture2D[0];
    case hipDeviceAttributeMaxTexture2DHeight: return p.maxTexture2D[1];
    case hipDeviceAttributeMaxTexture3DWidth: return p.maxTexture3D[0];
    case hipDeviceAttributeMaxTexture3DHeight: return p.maxTexture3D[1];
    case hipDeviceAttributeMaxTexture3DDepth: return p.maxTexture3D[2];
    case hipDeviceAttributeMaxThreadsPerBlock: return p.maxThreadsPerBlock;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: return p.maxThreadsPerMultiProcessor;
    case hipDeviceAttributeMemoryBusWidth: return p.memoryBusWidth;
    case hipDeviceAttributeMemoryClockRate: return p.memoryClockRate;
    case hipDeviceAttributeMultiprocessorCount:
    case hipDeviceAttributePhysicalMultiProcessorCount: return p.multiProcessorCount;
    case hipDeviceAttributePageableMemoryAccess: return p.pageableMemoryAccess;
    case hipDeviceAttributePageableMemoryAccessUsesHostPageTables:
      return p.pageableMemoryAccessUsesHostPageTables;
    case hipDeviceAttributePciBusId: return p.pciBusID;
    case hipDeviceAttributePciDeviceId: return p.pciDeviceID;
    case hipDeviceAttributePciDomainID: return p.pciDomainID;
    case hipDeviceAttributeTccDriver: return p.tccDriver;
    case hipDeviceAttributeSurfaceAlignment:
    case hipDeviceAttributeTextureAlignment: return p.textureAlignment;
    case hipDeviceAttributeTexturePitchAlignment: return p.texturePitchAlignment;
    case hipDeviceAttributeTotalConstantMemory: return p.totalConstMem;
    case hipDeviceAttributeTotalGlobalMem: return p.totalGlobalMem;
    case hipDeviceAttributeImageSupport: return acting_gpu().has_textures ? 1 : 0;
    case hipDeviceAttributeWarpSize: return p.warpSize;

    case hipDeviceAttributeAsyncEngineCount:
    case hipDeviceAttributeCanUseHostPointerForRegisteredMem:
    case hipDeviceAttributeCanUseStreamWaitValue:
    case hipDeviceAttributeDeviceOverlap:
    case hipDeviceAttributeFineGrainSupport:
    case hipDeviceAttributeGlobalL1CacheSupported:
    case hipDeviceAttributeHostNativeAtomicSupported:
    case hipDeviceAttributeLocalL1CacheSupported:
    case hipDeviceAttributeMemoryPoolsSupported:
    case hipDeviceAttributeUnifiedAddressing: return 1;
    case hipDeviceAttributeAccessPolicyMaxWindowSize:
    case hipDeviceAttributeComputePreemptionSupported:
    case hipDeviceAttributeLuidDeviceNodeMask:
    case hipDeviceAttributeMultiGpuBoardGroupID:
    case hipDeviceAttributePersistingL2CacheMaxSize:
    case hipDeviceAttributeReservedSharedMemPerBlock:
    case hipDeviceAttributeStreamPrioritiesSupported: return 0;

#ifdef HIT_DECLARES_hipDeviceAttributeHostNumaId
    case hipDeviceAttributeHostNumaId: return 0;
#endif
#ifdef HIT_DECLARES_hipDeviceAttributeHostRegisterSupported
    case hipDeviceAttributeHostRegisterSupported: return 1;
#endif
#ifdef HIT_DECLARES_hipDeviceAttributeMaxAvailableVgprsPerThread
    case hipDeviceAttributeMaxAvailableVgprsPerThread: return 256;  // nominal
#endif
#ifdef HIT_DECLARES_hipDeviceAttributeMemoryPoolSupportedHandleTypes
    case hipDeviceAttributeMemoryPoolSupportedHandleTypes: return 0;
#endif
#ifdef HIT_DECLARES_hipDeviceAttributeNumberOfXccs
    case hipDeviceAttributeNumberOfXccs: return 1;
#endif
#ifdef HIT_DECLARES_hipDeviceAttributePciChipId
    case hipDeviceAttributePciChipId: return 0;
#endif
#ifdef HIT_DECLARES_hipDeviceAttributeVirtualMemoryManagementSupported
    case hipDeviceAttributeVirtualMemoryManagementSupported: return 1;
#endif
#ifdef HIT_DECLARES_hipDeviceAttributeWallClockRate
    case hipDeviceAttributeWallClockRate: return p.clockRate;
#endif
    default: fail(hipErrorInvalidValue);
  }
  // clang-format on
}

void copy_text(char* buffer, int capacity, const char* text) {
  require(buffer != nullptr && capacity > 0);
  std::snprintf(buffer, capacity, "%s", text);
}

}  // namespace

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  return api([&] { checked(properties) = properties_of(get_device(device)); });
}

#ifdef HIT_DECLARES_hipGetDevicePropertiesR0000
hipError_t hipGetDevicePropertiesR0000(hipDeviceProp_tR0000* properties, int device) {
  return api([&] {
    checked(properties) = common_properties<hipDeviceProp_tR0000>(get_device(device));
    properties->gcnArch = acting_gpu().gcn_arch();
  });
}

// As in ROCm, dlsym finds HIP 5's function under the name that is now a macro.
extern "C" hipError_t old_properties(hipDeviceProp_tR0000*, int) asm("hipGetDeviceProperties");
hipError_t old_properties(hipDeviceProp_tR0000* properties, int device) {
  return hipGetDevicePropertiesR0000(properties, device);
}
#endif

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return api([&] {
    require(value != nullptr);
    const hipDeviceProp_t properties = properties_of(get_device(device));
    if (attribute == hipDeviceAttributeHdpMemFlushCntl ||
        attribute == hipDeviceAttributeHdpRegFlushCntl) {
      std::memset(value, 0, sizeof(void*));  // these two return a register's address: none
    } else {
      *value = static_cast<int>(std::min<size_t>(attribute_value(properties, attribute), INT_MAX));
    }
  });
}

hipError_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  return api([&] {
    get_device(device);
    checked(major) = acting_gpu().major;
    checked(minor) = acting_gpu().minor;
  });
}

hipError_t hipDeviceGetName(char* name, int capacity, hipDevice_t device) {
  return api([&] { copy_text(name, capacity, properties_of(get_device(device)).name); });
}

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return api([&] { checked(bytes) = get_device(device).memory_bytes; });
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  return api([&] { checked(uuid) = uuid_of(get_device(device)); });
}

hipError_t hipDeviceGetPCIBusId(char* id, int capacity, int device) {
  return api([&] {
    char text[32];
    std::snprintf(text, sizeof text, "0000:%02x:00.0", pci_bus(get_device(device)));
    copy_text(id, capacity, text);
    require(static_cast<size_t>(capacity) > std::strlen(text) || !rocm::kShortBusIdIsAnError);
  });
}

hipError_t hipDeviceGetByPCIBusId(int* device, const char* id) {
  return api([&] {
    require(device != nullptr && id != nullptr);
    unsigned domain = 0, bus = 0, slot = 0;
    require(std::sscanf(id, "%4x:%2x:%2x", &domain, &bus, &slot) == 3);
    for (int ordinal = 0; ordinal < device_count(); ++ordinal) {
      if (domain == 0 && slot == 0 && static_cast<int>(bus) == pci_bus(get_device(ordinal))) {
        *device = ordinal;
        return;
      }
    }
    fail(hipErrorInvalidValue);
  });
}
