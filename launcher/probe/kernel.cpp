// probe DEVICE...: runs one small kernel on each, to learn whether they answer.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

#include "parent.h"

constexpr int kThreads = 64;

__global__ void square(int* squares) { squares[threadIdx.x] = threadIdx.x * threadIdx.x; }

static void check(hipError_t error, int device) {
  if (error == hipSuccess) return;
  std::printf("error: device %d: %s\n", device, hipGetErrorString(error));
  std::exit(1);
}

int main(int argc, char** argv) {
  end_with_parent();
  for (int argument = 1; argument < argc; ++argument) {
    const int device = std::atoi(argv[argument]);
    int* on_device = nullptr;
    int squares[kThreads] = {};
    check(hipSetDevice(device), device);
    check(hipMalloc(&on_device, sizeof squares), device);
    square<<<1, kThreads>>>(on_device);
    check(hipGetLastError(), device);
    check(hipMemcpy(squares, on_device, sizeof squares, hipMemcpyDeviceToHost), device);
    check(hipFree(on_device), device);
    for (int i = 0; i < kThreads; ++i) {
      if (squares[i] != i * i) {
        std::printf("error: device %d computed %d * %d as %d\n", device, i, i, squares[i]);
        return 1;
      }
    }
  }
  std::puts("<hit-passed>");
}
