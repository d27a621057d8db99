#include <cstdint>
#include <future>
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

TEST_F(Memory, IsFreedOnceByAnyFunctionAndAnyAddressInIt) {
  char *device = device_memory(100), *host = pinned_memory(100), registered[4];
  EXPECT_OK(hipHostFree(device_memory(1)));
  EXPECT_OK(hipFree(device + 1));
  EXPECT_EQ(free_memory(), 64 * kMebibyte);
  EXPECT_EQ(hipFree(device), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(device, host, 1, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_OK(hipFree(host));
  EXPECT_EQ(hipHostFree(host), hipErrorInvalidValue);
  EXPECT_OK(hipHostRegister(registered, sizeof registered, 0));
  EXPECT_EQ(hipFree(registered), hipErrorInvalidValue);
  EXPECT_OK(hipFree(nullptr));
}

TEST_F(Memory, ZeroSizesAndOddFlagsGoByTheVersion) {
  constexpr hipError_t kRefused = hipErrorInvalidValue;
  void* memory = nullptr;
  size_t pitch = 0;
  EXPECT_OK(hipMalloc(&memory, 0));
  EXPECT_EQ(hipMallocManaged(&memory, 0), kRefused);
  EXPECT_EQ(hipMallocAsync(&memory, 0, nullptr), by_version(kRefused, {{506, hipSuccess}}));
  EXPECT_EQ(hipFreeAsync(nullptr, nullptr), by_version(kRefused, {{700, hipSuccess}}));
  EXPECT_EQ(hipMemAllocPitch(&memory, &pitch, 1, 1, 3), by_version(hipSuccess, {{503, kRefused}}));
  EXPECT_EQ(hipMemAllocPitch(&memory, &pitch, 0, 1, 4), by_version(hipSuccess, {{504, kRefused}}));
  EXPECT_EQ(hipExtMallocWithFlags(&memory, 1, 3), by_version(kRefused, {{505, hipSuccess}}));
  EXPECT_EQ(hipExtMallocWithFlags(&memory, 1, 4), by_version(kRefused, {{602, hipSuccess}}));
  EXPECT_EQ(hipHostAlloc(&memory, 1, 100), by_version(hipSuccess, {{604, kRefused}}));
  EXPECT_EQ(hipHostGetDevicePointer(&memory, pinned_memory(1), 1),
            by_version(hipSuccess, {{601, kRefused}}));
}

TEST_F(Memory, ThatIsUnknownOrManagedIsDescribedByTheVersion) {
  constexpr hipError_t kRefused = hipErrorInvalidValue;
  hipPointerAttribute_t attributes{};
  const auto type = [&] { return *reinterpret_cast<int*>(&attributes); };  // its name has changed
  void* managed = nullptr;
  EXPECT_OK(hipMallocManaged(&managed, 1));
  EXPECT_OK(hipPointerGetAttributes(&attributes, managed));
  EXPECT_EQ(type(), by_version(+hipMemoryTypeHost, {{507, 4}, {600, 3}}));
  EXPECT_EQ(hipPointerGetAttributes(&attributes, nullptr),
            by_version(kRefused, {{700, hipSuccess}}));
  EXPECT_EQ(hipPointerGetAttributes(&attributes, &managed),
            by_version(kRefused, {{600, hipSuccess}}));
#if TESTED_HIP >= 600
  EXPECT_EQ(attributes.type, hipMemoryTypeUnregistered);
  EXPECT_EQ(attributes.device, hipInvalidDeviceId);
#endif
  EXPECT_EQ(hipMemGetAddressRange(&managed, nullptr, &managed),
            by_version(hipErrorInvalidDevicePointer, {{505, hipErrorNotFound}}));
}

TEST_F(Memory, FromAPoolIsFreedWithoutWaitingInHip7) {
  hipStream_t stream = new_stream(hipStreamNonBlocking);
  void* counter = nullptr;
  EXPECT_OK(hipMallocAsync(&counter, sizeof(int), stream));
  Gate gate(stream);
  EXPECT_OK(hipLaunchHostFunc(stream, increment, counter));  // would crash if it were unmapped
  auto freed = std::async(std::launch::async, hipFree, counter);
  const std::chrono::milliseconds patience(by_version(5, {{700, 60'000}}));
  EXPECT_EQ(freed.wait_for(patience) == std::future_status::ready, TESTED_HIP >= 700);
  gate.open();
  EXPECT_OK(freed.get());
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(free_memory(), 64 * kMebibyte);
}

TEST_F(Memory, IsKnownToTheByte) {
  EXPECT_OK(hipSetDevice(1));
  char* device = device_memory(100);
  hipPointerAttribute_t attributes{};
  EXPECT_OK(hipPointerGetAttributes(&attributes, device + 99));
  EXPECT_EQ(attributes.device, 1);
  EXPECT_EQ(attributes.devicePointer, device + 99);
  EXPECT_EQ(attributes.hostPointer, nullptr);
  void* base = nullptr;
  size_t size = 0;
  EXPECT_EQ(hipMemPtrGetInfo(device + 100, &size), hipErrorInvalidValue);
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
  EXPECT_EQ(hipDeviceSetMemPool(1, pool), hipErrorInvalidDevice);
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
