// memcpy and memset inside a kernel, at every small length and alignment.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

constexpr unsigned kSlot = 96;

// Thread x of block y works on x bytes, y bytes into its own slot.
__global__ void copySlots(uint8_t* to, const uint8_t* from) {
  const size_t slot = globalIndex() * kSlot;
  memcpy(to + slot + blockIdx.x, from + slot + 3, threadIdx.x);
}

__global__ void fillSlots(uint8_t* to) {
  memset(to + globalIndex() * kSlot + blockIdx.x, 0x80 + threadIdx.x, threadIdx.x);
}

int main() {
  const unsigned offsets = 9;
  const unsigned lengths = 70;
  const Bytes source = randomBits<uint8_t>(offsets * lengths * kSlot);
  Bytes expectedCopies(source.size(), kUnwrittenByte);
  Bytes expectedFills(source.size(), kUnwrittenByte);
  for (unsigned offset = 0; offset < offsets; ++offset) {
    for (unsigned length = 0; length < lengths; ++length) {
      const size_t slot = (offset * lengths + length) * kSlot;
      std::copy_n(&source[slot + 3], length, &expectedCopies[slot + offset]);
      std::fill_n(&expectedFills[slot + offset], length, 0x80 + length);
    }
  }

  const DeviceArray<uint8_t> from(source), copies(source.size()), fills(source.size());
  copySlots<<<offsets, lengths>>>(copies, from);
  fillSlots<<<offsets, lengths>>>(fills);
  CHECK_EQ(copies.read(), expectedCopies);
  CHECK_EQ(fills.read(), expectedFills);
  passed();
}
