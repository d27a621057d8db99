#include "cases.h"

__global__ void fill(int* data) {
  data[blockIdx.x * blockDim.x + threadIdx.x] = 1;  // fill
}

__global__ void copy(int* to, const int* from) {
  to[threadIdx.x] = from[threadIdx.x];  // copy
}

__global__ void count(int* counter) {
  atomicAdd(counter + threadIdx.x, 1);  // count
}

__global__ void useDynamic(int* data) {
  extern __shared__ int dynamic[];
  dynamic[threadIdx.x] = 1;  // dynamic
  data[threadIdx.x] = dynamic[threadIdx.x];
}

__global__ void useStatic(int* data) {
  __shared__ int first[32], second[32];
  second[threadIdx.x % 32] = 2;
  first[threadIdx.x] = 1;  // static
  data[threadIdx.x] = first[0] + second[0];
}

__global__ void usePrivate(int* data) {
  int own[4] = {1, 2, 3, data[0]};
  data[threadIdx.x] = own[threadIdx.x];  // private
}

__global__ void useHeap() {
  int* own = new int[3];
  own[threadIdx.x] = 1;  // heap
  delete[] own;
}

__global__ void reverse(int* data, bool waits) {
  __shared__ int staged[128];
  staged[threadIdx.x] = threadIdx.x;  // stage
  if (waits) __syncthreads();
  data[threadIdx.x] = staged[127 - threadIdx.x];  // unstage
}

__global__ void shiftInPlace(int* data) {
  data[threadIdx.x] = data[threadIdx.x + 1] + 1;  // shift
}

// Each of these is ordered, though by no barrier.
__global__ void shareProperly(int* data) {
  __shared__ char bytes[128];
  __shared__ int flag;
  bytes[threadIdx.x] = threadIdx.x;
  flag = 1;
  atomicAdd(&data[0], bytes[threadIdx.x]);
  if (threadIdx.x % warpSize != 0) return;
  while (atomicCAS(&data[1], 0, 1) != 0) {
  }
  __threadfence();
  data[2] += 1;
  __threadfence();
  atomicExch(&data[1], 0);
}

static int onHost;

int main(int argc, char** argv) {
  const auto afterFree = [](int* data) {
    int* freed = deviceInts(1024);
    (void)hipFree(freed);
    (void)deviceInts(1024);
    copy<<<1, 1>>>(data, freed);
  };
  const auto correct = [](int* data) {
    fill<<<4, 256>>>(deviceInts(1024));
    useDynamic<<<1, 64, 64 * sizeof(int)>>>(deviceInts(64));
    usePrivate<<<1, 1>>>(deviceInts(4));
    useHeap<<<1, 3>>>();
    reverse<<<2, 128>>>(deviceInts(128), true);
    shareProperly<<<1, 128>>>(data);
  };
  return runCase(argc, argv,
                 {{"correct", correct},
                  {"past-end", [](int* d) { fill<<<5, 205>>>(d); }},
                  {"before-start", [](int* d) { copy<<<1, 1>>>(d, d - 1); }},
                  {"atomic", [](int* d) { count<<<1, 2>>>(d + 1023); }},
                  {"after-free", afterFree},
                  {"pageable", [](int* d) { copy<<<1, 1>>>(d, &onHost); }},
                  {"dynamic", [](int* d) { useDynamic<<<1, 64, 63 * sizeof(int)>>>(d); }},
                  {"static", [](int* d) { useStatic<<<1, 33>>>(d); }},
                  {"private", [](int* d) { usePrivate<<<1, 5>>>(d); }},
                  {"heap", [](int*) { useHeap<<<1, 4>>>(); }},
                  {"no-barrier", [](int* d) { reverse<<<1, 128>>>(d, false); }},
                  {"global-race", [](int* d) { shiftInPlace<<<1, 64>>>(d); }}});
}
