// Copies to and from HIP arrays.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

// Rectangles go in and out of a HIP array, with column offsets and widths in bytes.
void checkRectangles() {
  const size_t width = 37, height = 11, pitch = width * sizeof(int);
  const hipChannelFormatDesc format = hipCreateChannelDesc<int>();
  hipArray_t array = nullptr;
  HIPCHECK(hipMallocArray(&array, &format, width, height));

  auto expected = randomBits<int>(width * height);
  HIPCHECK(hipMemcpy2DToArray(array, 0, 0, expected.data(), pitch, pitch, height,
                              hipMemcpyHostToDevice));

  trying("writing 5 x 4 elements at (30, 6)");
  const auto patch = randomBits<int>(5 * 4);
  const DeviceArray<int> devicePatch(patch);
  HIPCHECK(hipMemcpy2DToArray(array, 30 * sizeof(int), 6, devicePatch, 5 * sizeof(int),
                              5 * sizeof(int), 4, hipMemcpyDeviceToDevice));
  for (size_t i = 0; i < patch.size(); ++i) expected[(6 + i / 5) * width + 30 + i % 5] = patch[i];
  std::vector<int> whole(expected.size());
  HIPCHECK(
      hipMemcpy2DFromArray(whole.data(), pitch, array, 0, 0, pitch, height, hipMemcpyDeviceToHost));
  CHECK_EQ(whole, expected);

  trying("reading 9 x 3 elements at (25, 5)");
  std::vector<int> part(9 * 3);
  HIPCHECK(hipMemcpy2DFromArray(part.data(), 9 * sizeof(int), array, 25 * sizeof(int), 5,
                                9 * sizeof(int), 3, hipMemcpyDeviceToHost));
  CHECK_EQ(part, tabulate(part.size(),
                          [&](size_t i) { return expected[(5 + i / 9) * width + 25 + i % 9]; }));
  HIPCHECK(hipFreeArray(array));
}

// In a three-dimensional copy, an array's extent and position count elements, not bytes.
void checkBoxes() {
  const hipExtent extent = make_hipExtent(13, 6, 5);
  const hipChannelFormatDesc format = hipCreateChannelDesc<int>();
  hipArray_t array = nullptr;
  HIPCHECK(hipMalloc3DArray(&array, &format, extent, hipArrayDefault));

  auto whole = countUp(13 * 6 * 5);
  hipMemcpy3DParms upload{};
  upload.srcPtr = make_hipPitchedPtr(whole.data(), 13 * sizeof(int), 13, 6);
  upload.dstArray = array;
  upload.extent = extent;
  upload.kind = hipMemcpyHostToDevice;
  HIPCHECK(hipMemcpy3D(&upload));

  std::vector<int> part(7 * 3 * 2);
  hipMemcpy3DParms download{};
  download.srcArray = array;
  download.srcPos = make_hipPos(5, 2, 3);
  download.dstPtr = make_hipPitchedPtr(part.data(), 7 * sizeof(int), 7, 3);
  download.extent = make_hipExtent(7, 3, 2);
  download.kind = hipMemcpyDeviceToHost;
  HIPCHECK(hipMemcpy3D(&download));

  CHECK_EQ(part, tabulate(part.size(), [](size_t i) {
             const size_t x = 5 + i % 7, y = 2 + i / 7 % 3, z = 3 + i / 7 / 3;
             return (z * 6 + y) * 13 + x;
           }));
  HIPCHECK(hipFreeArray(array));
}

int main() {
  requireImages();
  checkRectangles();
  checkBoxes();
  passed();
}
