#include <cstdint>
#include <vector>

#include "support.h"

using Memory = RuntimeTest;

namespace {

constexpr size_t kMebibyte = size_t{1} << 20;

size_t free_memory() {
  size_t free = 0, total = 0;
  EXPECT_OK(hipMemGetInfo(&free, &total));
  return free;
}

}  // namespace

TEST_F(Memory, EachDeviceHasItsOwnBound) {
  std::vector<void*> blocks;
  for (void* block = nullptr; hipMalloc(&block, kMebibyte) == hipSuccess;) blocks.push_back(block);
  EXPECT_EQ(hipGetLastError(), hipErrorOutOfMemory);
  EXPECT_EQ(blocks.size(), 64U);
  EXPECT_OK(hipFree(blocks.back()));
  EXPECT_EQ(free_memory(), kMebibyte);
  EXPECT_OK(hipSetDevice(1));
  EXPECT_EQ(free_memory(), 64 * kMebibyte);
}

TEST_F(Memory, SizesThatOverflowAreTooLarge) {
  void* pointer = &pointer;
  size_t pitch = 0;
  hipPitchedPtr pitched{};
  EXPECT_EQ(hipMalloc(&pointer, SIZE_MAX), hipErrorOutOfMemory);
  EXPECT_EQ(pointer, nullptr);
  EXPECT_EQ(hipHostMalloc(&pointer, SIZE_MAX - 1, 0), hipErrorOutOfMemory);
  EXPECT_EQ(hipMallocPitch(&pointer, &pitch, size_t{1} << 32, size_t{1} << 32),
            hipErrorOutOfMemory);
  EXPECT_EQ(hipMalloc3D(&pitched, {1, size_t{1} << 32, size_t{1} << 32}), hipErrorOutOfMemory);
}

TEST_F(Memory, IsFreedOnceByItsOwnFunction) {
  char *device = device_memory(100), *host = pinned_memory(100);
  EXPECT_EQ(hipFree(device + 1), hipErrorInvalidValue);
  EXPECT_EQ(hipFree(host), hipErrorInvalidValue);
  EXPECT_EQ(hipHostFree(device), hipErrorInvalidValue);
  EXPECT_OK(hipFree(device));
  EXPECT_EQ(hipFree(device), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(device, host, 1, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_OK(hipFree(nullptr));
}

TEST_F(Memory, IsKnownToTheByte) {
  EXPECT_OK(hipSetDevice(1));
  char* device = device_memory(100);
  hipPointerAttribute_t attributes{};
  EXPECT_OK(hipPointerGetAttributes(&attributes, device + 99));
  EXPECT_EQ(attributes.device, 1);
  EXPECT_EQ(attributes.devicePointer, device + 99);
  EXPECT_EQ(attributes.hostPointer, nullptr);
  EXPECT_EQ(hipPointerGetAttributes(&attributes, device + 100), hipErrorInvalidValue);
  void* base = nullptr;
  size_t size = 0;
  EXPECT_OK(hipMemGetAddressRange(&base, &size, device + 50));
  EXPECT_EQ(base, device);
  EXPECT_EQ(size, 100U);
}

TEST_F(Memory, RegisteredRangesMayTouchButNotOverlap) {
  char bytes[30] = {}, copy[30];
  EXPECT_OK(hipHostRegister(bytes + 10, 10, 0));
  EXPECT_EQ(hipHostRegister(bytes, 11, 0), hipErrorHostMemoryAlreadyRegistered);
  EXPECT_EQ(hipHostRegister(bytes + 19, 5, 0), hipErrorHostMemoryAlreadyRegistered);
  EXPECT_EQ(hipHostRegister(bytes, 30, 0), hipErrorHostMemoryAlreadyRegistered);
  EXPECT_OK(hipHostRegister(bytes, 10, 0));
  EXPECT_OK(hipMemcpy(copy, bytes, 30, hipMemcpyHostToHost));
  EXPECT_EQ(hipHostUnregister(bytes + 1), hipErrorHostMemoryNotRegistered);
  EXPECT_OK(hipHostUnregister(bytes));
}

TEST_F(Memory, AdviceIsKeptByThePage) {
  constexpr size_t kPage = 4096;
  char* managed = nullptr;
  EXPECT_OK(hipMallocManaged(&managed, 2 * kPage));
  EXPECT_OK(hipMemAdvise(managed + 1, 1, hipMemAdviseSetPreferredLocation, 1));
  EXPECT_OK(hipMemAdvise(managed, 2 * kPage, hipMemAdviseSetAccessedBy, hipCpuDeviceId));
  int values[2] = {};
  const auto ask = [&](hipMemRangeAttribute attribute, size_t count, size_t bytes) {
    EXPECT_OK(hipMemRangeGetAttribute(values, count * sizeof(int), attribute, managed, bytes));
    return values[0];
  };
  EXPECT_EQ(ask(hipMemRangeAttributePreferredLocation, 1, kPage), 1);
  EXPECT_EQ(ask(hipMemRangeAttributePreferredLocation, 1, kPage + 1), hipInvalidDeviceId);
  EXPECT_EQ(ask(hipMemRangeAttributeAccessedBy, 2, 2 * kPage), hipCpuDeviceId);
  EXPECT_EQ(values[1], hipInvalidDeviceId);
  EXPECT_EQ(hipMemPrefetchAsync(managed, 2 * kPage + 1, 0), hipErrorInvalidValue);
}

TEST_F(Memory, FreedInStreamOrderLastsUntilThen) {
  hipStream_t stream = new_stream();
  hipMemPool_t pool = nullptr;
  void* counter = nullptr;
  uint64_t used = 1, most_used = 0;
  Gate gate(stream);
  EXPECT_OK(hipMallocAsync(&counter, 100, stream));
  EXPECT_OK(hipLaunchHostFunc(stream, increment, counter));  // would crash if it were unmapped
  EXPECT_OK(hipFreeAsync(counter, stream));
  gate.open();
  EXPECT_OK(hipStreamSynchronize(stream));
  EXPECT_OK(hipDeviceGetDefaultMemPool(&pool, 0));
  EXPECT_OK(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &used));
  EXPECT_OK(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemHigh, &most_used));
  EXPECT_EQ(used, 0U);
  EXPECT_EQ(most_used, 100U);
}

