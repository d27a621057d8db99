#include "cases.h"

#include <hip/hip_cooperative_groups.h>

#include <cassert>

__global__ void gather(int* data, int* const* sources) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = *sources[i];  // bad read
}

__global__ void storeAfterBarrier(int* data, int* nowhere) {
  __syncthreads();
  (blockIdx.y == 1 && threadIdx.y == 2 && threadIdx.x == 3 ? nowhere : data)[0] = 1;
}

__global__ void divide(int* data) { data[threadIdx.x] = 100 / (data[threadIdx.x] - 1); }

__device__ int descend(volatile int* depth) {
  volatile int frame[64] = {*depth + 1};
  return *depth < 0 ? 0 : descend(frame) + frame[1];
}

__global__ void recurse(int* data) {
  if (threadIdx.x == 6) *data = descend(data);
}

__global__ void check() {
  __syncthreads();
  assert(blockIdx.x != 2 || threadIdx.x != 70);
}

__global__ void trap() {
  if (threadIdx.x == 4) asm("trap;");
}

__global__ void splitWave(int* data) {
  if (threadIdx.x % 2 == 0) {
    data[threadIdx.x] = 1;
    __syncthreads();  // even barrier
  } else {
    __syncthreads();  // odd barrier
    data[threadIdx.x] = 2;
  }
}

__global__ void waitForBarrier() {
  __shared__ volatile int flag;
  flag = 0;
  __syncthreads();
  if (threadIdx.x < 64) {
    __syncthreads();  // unreachable flag
    flag = 1;
  } else {
    while (flag == 0) {  // endless spin
    }
  }
}

__global__ void syncGrid(unsigned absent) {
  if (blockIdx.x != absent) cooperative_groups::this_grid().sync();  // grid barrier
}

int main(int argc, char** argv) {
  const auto vectorised = [](int* data) {
    int** pointers = reinterpret_cast<int**>(deviceInts(2048));
    for (int i = 0; i < 1024; ++i) pointers[i] = i == 3 * 256 + 37 ? nullptr : data;
    gather<<<4, 256>>>(deviceInts(1024), pointers);
  };
  const auto divideByZero = [](int* data) {
    data[9] = 1;
    divide<<<1, 64>>>(data);
  };
  const auto absentBlock = [](int*) {
    unsigned absent = 1;
    void* arguments[] = {&absent};
    (void)hipLaunchCooperativeKernel(syncGrid, 3, 64, arguments, 0, nullptr);
  };
  return runCase(argc, argv,
                 {{"plain-crash", vectorised},
                  {"crash-after-barrier",
                   [](int* d) { storeAfterBarrier<<<dim3(1, 2), dim3(8, 4)>>>(d, nullptr); }},
                  {"division", divideByZero},
                  {"overflow", [](int* d) { recurse<<<1, 8>>>(d); }},
                  {"assert", [](int*) { check<<<3, 128>>>(); }},
                  {"trap", [](int*) { trap<<<1, 8>>>(); }},
                  {"split-wave", [](int* d) { splitWave<<<1, 64>>>(d); }},
                  {"spin", [](int*) { waitForBarrier<<<1, 128>>>(); }},
                  {"absent-block", absentBlock},
                  {"not-cooperative", [](int*) { syncGrid<<<1, 64>>>(9); }}});
}
