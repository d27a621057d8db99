// Linear filtering blends the four texels around a point, whose centres are at the halves.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "texture.h"

int main() {
  requireImages();
  const int width = 9, height = 6;
  const auto pixels = randomBetween(width * height, 100.0f, 200.0f);
  const Image image(pixels, width);
  hipTextureDesc description = sampling();
  description.filterMode = hipFilterModeLinear;
  const Texture texture(resourceOf(image), description);

  // Steps of a quarter, which the 8-bit weights of real hardware hold exactly.
  const auto points = tabulate(4 * width * 4 * height, [](int i) {
    const int column = i % (4 * width), row = i / (4 * width);
    return Point{column / 4.0f, row / 4.0f};
  });
  const auto pixel = [&](int x, int y) -> double {
    return pixels[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
  };
  const auto expected = mapOnHost(points, [&](Point at) {
    const int x = std::floor(at.x - 0.5), y = std::floor(at.y - 0.5);
    const double right = at.x - 0.5 - x, down = at.y - 0.5 - y;
    return (1 - down) * ((1 - right) * pixel(x, y) + right * pixel(x + 1, y)) +
           down * ((1 - right) * pixel(x, y + 1) + right * pixel(x + 1, y + 1));
  });
  CHECK_NEAR(mapOnDevice<float>(points, Sample2D{texture}), expected, 1e-4);
  passed();
}
