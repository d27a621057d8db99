// kernels REPEATS [OPENCL_SOURCE]: prints a line for each kernel, with least times in ns an element.
// Given the source, those are its own CPU time and its peer's; otherwise just its wall time. Each
// side's results must be those of a plain loop.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <functional>
#include <memory>
#include <random>

#include "kernels_in_hip.h"
#include "kernels_pocl.h"

constexpr int kSide = 2048;
constexpr int kElements = kSide * kSide;
constexpr int kProductSide = 384;
constexpr int kBodies = 4096;
constexpr int kHistogramBlocks = 64;
constexpr int kWave = 64;

// The input holds both vectors.
__global__ void add(const float* in, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i] + in[count + i];
}

__global__ void reduce_warps(const float* in, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = i < count ? in[i] : 0;
  for (int distance = kWave / 2; distance > 0; distance /= 2) sum += __shfl_down(sum, distance);
  if (threadIdx.x % kWave == 0) out[i / kWave] = sum;
}

namespace plain {

void add(const float* in, float* out, int count) {
  for (int i = 0; i < count; ++i) out[i] = in[i] + in[count + i];
}

template <int kGroup>
void reduce(const float* in, float* out, int count) {
  for (int group = 0; group < count / kGroup; ++group) {
    float sum = 0;
    for (int i = 0; i < kGroup; ++i) sum += in[group * kGroup + i];
    out[group] = sum;
  }
}

void scan(const float* in, float* out, int count) {
  for (int i = 0; i < count; ++i) out[i] = in[i] + (i % BLOCK != 0 ? out[i - 1] : 0);
}

void stencil(const float* in, float* out, int count) {
  for (int i = 0; i < count; ++i) {
    for (int k = std::max(i - RADIUS, 0); k <= std::min(i + RADIUS, count - 1); ++k)
      out[i] += in[k];
  }
}

void transpose(const float* in, float* out, int side) {
  for (int i = 0; i < side * side; ++i) out[i % side * side + i / side] = in[i];
}

void histogram(const float* in, int* out, int count) {
  for (int i = 0; i < count; ++i) ++out[static_cast<int>(in[i])];
}

void product(const float* in, float* out, int side) {
  for (int row = 0; row < side; ++row) {
    for (int k = 0; k < side; ++k) {
      for (int column = 0; column < side; ++column) {
        out[row * side + column] += in[row * side + k] * in[(side + k) * side + column];
      }
    }
  }
}

void nbody(const float* in, float* out, int count) {
  for (const float* own = in; own < in + 4 * count; own += 4, out += 3) {
    for (const float* other = in; other < in + 4 * count; other += 4) {
      const float d[] = {other[0] - own[0], other[1] - own[1], other[2] - own[2]};
      const float squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 1;
      for (int k = 0; k < 3; ++k) out[k] += d[k] * other[3] / (squared * std::sqrt(squared));
    }
  }
}

}  // namespace plain

template <typename Result>
struct Case {
  const char* title;
  const char* in_opencl;  // null if the plain loop is its peer
  void (*kernel)(const float*, Result*, int);
  void (*loop)(const float*, Result*, int);
  int size;
  dim3 grid, block;
  int elements;
  double tolerance = 0;  // as a part of the largest result
};

class Bench {
 public:
  Bench(int repeats, const char* opencl_source) : repeats_(repeats) {
    // Small whole numbers add up exactly in any order.
    std::minstd_rand random;
    std::generate_n(in_, 2 * kElements, [&] { return random() % BINS; });
    if (opencl_source == nullptr) return;
    pocl_ = std::make_unique<Pocl>(opencl_source);
    pocl_in_ = pocl_->borrow(in_, 2 * kElements * sizeof(float));
    pocl_out_ = pocl_->borrow(out_, kElements * sizeof(float));
  }

