// Textures over plain memory give integers as they are, or scaled to between 0 and 1.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "texture.h"

struct FetchChannels {
  hipTextureObject_t texture;
  __device__ int operator()(int i) const {
    short2 texel{};
    WITH_IMAGES(texel = tex1Dfetch<short2>(texture, i));
    return 3 * texel.x - texel.y;
  }
};

struct FetchScaled {
  hipTextureObject_t texture;
  __device__ float operator()(int i) const { WITH_IMAGES(return tex1Dfetch<float>(texture, i)); }
};

template <typename Texel, typename T>
hipResourceDesc resourceOf(const DeviceArray<T>& memory) {
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeLinear;
  resource.res.linear.devPtr = memory;
  resource.res.linear.desc = hipCreateChannelDesc<Texel>();
  resource.res.linear.sizeInBytes = memory.bytes();
  return resource;
}

int main() {
  requireImages();
  const auto indices = countUp(1001);
  const auto shorts = randomBits<short>(2 * indices.size());
  const DeviceArray<short> pairs(shorts);
  const Texture plain(resourceOf<short2>(pairs), sampling());
  CHECK_EQ(mapOnDevice<int>(indices, FetchChannels{plain}),
           mapOnHost(indices, [&](int i) { return 3 * shorts[2 * i] - shorts[2 * i + 1]; }));

  const DeviceArray<uint8_t> levels(countUp<uint8_t>(256));
  hipTextureDesc description = sampling();
  description.readMode = hipReadModeNormalizedFloat;
  const Texture scaled(resourceOf<unsigned char>(levels), description);
  CHECK_NEAR(mapOnDevice<float>(countUp(256), FetchScaled{scaled}),
             tabulate(256, [](int i) { return i / 255.0; }), 1e-6);
  passed();
}
