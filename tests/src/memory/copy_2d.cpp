// A rectangle moves between buffers of four different pitches, leaving the padding alone.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

void moveRectangle(size_t width, size_t height, hipStream_t stream) {
  trying("%zu bytes by %zu rows", width, height);
  const size_t pitch[] = {width + 1, width + 64, width, width + 13};
  const Bytes source = randomBits<uint8_t>(pitch[0] * height);
  const auto laidOutWith = [&](size_t rowBytes) {
    Bytes image(rowBytes * (height + 1), kUnwrittenByte);
    for (size_t y = 0; y < height; ++y)
      std::copy_n(&source[y * pitch[0]], width, &image[y * rowBytes]);
    return image;
  };

  const DeviceArray<uint8_t> padded(pitch[1] * (height + 1)), dense(pitch[2] * (height + 1));
  const PinnedArray<uint8_t> back(pitch[3] * (height + 1));
  HIPCHECK(
      hipMemcpy2D(padded, pitch[1], source.data(), pitch[0], width, height, hipMemcpyHostToDevice));
  HIPCHECK(hipMemcpy2DAsync(dense, pitch[2], padded, pitch[1], width, height,
                            hipMemcpyDeviceToDevice, stream));
  HIPCHECK(hipMemcpy2DAsync(back, pitch[3], dense, pitch[2], width, height, hipMemcpyDeviceToHost,
                            stream));
  HIPCHECK(hipStreamSynchronize(stream));

  CHECK_EQ(back.read(), laidOutWith(pitch[3]));
  CHECK_EQ(padded.read(), laidOutWith(pitch[1]));
  CHECK_EQ(dense.read(), laidOutWith(pitch[2]));

  // With no padding on either side, the rows lie end to end.
  const DeviceArray<uint8_t> twin(width * (height + 1));
  HIPCHECK(hipMemcpy2D(twin, width, dense, width, width, height, hipMemcpyDeviceToDevice));
  CHECK_EQ(twin.read(), laidOutWith(width));
  HIPCHECK(hipMemset2D(twin, width, 7, width, height));
  Bytes filled(width * (height + 1), kUnwrittenByte);
  std::fill_n(filled.begin(), width * height, 7);
  CHECK_EQ(twin.read(), filled);
}

int main() {
  const Stream stream;
  for (const size_t width : {1, 63, 257}) {
    for (const size_t height : {1, 2, 65}) moveRectangle(width, height, stream);
  }
  passed();
}
