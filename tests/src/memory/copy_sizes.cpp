// Copies in every direction, of each power of two up to 4 MiB and its neighbours, move exactly the
// bytes asked for.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

void roundTrip(size_t bytes) {
  trying("%zu bytes", bytes);
  const size_t margin = 64;
  const Bytes source = randomBits<uint8_t>(bytes + margin);
  Bytes expected(source.size(), kUnwrittenByte);
  std::copy_n(source.begin(), bytes, expected.begin());

  const DeviceArray<uint8_t> whole(source), uploaded(source.size()), copied(source.size());
  Bytes downloaded(source.size(), kUnwrittenByte);
  Bytes hostCopy(source.size(), kUnwrittenByte);
  HIPCHECK(hipMemcpy(uploaded, source.data(), bytes, hipMemcpyHostToDevice));
  HIPCHECK(hipMemcpy(copied, whole, bytes, hipMemcpyDeviceToDevice));
  HIPCHECK(hipMemcpy(downloaded.data(), whole, bytes, hipMemcpyDeviceToHost));
  HIPCHECK(hipMemcpy(hostCopy.data(), source.data(), bytes, hipMemcpyHostToHost));

  CHECK_EQ(downloaded, expected);
  CHECK_EQ(hostCopy, expected);
  CHECK_EQ(uploaded.read(), expected);
  CHECK_EQ(copied.read(), expected);
}

int main() {
  for (size_t bytes = 1; bytes <= size_t{4} << 20; bytes *= 2) {
    roundTrip(bytes - 1);
    roundTrip(bytes);
    roundTrip(bytes + 1);
  }
  passed();
}
