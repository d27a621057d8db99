// A box moves between volumes of different shapes, from and to any corner.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "volume.h"

int main() {
  Volume source(make_hipExtent(37, 11, 7));
  Volume target(make_hipExtent(50, 9, 8));
  Volume back(make_hipExtent(33, 13, 6));
  const hipExtent box = make_hipExtent(29, 5, 3);
  const hipPos inSource = make_hipPos(3, 4, 2);
  const hipPos inTarget = make_hipPos(17, 1, 5);
  const hipPos inBack = make_hipPos(1, 7, 3);
  const DeviceArray<uint8_t> device(target.bytes);
  Bytes downloaded = back.bytes;

  hipMemcpy3DParms copy{};
  copy.srcPtr = source.pitched(source.bytes.data());
  copy.srcPos = inSource;
  copy.dstPtr = target.pitched(device);
  copy.dstPos = inTarget;
  copy.extent = box;
  copy.kind = hipMemcpyHostToDevice;
  HIPCHECK(hipMemcpy3D(&copy));

  const Stream stream;
  copy.srcPtr = copy.dstPtr;
  copy.srcPos = inTarget;
  copy.dstPtr = back.pitched(downloaded.data());
  copy.dstPos = inBack;
  copy.kind = hipMemcpyDeviceToHost;
  HIPCHECK(hipMemcpy3DAsync(&copy, stream));
  HIPCHECK(hipStreamSynchronize(stream));

  forEachCell(box, [&](size_t x, size_t y, size_t z) {
    back.at(inBack, x, y, z) = target.at(inTarget, x, y, z) = source.at(inSource, x, y, z);
  });
  CHECK_EQ(device.read(), target.bytes);
  CHECK_EQ(downloaded, back.bytes);
  passed();
}
