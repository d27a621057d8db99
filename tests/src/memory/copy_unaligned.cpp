// Copies between addresses inside allocations, at odd offsets, with the direction left to HIP.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

int main() {
  const size_t size = 300;
  for (const size_t from : {0, 1, 7, 16}) {
    for (const size_t to : {0, 3, 8, 33}) {
      for (const size_t bytes : {1, 15, 257}) {
        trying("%zu bytes from offset %zu to offset %zu", bytes, from, to);
        const Bytes source = randomBits<uint8_t>(size);
        Bytes expected(size, kUnwrittenByte);
        std::copy_n(&source[from], bytes, &expected[to]);

        const DeviceArray<uint8_t> first(size), second(size);
        Bytes back(size, kUnwrittenByte);
        HIPCHECK(hipMemcpy(first + 5, &source[from], bytes, hipMemcpyDefault));
        HIPCHECK(hipMemcpy(second + to, first + 5, bytes, hipMemcpyDefault));
        HIPCHECK(hipMemcpy(&back[to], second + to, bytes, hipMemcpyDefault));
        CHECK_EQ(second.read(), expected);
        CHECK_EQ(back, expected);
      }
    }
  }
  passed();
}
