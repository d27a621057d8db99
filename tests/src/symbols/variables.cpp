// Device variables, reached from the host.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

constexpr size_t kCount = 37;
__device__ int table[kCount] = {11, 22, 33};

__global__ void doubleTable() { table[threadIdx.x] *= 2; }

std::vector<int> readTable() {
  std::vector<int> values(kCount);
  HIPCHECK(hipMemcpyFromSymbol(values.data(), HIP_SYMBOL(table), sizeof table));
  return values;
}

// Copies to and from a device variable honour their offset, their stream and the variable's end.
void checkCopies() {
  std::vector<int> expected = {11, 22, 33};
  expected.resize(kCount);
  CHECK_EQ(readTable(), expected);

  const PinnedArray<int> in(std::vector{5, 6, 7}), out(2);
  HIPCHECK(hipMemcpyToSymbol(HIP_SYMBOL(table), in, in.bytes(), 34 * sizeof(int)));
  CHECK_REFUSED(hipMemcpyToSymbol(HIP_SYMBOL(table), in, in.bytes(), 35 * sizeof(int)));
  CHECK_REFUSED(hipMemcpyFromSymbol(out, HIP_SYMBOL(table), out.bytes(), 36 * sizeof(int)));
  std::copy_n(in.get(), 3, &expected[34]);
  CHECK_EQ(readTable(), expected);

  const Stream stream;
  delay(stream);
  doubleTable<<<1, kCount, 0, stream>>>();
  HIPCHECK(hipMemcpyToSymbolAsync(HIP_SYMBOL(table), in, sizeof(int), sizeof(int),
                                  hipMemcpyHostToDevice, stream));
  HIPCHECK(hipMemcpyFromSymbolAsync(out, HIP_SYMBOL(table), out.bytes(), sizeof(int),
                                    hipMemcpyDeviceToHost, stream));
  HIPCHECK(hipStreamSynchronize(stream));
  CHECK_EQ(out.read(), std::vector{5, 66});
}

__device__ int counters[13];

__global__ void locate(void** address) { *address = counters; }

// A variable's address is the one that kernels see, and works as ordinary device memory.
void checkAddress() {
  void* address = nullptr;
  size_t bytes = 0;
  HIPCHECK(hipGetSymbolAddress(&address, HIP_SYMBOL(counters)));
  HIPCHECK(hipGetSymbolSize(&bytes, HIP_SYMBOL(counters)));
  CHECK_EQ(bytes, sizeof counters);

  const DeviceArray<void*> seen(1);
  locate<<<1, 1>>>(seen);
  CHECK_EQ(seen.read(), address);

  HIPCHECK(hipMemset(address, 1, bytes));
  addOnDevice(static_cast<int*>(address), 13, 4);
  std::vector<int> values(13);
  HIPCHECK(hipMemcpyFromSymbol(values.data(), HIP_SYMBOL(counters), bytes));
  CHECK_EQ(values, 0x01010105);
}

int main() {
  checkCopies();
  checkAddress();
  passed();
}
