// kernels REPEATS: prints, for each kernel, its least CPU time and a plain loop's, in ns an element.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

constexpr int kElements = 4 << 20;
constexpr int kBlockSize = 256;
constexpr int kBlocks = kElements / kBlockSize;

__global__ void add(const float* a, const float* b, float* sum, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) sum[i] = a[i] + b[i];
}

__global__ void reduce(const float* values, float* sums) {
  __shared__ float partial[kBlockSize];
  const unsigned self = threadIdx.x;
  partial[self] = values[blockIdx.x * blockDim.x + self];
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (self < half) partial[self] += partial[self + half];
    __syncthreads();
  }
  if (self == 0) sums[blockIdx.x] = partial[0];
}

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "%s failed\n", what);
  std::exit(EXIT_FAILURE);
}

float* allocate() {
  void* memory = nullptr;
  require(hipHostMalloc(&memory, kElements * sizeof(float), hipHostMallocDefault) == hipSuccess,
          "hipHostMalloc");
  return static_cast<float*>(memory);
}

template <typename Work>
double nanoseconds_per_element(Work work) {
  const std::clock_t start = std::clock();
  work();
  return 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / kElements;
}

// Both write to `results`, and must agree.
template <typename Launch, typename Loop>
void compare(int repeats, float* results, Launch launch, Loop loop) {
  const auto run_kernel = [&] {
    launch();
    require(hipDeviceSynchronize() == hipSuccess, "the kernel");
  };
  std::fill_n(results, kElements, 0.0F);
  run_kernel();
  const std::vector<float> from_kernel(results, results + kElements);
  loop();
  require(std::equal(from_kernel.begin(), from_kernel.end(), results), "the comparison");

  double kernel = 1e9, plain = 1e9;
  for (int i = 0; i < repeats; ++i) {
    kernel = std::min(kernel, nanoseconds_per_element(run_kernel));
    plain = std::min(plain, nanoseconds_per_element(loop));
  }
  std::printf("%f %f\n", kernel, plain);
}

int main(int argc, char** argv) {
  require(argc == 2, "reading REPEATS");
  const int repeats = std::atoi(argv[1]);
  float *a = allocate(), *b = allocate(), *results = allocate();
  // Small whole numbers add up exactly in any order.
  for (int i = 0; i < kElements; ++i) {
    a[i] = static_cast<float>(i % 7);
    b[i] = static_cast<float>(i % 11);
  }
  compare(
      repeats, results,
      [=] { hipLaunchKernelGGL(add, kBlocks, kBlockSize, 0, nullptr, a, b, results, kElements); },
      [=] {
        for (int i = 0; i < kElements; ++i) results[i] = a[i] + b[i];
      });
  compare(
      repeats, results,
      [=] { hipLaunchKernelGGL(reduce, kBlocks, kBlockSize, 0, nullptr, a, results); },
      [=] {
        for (int block = 0; block < kBlocks; ++block) {
          float sum = 0;
          for (int i = 0; i < kBlockSize; ++i) sum += a[block * kBlockSize + i];
          results[block] = sum;
        }
      });
}
