#include "cases.h"

// Each wave waits for the one after it, which is the opposite of the order they start in.
__global__ void relayBetweenWaves(int* data) {
  __shared__ int turn;
  const int wave = threadIdx.x / warpSize;
  if (threadIdx.x == 0) turn = 3;
  __syncthreads();
  if (threadIdx.x % warpSize != 0) return;
  for (int round = 0; round < 2000; ++round) {
    while (atomicAdd(&turn, 0) != wave) {
    }
    data[wave] += 1;
    atomicExch(&turn, (wave + 3) % 4);
  }
}

__global__ void relayBetweenBlocks(volatile int* data) {
  if (blockIdx.x + 1 < gridDim.x) {
    while (data[blockIdx.x + 1] == 0) {
    }
  }
  data[blockIdx.x] = data[blockIdx.x + 1] + 1;
}

__global__ void lockWithinWave(int* data) {
  while (atomicCAS(&data[1], 0, 1) != 0) {
  }
  __threadfence();
  data[0] += 1;
  __threadfence();
  atomicExch(&data[1], 0);
}

__global__ void reduceInLockStep(int* data) {
  __shared__ int sums[64];
  volatile int* s = sums;
  const int t = threadIdx.x;
  s[t] = t;
  for (int step = 32; step > 0; step /= 2) {
    if (t < 32) s[t] += s[t + step];
  }
  data[t] = s[0];
}

__global__ void rotateInLockStep(int* data) {
  extern __shared__ int ring[];
  const int t = threadIdx.x;
  ring[t] = t;
  for (int i = 0; i < 5; ++i) ring[t] = ring[(t + 1) % 64];
  data[t] = ring[t];
}

// The first vote of each trip must wait for the lanes that took the branch in the trip before.
__global__ void voteInLoop(int* data) {
  for (int trip = 0; trip < 4 + data[1023]; ++trip) {
    data[threadIdx.x] += __popcll(__ballot(1));
    if (threadIdx.x % 4 == trip) data[threadIdx.x] += 1000 * __popcll(__ballot(1));
  }
}

__global__ void voteAfterUnevenLoop(int* data) {
  for (int trip = 0; trip < threadIdx.x % 4; ++trip) data[threadIdx.x] += __popcll(__ballot(1));
  data[threadIdx.x] += 1000 * __popcll(__ballot(1));
}

__device__ int sumByRecursion(int count) {
  __shared__ int sums[128];
  if (count == 128) sums[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (count == 1) return sums[0];
  if (threadIdx.x < count / 2) sums[threadIdx.x] += sums[threadIdx.x + count / 2];
  return sumByRecursion(count / 2) + __shfl_xor(static_cast<int>(threadIdx.x), 1);
}

__global__ void barrierInRecursion(int* data) { data[threadIdx.x] = sumByRecursion(blockDim.x); }

__global__ void returnEarly(int* data) {
  if (threadIdx.x >= 70) return;
  data[threadIdx.x] = __syncthreads_count(1);
}

// Lane l sends l, and sees what each of gfx906's permutations brings to it.
__global__ void permute(int* data) {
  const int lane = threadIdx.x;
  const unsigned got[] = {__hip_ds_permute((lane + 3) * 4, lane), __hip_ds_swizzle(lane, 0x041f),
                          unsigned(__hip_move_dpp(lane, 0x111, 0xf, 0xf, true)),
                          unsigned(__builtin_amdgcn_readfirstlane(lane + 7))};
  for (int i = 0; i < 4; ++i) data[i * 64 + lane] = got[i];
}

// Threads take the trips of these loops together, each with its own variables.
__global__ void sumByStride(int* data, int count) {
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  if (thread == 5) return;
  int sum = 0;
  int previous = 0;
  for (int i = thread; i < count; i += blockDim.x * blockDim.y) {
    if (i == 501) break;
    sum += i + previous;
    previous = i;
  }
  data[thread] += sum;
}

__global__ void countDownByStride(int* data, int passes) {
  for (int pass = 0; pass < passes; ++pass) {
    for (long i = 999 - threadIdx.x; i >= 0; i -= blockDim.x) data[i] = 2 * data[i] + pass + i;
  }
}

// Threads differ in both loops' trips, leave by every way, and carry values through both.
__global__ void sumTriangle(int* data, int width) {
  int total = 1;
  int row = 0;
  for (; row < 2 + threadIdx.x % 4; ++row, total = total * 3 % 1009) {
    if (row == 1 && threadIdx.x % 3 == 0) continue;
    for (int i = threadIdx.x; i < width * row; i += blockDim.x * (row % 2 + 1)) {
      if (i == 287) return;
      if (i == 150) break;
      total += i + row;
    }
    data[threadIdx.x] += total;
  }
  data[threadIdx.x] += 100000 * row;
}

// The lower half of the wave gets an unset value, and ignores it.
__device__ int fromLane31(int mine) { return __builtin_amdgcn_mov_dpp(mine, 0x143, 15, 15, false); }

__global__ void broadcastUpward(int* data) {
  const int received = fromLane31(threadIdx.x + 100);
  if (__lane_id() == 0) data[0] = -1;
  if (threadIdx.x == 63) data[1] = received;
}

// The guard holds for all of the first rows, for some of one, and for none of the last.
__global__ void fillUpTo(int* data, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  data[i] = i + 1;
}

// The worker takes naps meanwhile, and must still wake.
__global__ void waitForClock(int* data) {
  const long start = clock64();
  while (clock64() - start < 20000000) {
  }
  data[threadIdx.x] = clock64() - start >= 20000000;
}

int main(int argc, char** argv) {
  return runCase(argc, argv,
                 {{"waves", [](int* d) { relayBetweenWaves<<<1, 256>>>(d); }},
                  {"blocks", [](int* d) { relayBetweenBlocks<<<40, 1>>>(d); }},
                  {"lock", [](int* d) { lockWithinWave<<<2, 70>>>(d); }},
                  {"volatile", [](int* d) { reduceInLockStep<<<1, 64>>>(d); }},
                  {"rotate", [](int* d) { rotateInLockStep<<<1, 64, 64 * sizeof(int)>>>(d); }},
                  {"vote-in-loop", [](int* d) { voteInLoop<<<1, 64>>>(d); }},
                  {"vote-after-loop", [](int* d) { voteAfterUnevenLoop<<<1, 64>>>(d); }},
                  {"recursion", [](int* d) { barrierInRecursion<<<1, 128>>>(d); }},
                  {"early-return", [](int* d) { returnEarly<<<1, 256>>>(d); }},
                  {"stride", [](int* d) { sumByStride<<<1, dim3(35, 2)>>>(d, 1000); }},
                  {"nested-stride", [](int* d) { countDownByStride<<<1, 70>>>(d, 3); }},
                  {"uneven-nest", [](int* d) { sumTriangle<<<1, 70>>>(d, 90); }},
                  {"guard", [](int* d) { fillUpTo<<<5, 100>>>(d, 257); }},
                  {"clock", [](int* d) { waitForClock<<<1, 70>>>(d); }},
                  {"unset-lanes", [](int* d) { broadcastUpward<<<1, 64>>>(d); }},
                  {"permute", [](int* d) { permute<<<1, 64>>>(d); }}});
}
