// Coordinates beyond an image's edges are clamped, wrapped, mirrored, or give zero.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "texture.h"

constexpr int kWidth = 7, kHeight = 5;

// The texel that stands at `i`, or -1 for the border.
int resolve(int i, int size, hipTextureAddressMode mode) {
  const int inPeriod = (i + 2 * size) % (2 * size);
  if (mode == hipAddressModeWrap) return inPeriod % size;
  if (mode == hipAddressModeMirror) return inPeriod < size ? inPeriod : 2 * size - 1 - inPeriod;
  if (mode == hipAddressModeClamp) return std::max(0, std::min(i, size - 1));
  return i >= 0 && i < size ? i : -1;
}

int main() {
  requireImages();
  const auto pixels = plus(countUp<float>(kWidth * kHeight), 1.0f);
  const Image image(pixels, kWidth);
  for (const auto mode :
       {hipAddressModeClamp, hipAddressModeBorder, hipAddressModeWrap, hipAddressModeMirror}) {
    trying("address mode %d", mode);
    hipTextureDesc description = sampling(mode);
    description.normalizedCoords = 1;  // Wrapping and mirroring need them.
    const Texture texture(resourceOf(image), description);

    std::vector<Point> centres;
    std::vector<float> expected;
    for (int y = -kHeight; y < 2 * kHeight; ++y) {
      for (int x = -kWidth; x < 2 * kWidth; ++x) {
        const int column = resolve(x, kWidth, mode), row = resolve(y, kHeight, mode);
        centres.push_back({(x + 0.5f) / kWidth, (y + 0.5f) / kHeight});
        expected.push_back(column < 0 || row < 0 ? 0 : pixels[row * kWidth + column]);
      }
    }
    CHECK_EQ(mapOnDevice<float>(centres, Sample2D{texture}), expected);
  }
  passed();
}