TEST_F(Memory, ArraysAndTexturesNeedARealFormatAndSize) {
  hipArray* array = nullptr;
  for (const hipChannelFormatDesc& bad : {hipChannelFormatDesc{0, 0, 0, 0, {}},
                                          hipChannelFormatDesc{8, 16, 0, 0, {}},
                                          hipChannelFormatDesc{8, 0, 8, 0, {}},
                                          hipChannelFormatDesc{12, 0, 0, 0, {}},
                                          {8, 0, 0, 0, hipChannelFormatKindFloat}}) {
    EXPECT_EQ(hipMallocArray(&array, &bad, 4, 4), hipErrorInvalidValue);
  }
  const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  EXPECT_EQ(hipMallocArray(&array, &format, 0, 4), hipErrorInvalidValue);

  hipResourceDesc resource{};
  resource.resType = hipResourceTypeLinear;
  resource.res.linear = {device_memory(16), format, 20};
  const hipTextureDesc sampling{};
  hipTextureObject_t texture = nullptr;
  EXPECT_EQ(hipCreateTextureObject(&texture, &resource, &sampling, nullptr), hipErrorInvalidValue);
  resource.res.linear.sizeInBytes = 16;
  EXPECT_OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
  EXPECT_OK(hipDestroyTextureObject(texture));
  EXPECT_EQ(hipDestroyTextureObject(texture), hipErrorInvalidValue);
}

TEST_F(Memory, AChosenPoolServesItsDeviceUntilItIsDestroyed) {
  hipMemPoolProps properties{};
  properties.allocType = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  hipMemPool_t pool = nullptr, reported = nullptr, fallback = nullptr;
  EXPECT_OK(hipMemPoolCreate(&pool, &properties));
  EXPECT_EQ(hipDeviceSetMemPool(1, pool), hipErrorInvalidValue);
  EXPECT_OK(hipDeviceSetMemPool(0, pool));
  void* memory = nullptr;
  EXPECT_OK(hipMallocAsync(&memory, 10, nullptr));
  EXPECT_OK(hipPointerGetAttribute(&reported, HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, memory));
  EXPECT_EQ(reported, pool);
  EXPECT_OK(hipMemPoolDestroy(pool));
  EXPECT_OK(hipFree(memory));
  EXPECT_OK(hipDeviceGetMemPool(&reported, 0));
  EXPECT_OK(hipDeviceGetDefaultMemPool(&fallback, 0));
  EXPECT_EQ(reported, fallback);
  EXPECT_EQ(hipMemPoolDestroy(fallback), hipErrorInvalidValue);
}
