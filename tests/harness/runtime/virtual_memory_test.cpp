#include <unistd.h>

#include <string>

#include "support.h"

class VirtualMemory : public RuntimeTest {
 protected:
  void SetUp() override {
    properties.type = hipMemAllocationTypePinned;
    properties.location = {hipMemLocationTypeDevice, 0};
    properties.requestedHandleType = hipMemHandleTypePosixFileDescriptor;
    EXPECT_OK(
        hipMemGetAllocationGranularity(&page, &properties, hipMemAllocationGranularityMinimum));
    EXPECT_OK(
        hipMemAddressReserve(reinterpret_cast<void**>(&start), 4 * page, 1 << 20, nullptr, 0));
  }
  void TearDown() override {
    EXPECT_OK(hipMemAddressFree(start, 4 * page));
    RuntimeTest::TearDown();
  }

  hipMemGenericAllocationHandle_t create(size_t bytes) {
    hipMemGenericAllocationHandle_t handle = nullptr;
    EXPECT_OK(hipMemCreate(&handle, bytes, &properties, 0));
    return handle;
  }
  void map_page(size_t number, hipMemGenericAllocationHandle_t handle) {
    const hipMemAccessDesc access{properties.location, hipMemAccessFlagsProtReadWrite};
    EXPECT_OK(hipMemMap(start + number * page, page, 0, handle, 0));
    EXPECT_OK(hipMemSetAccess(start + number * page, page, &access, 1));
  }
  static std::string read(const char* address, size_t bytes) {
    std::string text(bytes, '?');
    EXPECT_OK(hipMemcpy(text.data(), address, bytes, hipMemcpyDeviceToHost));
    return text;
  }
  static size_t free_memory() {
    size_t bytes = 0;
    EXPECT_OK(hipMemGetInfo(&bytes, nullptr));
    return bytes;
  }

  hipMemAllocationProp properties{};
  size_t page = 0;
  char* start = nullptr;
};

TEST_F(VirtualMemory, ACopyCrossesNeighboursButNoGap) {
  EXPECT_EQ(reinterpret_cast<uintptr_t>(start) % (1 << 20), 0U);
  const hipMemGenericAllocationHandle_t handles[] = {create(page), create(page), create(page)};
  for (const size_t number : {0, 2, 1}) map_page(number, handles[number]);
  EXPECT_OK(hipMemset(start, 'a', 3 * page));
  EXPECT_OK(hipMemcpy(start + page - 1, "xy", 2, hipMemcpyHostToDevice));
  EXPECT_EQ(read(start + page - 2, 4), "axya");

  EXPECT_OK(hipMemUnmap(start + page, page));
  EXPECT_EQ(hipMemset(start, 0, page + 1), hipErrorInvalidValue);
  EXPECT_EQ(hipMemUnmap(start, 3 * page), hipErrorInvalidValue);
  EXPECT_EQ(hipMemAddressFree(start, 4 * page), hipErrorInvalidValue);
  EXPECT_EQ(hipFree(start), hipErrorInvalidValue);
  EXPECT_EQ(read(start + 2 * page, 1), "a");
  for (const size_t number : {0, 2}) EXPECT_OK(hipMemUnmap(start + number * page, page));
  for (const auto handle : handles) EXPECT_OK(hipMemRelease(handle));
}

TEST_F(VirtualMemory, LivesWhileItIsHeldOrMapped) {
  const size_t at_first = free_memory();
  hipMemGenericAllocationHandle_t handle = create(page), retained = nullptr;
  map_page(0, handle);
  EXPECT_OK(hipMemcpy(start, "kept", 4, hipMemcpyHostToDevice));
  EXPECT_OK(hipMemRelease(handle));
  EXPECT_EQ(hipMemRelease(handle), hipErrorInvalidValue);
  EXPECT_OK(hipMemRetainAllocationHandle(&retained, start + 1));
  EXPECT_OK(hipMemUnmap(start, page));
  map_page(3, retained);
  EXPECT_OK(hipMemRelease(retained));
  EXPECT_EQ(read(start + 3 * page, 4), "kept");
  EXPECT_EQ(free_memory(), at_first - page);
  EXPECT_OK(hipMemUnmap(start + 3 * page, page));
  EXPECT_EQ(free_memory(), at_first);
  EXPECT_EQ(hipMemCreate(&handle, at_first + page, &properties, 0), hipErrorOutOfMemory);
}

TEST_F(VirtualMemory, IsClosedUntilAccessIsGiven) {
  const auto handle = create(page);
  unsigned long long flags = 9;
  EXPECT_EQ(hipMemMap(start + 1, page, 0, handle, 0), hipErrorInvalidValue);
  EXPECT_EQ(hipMemMap(start, 2 * page, 0, handle, 0), hipErrorInvalidValue);
  EXPECT_OK(hipMemMap(start, page, 0, handle, 0));
  EXPECT_EQ(hipMemMap(start, page, 0, handle, 0), hipErrorInvalidValue);
  EXPECT_OK(hipMemGetAccess(&flags, &properties.location, start));
  EXPECT_EQ(flags, 0U);
  EXPECT_EQ(hipMemset(start, 0, 1), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(device_memory(1), start, 1, hipMemcpyDefault), hipErrorInvalidValue);
  EXPECT_OK(hipMemUnmap(start, page));
  EXPECT_OK(hipMemRelease(handle));
}

TEST_F(VirtualMemory, IsSharedByADescriptorInEitherForm) {
  constexpr auto kType = hipMemHandleTypePosixFileDescriptor;
  hipMemGenericAllocationHandle_t handles[3] = {create(page)};
  int descriptor = -1;
  EXPECT_OK(hipMemExportToShareableHandle(&descriptor, handles[0], kType, 0));
  EXPECT_OK(hipMemImportFromShareableHandle(&handles[1], &descriptor, kType));
  EXPECT_OK(hipMemImportFromShareableHandle(&handles[2],
                                            reinterpret_cast<void*>(intptr_t{descriptor}), kType));
  close(descriptor);
  for (const size_t number : {0, 1, 2}) map_page(number, handles[number]);
  EXPECT_OK(hipMemcpy(start, "one", 3, hipMemcpyHostToDevice));
  EXPECT_EQ(read(start + page, 3) + read(start + 2 * page, 3), "oneone");
  EXPECT_OK(hipMemUnmap(start, 3 * page));
  for (const auto handle : handles) EXPECT_OK(hipMemRelease(handle));
}
