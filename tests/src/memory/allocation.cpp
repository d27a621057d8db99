// The life of device allocations.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

struct Block {
  void* memory = nullptr;
  Bytes content;
};

void replace(Block& block, size_t bytes) {
  HIPCHECK(hipFree(block.memory));
  HIPCHECK(hipMalloc(&block.memory, bytes));
  CHECK_EQ(reinterpret_cast<uintptr_t>(block.memory) % 256, 0);
  block.content = randomBits<uint8_t>(bytes);
  HIPCHECK(hipMemcpy(block.memory, block.content.data(), bytes, hipMemcpyHostToDevice));
}

// Allocations are aligned to 256 bytes and keep their contents while others come and go.
void checkChurn() {
  std::vector<Block> blocks(17);
  for (size_t step = 0; step < 100; ++step) {
    replace(blocks[step * 5 % blocks.size()], kAwkwardSizes[step % std::size(kAwkwardSizes)]);
  }
  for (const Block& block : blocks) {
    Bytes content(block.content.size());
    HIPCHECK(hipMemcpy(content.data(), block.memory, content.size(), hipMemcpyDeviceToHost));
    CHECK_EQ(content, block.content);
    HIPCHECK(hipFree(block.memory));
  }
}

__global__ void copy(int* to, const int* from) { to[globalIndex()] = from[globalIndex()]; }

// hipFree waits for work in flight, so a kernel may still be using what is freed.
void checkFreeWaits() {
  const auto inputs = randomBits<int>(512 * kBlockSize);
  const Stream stream;
  const PinnedArray<int> out(inputs.size());
  {
    const DeviceArray<int> in(inputs);
    delay(stream);
    copy<<<512, kBlockSize, 0, stream>>>(out, in);
  }
  const DeviceArray<int> successor(inputs.size());
  HIPCHECK(hipStreamSynchronize(stream));
  CHECK_EQ(out.read(), inputs);
}

int main() {
  checkChurn();
  checkFreeWaits();
  passed();
}