  template <typename Result>
  void measure(const Case<Result>& c) {
    auto* out = reinterpret_cast<Result*>(out_);
    std::vector<std::function<void()>> sides{[&] {
      c.kernel<<<c.grid, c.block>>>(in_, out, c.size);
      require(hipGetLastError() == hipSuccess && hipDeviceSynchronize() == hipSuccess, c.title);
    }};
    if (pocl_ != nullptr && c.in_opencl != nullptr) {
      sides.emplace_back([&, kernel = pocl_->kernel(c.in_opencl, pocl_in_, pocl_out_, c.size)] {
        pocl_->run(kernel, {c.grid.x * c.block.x, c.grid.y * c.block.y}, {c.block.x, c.block.y});
      });
    } else if (pocl_ != nullptr) {
      sides.emplace_back([&] { c.loop(in_, out, c.size); });
    }

    std::vector<Result> expected(kElements);
    c.loop(in_, expected.data(), c.size);
    const double allowed = c.tolerance * *std::max_element(expected.begin(), expected.end());
    const auto agree = [&](Result a, Result b) { return std::abs(a - b) <= allowed; };
    for (const auto& side : sides) {
      std::fill_n(out, kElements, 0);
      side();
      require(
          std::equal(expected.begin(), expected.end(), out, agree),
          std::string(&side == sides.data() ? "checking our " : "checking the peer's ") + c.title);
    }

    std::vector<double> least(sides.size(), INFINITY);
    for (int i = 0; i < repeats_; ++i) {
      for (size_t side = 0; side < sides.size(); ++side) {
        const double start = nanoseconds();
        sides[side]();
        least[side] = std::min(least[side], nanoseconds() - start);
      }
    }
    std::printf("%s\t%s", c.title, c.in_opencl != nullptr ? "PoCL" : "a plain -O3 loop");
    for (const double time : least) std::printf("\t%f", time / c.elements);
    std::printf("\n");
  }

 private:
  static float* allocate(size_t count) {
    void* memory = nullptr;
    require(hipHostMalloc(&memory, count * sizeof(float), hipHostMallocDefault) == hipSuccess,
            "hipHostMalloc");
    return static_cast<float*>(memory);
  }

  double nanoseconds() const {
    timespec now{};
    clock_gettime(pocl_ != nullptr ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &now);
    return 1e9 * now.tv_sec + now.tv_nsec;
  }

  int repeats_;
  float *in_ = allocate(2 * kElements), *out_ = allocate(kElements);
  std::unique_ptr<Pocl> pocl_;
  cl_mem pocl_in_ = nullptr, pocl_out_ = nullptr;
};

int main(int argc, char** argv) {
  require(argc == 2 || argc == 3, "reading the arguments");
  Bench bench(std::atoi(argv[1]), argv[2]);
  constexpr int kAll = kElements;
  const dim3 rows(kAll / BLOCK), tile(TILE, TILE);
  const auto tiles = [](int side) { return dim3(side / TILE, side / TILE); };
  bench.measure<float>({"Vector add", nullptr, add, plain::add, kAll, rows, BLOCK, kAll});
  bench.measure<float>(
      {"Reduction", "reduce", reduce, plain::reduce<BLOCK>, kAll, rows, BLOCK, kAll});
  bench.measure<float>({"Scan", "scan", scan, plain::scan, kAll, rows, BLOCK, kAll});
  bench.measure<float>({"Stencil", "stencil", stencil, plain::stencil, kAll, rows, BLOCK, kAll});
  bench.measure<float>(
      {"Transpose", "transpose", transpose, plain::transpose, kSide, tiles(kSide), tile, kAll});
  bench.measure<int>(
      {"Histogram", "histogram", histogram, plain::histogram, kAll, kHistogramBlocks, BINS, kAll});
  bench.measure<float>({"Tiled product", "product", product, plain::product, kProductSide,
                        tiles(kProductSide), tile, kProductSide * kProductSide, 1e-6});
  bench.measure<float>(
      {"N-body", "nbody", nbody, plain::nbody, kBodies, kBodies / BLOCK, BLOCK, kBodies, 1e-4});
  bench.measure<float>(
      {"Warp reduction", nullptr, reduce_warps, plain::reduce<kWave>, kAll, rows, BLOCK, kAll});
}
