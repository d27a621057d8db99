// Each device has its own variables and null stream, and each host thread its own current device.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t GPUS 2
 * HIT_END
 */

#include "suite.h"

#include "support/gate.h"

__device__ int counter = 100;

__global__ void bump(int amount) { counter += amount; }

int counterOn(int device) {
  int value = 0;
  HIPCHECK(hipSetDevice(device));
  HIPCHECK(hipMemcpyFromSymbol(&value, HIP_SYMBOL(counter), sizeof value));
  return value;
}

int main() {
  for (const int device : {0, 1}) {
    HIPCHECK(hipSetDevice(device));
    bump<<<1, 1>>>(device + 1);
  }
  CHECK_EQ(counterOn(0), 101);
  CHECK_EQ(counterOn(1), 102);

  std::thread([] {
    CHECK_EQ(currentDevice(), 0);
    HIPCHECK(hipSetDevice(0));
  }).join();
  CHECK_EQ(currentDevice(), 1);

  const Gate gate(nullptr);
  HIPCHECK(hipSetDevice(0));
  HIPCHECK(hipDeviceSynchronize());
  HIPCHECK(hipStreamQuery(nullptr));
  passed();
}
