// Fills in two and three dimensions leave the rest of each row and slice alone.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "volume.h"

int main() {
  const Stream stream;
  for (const hipExtent box :
       {make_hipExtent(1, 1, 1), make_hipExtent(33, 4, 3), make_hipExtent(70, 9, 5)}) {
    trying("%zu x %zu x %zu", box.width, box.height, box.depth);
    Volume volume(make_hipExtent(70, 9, 6));
    const DeviceArray<uint8_t> memory(volume.bytes);
    const auto checkFilled = [&](size_t depth, uint8_t value) {
      forEachCell(make_hipExtent(box.width, box.height, depth),
                  [&](size_t x, size_t y, size_t z) { volume.at({}, x, y, z) = value; });
      CHECK_EQ(memory.read(), volume.bytes);
    };

    HIPCHECK(hipMemset2D(memory, volume.extent.width, 1, box.width, box.height));
    checkFilled(1, 1);
    HIPCHECK(hipMemset2DAsync(memory, volume.extent.width, 2, box.width, box.height, stream));
    checkFilled(1, 2);
    HIPCHECK(hipMemset3D(volume.pitched(memory), 3, box));
    checkFilled(box.depth, 3);
    HIPCHECK(hipMemset3DAsync(volume.pitched(memory), 4, box, stream));
    checkFilled(box.depth, 4);
  }
  passed();
}
