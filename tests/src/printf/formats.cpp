// A kernel's printf formats each kind of value as the host's does.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "output.h"

__global__ void print(int negative, float fraction, const char* text) {
  printf("no arguments\n");
  printf("%d %i %u %x %X %o\n", negative, 7, 4000000000U, 0xbeef, 0xbeef, 8);
  printf("%lld %llu %hd\n", -(1LL << 40), ~0ULL, static_cast<short>(negative));
  printf("%ld %lx\n", -(1L << 33), 0xabcdef0123UL);
  printf("[%5d] [%-5d] [%05d] [%+d] [%#x]\n", 42, 42, negative, 42, 255);
  printf("%f %.2f %10.3e %g\n", fraction, 2.0 / 3, 12345.678, 1e-10);
  printf("%c%c %s %d%%\n", 'o', 'k', text, 100);
  // AMD looks for the next argument by how much it printed of a string, so these must come last.
  printf("[%8s]\n", "right");
  printf("[%.3s]\n", "truncated");
  printf("one line ");
  printf("in %d parts\n", 2);
}

int main() {
  const char message[] = "a string in device memory";
  const DeviceArray<char> text(std::vector<char>(message, message + sizeof message));
  CHECK_EQ(linesPrintedBy([&] { print<<<1, 1>>>(-17, 0.375f, text); }),
           std::vector<std::string>{
               "no arguments",
               "-17 7 4000000000 beef BEEF 10",
               "-1099511627776 18446744073709551615 -17",
               "-8589934592 abcdef0123",
               "[   42] [42   ] [-0017] [+42] [0xff]",
               "0.375000 0.67  1.235e+04 1e-10",
               "ok a string in device memory 100%",
               "[   right]",
               "[tru]",
               "one line in 2 parts",
           });
  passed();
}
