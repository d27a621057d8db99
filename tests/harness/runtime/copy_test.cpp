#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <random>
#include <tuple>
#include <vector>

#include "support.h"

using Copies = RuntimeTest;

TEST_F(Copies, StopAtTheEndOfAnAllocation) {
  char *device = device_memory(100), host[101] = {};
  EXPECT_OK(hipMemcpy(device + 1, host, 99, hipMemcpyHostToDevice));
  EXPECT_EQ(hipMemcpy(device + 1, host, 100, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(host, device, 101, hipMemcpyDefault), hipErrorInvalidValue);
  EXPECT_OK(hipMemset2D(device, 30, 0, 10, 4));
  EXPECT_EQ(hipMemset2D(device, 30, 0, 11, 4), hipErrorInvalidValue);
  EXPECT_EQ(hipMemset2D(device, SIZE_MAX / 2 + 1, 0, 1, 3), hipErrorInvalidValue);
  EXPECT_EQ(hipMemsetD32(device, 0, SIZE_MAX / 4 + 2), hipErrorInvalidValue);
}

TEST_F(Copies, BadArgumentsAreRefused) {
  char *device = device_memory(100), host[100] = {};
  EXPECT_OK(hipMemcpy(nullptr, nullptr, 0, hipMemcpyDefault));
  EXPECT_EQ(hipMemcpy(nullptr, host, 1, hipMemcpyDefault), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(device, host, 1, static_cast<hipMemcpyKind>(7)),
            hipErrorInvalidMemcpyDirection);
  EXPECT_EQ(hipMemcpy2D(device, 4, host, 5, 5, 2, hipMemcpyDefault), hipErrorInvalidPitchValue);
  EXPECT_EQ(hipMemcpy(host, host + 1, 1, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_EQ(hipMemset(host, 0, 1), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy3D(nullptr), hipErrorInvalidValue);
}

TEST_F(Copies, PageableMemoryIsDoneWithWhenTheCallReturns) {
  hipStream_t stream = new_stream();
  int *device = device_memory<int>(1), value = 7;
  EXPECT_OK(hipMemcpyAsync(device, &value, sizeof value, hipMemcpyHostToDevice, stream));
  value = 0;
  EXPECT_OK(hipLaunchHostFunc(stream, increment, device));
  EXPECT_OK(hipMemcpyAsync(&value, device, sizeof value, hipMemcpyDeviceToHost, stream));
  EXPECT_EQ(value, 8);
}

TEST_F(Copies, FillsOfWideElementsEndExactly) {
  for (const size_t count : {1, 3, 4096, 10007}) {
    auto* words = pinned_memory<uint32_t>(count + 2);
    auto* halves = pinned_memory<uint16_t>(count + 2);
    EXPECT_OK(hipMemsetD32(words + 1, 0x01020304, count));
    EXPECT_OK(hipMemsetD16(halves + 1, 0x0506, count));
    EXPECT_EQ(std::count(words + 1, words + count + 1, 0x01020304U), std::ptrdiff_t(count));
    EXPECT_EQ(std::count(halves + 1, halves + count + 1, 0x0506), std::ptrdiff_t(count));
    EXPECT_EQ(words[0] | words[count + 1] | halves[0] | halves[count + 1], 0U);
  }
}

// Random boxes go from host memory into an array. Those that fit must land as a plain loop puts
// them, and the others must be refused and change nothing.
TEST_F(Copies, BoxesAgreeWithAPlainLoop) {
  constexpr size_t kWidth = 7, kHeight = 5, kDepth = 4, kTexels = kWidth * kHeight * kDepth;
  std::vector<uint16_t> source(kTexels), expected(kTexels), actual(kTexels);
  std::iota(source.begin(), source.end(), 1000);
  const auto pitched = [](std::vector<uint16_t>& texels) {
    return make_hipPitchedPtr(texels.data(), kWidth * sizeof(uint16_t), kWidth, kHeight);
  };
  const auto index = [](const hipPos& at, size_t x, size_t y, size_t z) {
    return at.x + x + kWidth * (at.y + y + kHeight * (at.z + z));
  };
  const hipChannelFormatDesc format = hipCreateChannelDesc<uint16_t>();
  hipMemcpy3DParms in{}, out{};
  EXPECT_OK(hipMalloc3DArray(&in.dstArray, &format, {kWidth, kHeight, kDepth}, 0));
  in.srcPtr = pitched(source);
  out.srcArray = in.dstArray;
  out.dstPtr = pitched(actual);
  out.extent = {kWidth, kHeight, kDepth};

  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const hipPos from{random() % 3, random() % 2, random() % 2};
    const hipPos to = in.dstPos = {random() % 5, random() % 4, random() % 3};
    const hipExtent size = in.extent = {1 + random() % 5, 1 + random() % 4, 1 + random() % 3};
    in.srcPos = {from.x * sizeof(uint16_t), from.y, from.z};
    const bool fits =
        to.x + size.width <= kWidth && to.y + size.height <= kHeight && to.z + size.depth <= kDepth;
    ASSERT_EQ(hipMemcpy3D(&in), fits ? hipSuccess : hipErrorInvalidValue) << "round " << round;
    for (size_t i = 0; fits && i < size.width * size.height * size.depth; ++i) {
      const size_t x = i % size.width, y = i / size.width % size.height;
      const size_t z = i / size.width / size.height;
      expected[index(to, x, y, z)] = source[index(from, x, y, z)];
    }
    EXPECT_OK(hipMemcpy3D(&out));
    ASSERT_EQ(actual, expected) << "round " << round;
  }
}

TEST_F(Copies, DriverStyleReadsOnlyTheFieldsOfItsMemoryTypes) {
  const HIP_ARRAY3D_DESCRIPTOR shape{2, 2, 2, HIP_AD_FORMAT_UNSIGNED_INT8, 2, 0};
  std::vector<uint8_t> source(16), row(3);
  std::iota(source.begin(), source.end(), 0);
  HIP_MEMCPY3D in;
  std::memset(&in, 0xff, sizeof in);
  EXPECT_OK(hipArray3DCreate(&in.dstArray, &shape));
  in.dstMemoryType = hipMemoryTypeArray;
  in.srcMemoryType = hipMemoryTypeHost;
  in.srcHost = source.data();
  in.srcXInBytes = in.srcY = in.srcZ = in.dstXInBytes = in.dstY = in.dstZ = 0;
  in.srcPitch = in.WidthInBytes = 4;
  in.srcHeight = in.Height = in.Depth = 2;
  EXPECT_OK(hipDrvMemcpy3D(&in));

  HIP_MEMCPY3D out{};
  out.srcMemoryType = hipMemoryTypeArray;
  out.srcArray = in.dstArray;
  out.srcXInBytes = out.srcY = out.srcZ = out.Height = out.Depth = 1;
  out.dstMemoryType = hipMemoryTypeHost;
  out.dstHost = row.data();
  out.WidthInBytes = 3;
  EXPECT_OK(hipDrvMemcpy3DAsync(&out, nullptr));
  EXPECT_EQ(row, std::vector<uint8_t>({13, 14, 15}));
}

TEST_F(Copies, PerThreadFormsStayOutOfTheNullStream) {
  char *device = device_memory(4), host[5] = {};
  const Gate gate(new_stream());  // the null stream would wait for it
  EXPECT_OK(hipMemset_spt(device, 'a', 4));
  EXPECT_OK(hipMemset2D_spt(device, 2, 'b', 1, 2));
  EXPECT_OK(hipMemcpy_spt(host, device, 4, hipMemcpyDeviceToHost));
  EXPECT_OK(hipStreamQuery_spt(nullptr));
  EXPECT_STREQ(host, "baba");
}

TEST_F(Copies, AnArrayDescribesItself) {
  const HIP_ARRAY3D_DESCRIPTOR made{5, 4, 3, HIP_AD_FORMAT_SIGNED_INT16, 2, hipArrayLayered};
  hipArray* array = nullptr;
  EXPECT_OK(hipArray3DCreate(&array, &made));
  HIP_ARRAY3D_DESCRIPTOR whole{};
  HIP_ARRAY_DESCRIPTOR layer{};
  hipChannelFormatDesc channels{};
  hipExtent extent{};
  EXPECT_OK(hipArray3DGetDescriptor(&whole, array));
  EXPECT_OK(hipArrayGetDescriptor(&layer, array));
  EXPECT_OK(hipArrayGetInfo(&channels, &extent, nullptr, array));
  EXPECT_EQ(std::tie(whole.Width, whole.Depth, whole.Flags),
            std::tie(made.Width, made.Depth, made.Flags));
  EXPECT_EQ(std::tie(layer.Height, layer.Format, layer.NumChannels),
            std::tie(made.Height, made.Format, made.NumChannels));
  EXPECT_EQ(std::tuple(channels.y, channels.z, extent.depth), std::tuple(16, 0, made.Depth));
  EXPECT_OK(hipArrayDestroy(array));
  EXPECT_EQ(hipArrayGetDescriptor(&layer, array), hipErrorInvalidHandle);
}
