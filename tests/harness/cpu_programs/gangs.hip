// What a gang of threads must get right that a single thread does by itself.
#include "cases.h"

#include <sys/mman.h>

char* mapped(size_t bytes) {
  return static_cast<char*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
}

// So many elements, with a page that can't be touched on the given side.
template <typename T>
T* fenced(size_t count, bool at_end = true) {
  constexpr size_t kPage = 4096;
  char* page = mapped(3 * kPage) + kPage;
  mprotect(at_end ? page + kPage : page - kPage, kPage, PROT_NONE);
  return at_end ? reinterpret_cast<T*>(page + kPage) - count : reinterpret_cast<T*>(page);
}

// A wait within the wave makes a kernel one for whole waves.
__device__ void meetWave() {
#ifdef WHOLE_WAVES
  __builtin_amdgcn_wave_barrier();
#endif
}

// A barrier makes a kernel one for gangs.
__device__ void meet() {
  __syncthreads();
  meetWave();
}

extern "C" {

__global__ void readRow(int* data, const int* row, int shift, unsigned first) {
  meet();
  if (threadIdx.x >= first) data[threadIdx.x] = row[int(threadIdx.x) + shift];
}

__global__ void writeField(int3* points) {
  meet();
  points[threadIdx.x].y = 1;
}

__global__ void readBackward(int* data, const int* row) {
  meet();
  data[threadIdx.x] = row[41 - int(threadIdx.x)];
}

__global__ void readWild(int* data) {
  meet();
  data[threadIdx.x] = data[threadIdx.x == 27 ? 1L << 50 : 100];
}

__global__ void countAt(int* counts) {
  meet();
  atomicAdd(&counts[threadIdx.x], 1);
}

__global__ void readNull(int* data, const int* nowhere) {
  meet();
  if (threadIdx.x % 32 > 20) data[threadIdx.x] = *nowhere;
}

__global__ void touch(volatile int* row) { [[maybe_unused]] const int unused = row[threadIdx.x]; }

__global__ void copyVectors(float4* to, const float4* from) {
  meet();
  if (threadIdx.x > 18) to[threadIdx.x] = from[threadIdx.x];
}

// The thread that would fault first doesn't divide.
__global__ void divide(int* data) {
  meet();
  if (threadIdx.x != 3) data[threadIdx.x] = 100 / (int(threadIdx.x) % 19 - 3);
}

// Each thread gets the place of the one whose rank is 20 higher in its wave.
__global__ void passPlaces(int* data) {
  const unsigned rank = threadIdx.y * blockDim.x + threadIdx.x;
  const int place = __shfl_down(int(1000 * threadIdx.y + threadIdx.x), 20);
  if (rank % 32 == 31) data[rank / 32] = place;
}

// No thread asks for its place.
__global__ void countAlike(int* data) { *data = __syncthreads_count(1); }

__global__ void compareVectors(int* data) {
  meet();
  data[threadIdx.x] = make_int4(1, 2, threadIdx.x, 4) == make_int4(1, 2, 3, 4);
}

// The first wave spins until the second has run, with only a fence or a vote to give way at.
__global__ void awaitOtherWave(int* data, bool votes) {
  __shared__ int value, ready;
  if (threadIdx.x == 0) ready = 0;
  meet();
  if (threadIdx.x == 64) {
    value = 42;
    __threadfence_block();
    ready = 1;
  }
  if (threadIdx.x >= 64) return;
  if (votes) {
    while (__any(ready == 0)) continue;
  } else {
    // NOLINTNEXTLINE(bugprone-infinite-loop): another wave sets it.
    while (ready == 0) __threadfence_block();
  }
  data[threadIdx.x] = value;
}

__global__ void splitRows(int* data) {
  if (threadIdx.y == 0) {
    data[threadIdx.x] = 1;
    __syncthreads();  // first row
  } else if (threadIdx.x > 4) {
    __syncthreads();  // other rows
    data[threadIdx.x] = 2;
  }
}

// The index wraps in the middle of a gang.
__global__ void readRing(int* data, const uint8_t* ring, unsigned start) {
  meet();
  data[threadIdx.x] = ring[start + threadIdx.x];
}

// It has no barrier, since its atomic on one counter must be enough to make it one for gangs.
__global__ void takeTickets(int* data) {
  meetWave();
  if (threadIdx.x % 3 != 0) data[1 + threadIdx.x] = atomicAdd(data, threadIdx.x);
}

__global__ void storeToOnePlace(int* data) {
  meet();
  if (threadIdx.x % 5 == 0) data[threadIdx.x / 32] = threadIdx.x;
}

// Without a barrier, the first wave runs before the second has written.
__global__ void missBarrier(int* data) {
  __shared__ int values[128];
  values[threadIdx.x] = 0;
  __syncthreads();
  values[threadIdx.x] = __shfl_xor(1, 1);
  data[threadIdx.x] = values[127 - threadIdx.x];
}

__global__ void print() {
  meet();
  printf("%d ", int(threadIdx.x));
  printf("%d ", -int(threadIdx.x));
}

}  // extern "C"

void wrapIndex(int* data) {
  constexpr size_t kBytes = size_t{1} << 32;
  auto* ring = reinterpret_cast<uint8_t*>(mapped(kBytes + 64));
  // Clang 15 would merge plain stores that are 4 GiB apart.
  for (int i = 0; i < 32; ++i)
    static_cast<volatile uint8_t*>(ring)[(kBytes - 5 + i) % kBytes] = i + 1;
  readRing<<<1, 32>>>(data, ring, kBytes - 5);
}

int main(int argc, char** argv) {
  return runCase(
      argc, argv,
      {{"past-end", [](int* d) { readRow<<<1, 64>>>(d, fenced<int>(37), 0, 0); }},
       {"inactive-at-end", [](int* d) { readRow<<<1, 64>>>(d, fenced<int>(37), 0, 42); }},
       {"before-start", [](int* d) { readRow<<<1, 64>>>(d, fenced<int>(64, false), -7, 2); }},
       {"up-to-edges",
        [](int* d) {
          readRow<<<1, 37>>>(d, fenced<int>(37), 0, 0);
          readRow<<<1, 64>>>(d, fenced<int>(64, false), -7, 7);
          writeField<<<1, 21>>>(fenced<int3>(21));
        }},
       {"field", [](int*) { writeField<<<1, 64>>>(fenced<int3>(21)); }},
       {"backward", [](int* d) { readBackward<<<1, 64>>>(d, fenced<int>(64, false)); }},
       {"wild", [](int* d) { readWild<<<1, 64>>>(d); }},
       {"atomic", [](int*) { countAt<<<1, 64>>>(fenced<int>(50)); }},
       {"null", [](int* d) { readNull<<<1, 64>>>(d, nullptr); }},
       {"unused", [](int*) { touch<<<1, 64>>>(fenced<int>(11)); }},
       {"misaligned", [](int* d) { copyVectors<<<1, 64>>>((float4*)(d + 512), (float4*)(d + 1)); }},
       {"division", [](int* d) { divide<<<1, 64>>>(d); }},
       {"split-rows", [](int* d) { splitRows<<<1, dim3(16, 4)>>>(d); }},
       {"long-rows", [](int* d) { passPlaces<<<1, dim3(64, 2)>>>(d); }},
       {"short-rows", [](int* d) { passPlaces<<<1, dim3(48, 2)>>>(d); }},
       {"alike", [](int* d) { countAlike<<<1, 70>>>(d); }},
       {"equal-vectors", [](int* d) { compareVectors<<<1, 5>>>(d); }},
       {"spin-at-fence", [](int* d) { awaitOtherWave<<<1, 128>>>(d, false); }},
       {"spin-at-vote", [](int* d) { awaitOtherWave<<<1, 128>>>(d, true); }},
       {"ring", wrapIndex},
       {"tickets", [](int* d) { takeTickets<<<1, 40>>>(d); }},
       {"one-place", [](int* d) { storeToOnePlace<<<1, 64>>>(d); }},
       {"no-barrier", [](int* d) { missBarrier<<<1, 128>>>(d); }},
       {"print", [](int*) { print<<<1, 3>>>(); }}});
}
