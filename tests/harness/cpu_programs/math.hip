// Prints, for each function, a hash of its results and their worst error in units of the last place.
#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <limits>

constexpr unsigned kCount = 1 << 16;

// Floats of every size and sign, the special ones, and many of a moderate size.
float argument(unsigned i) {
  const float special[] = {0, -0.0F, 1, -1, INFINITY, -INFINITY, NAN, 128, -149, 1000, 1e-45F};
  if (i < sizeof special / sizeof *special) return special[i];
  const unsigned bits = i * 2654435761U;
  float any = 0;
  std::memcpy(&any, &bits, sizeof any);
  return i % 2 == 0 ? any : static_cast<int>(bits) * 0x1p-24F;
}

template <typename T>
double error(T result, long double exact) {
  const T rounded = exact;
  if (!std::isfinite(rounded) || !std::isfinite(result)) {
    return result == rounded || (std::isnan(result) && std::isnan(rounded)) ? 0 : INFINITY;
  }
  const int exponent = std::max(std::ilogb(rounded), std::numeric_limits<T>::min_exponent - 1);
  return std::abs(result - exact) / std::ldexp(1.0L, exponent + 1 - std::numeric_limits<T>::digits);
}

// The barrier gives every function the form that is being tested.
template <typename T, typename Function>
__global__ void apply(T* values, Function function) {
  T& value = values[blockIdx.x * blockDim.x + threadIdx.x];
  value = function(value);
  __syncthreads();
}

template <typename T, typename Function>
void measure(const char* name, Function function, long double (*exact)(long double)) {
  T* values = nullptr;
  if (hipMallocManaged(&values, kCount * sizeof(T)) != hipSuccess) std::abort();
  for (unsigned i = 0; i < kCount; ++i) values[i] = argument(i);
  apply<<<kCount / 256, 256>>>(values, function);
  if (hipDeviceSynchronize() != hipSuccess) std::abort();
  double worst = 0;
  unsigned long hash = 0;
  for (unsigned i = 0; i < kCount; ++i) {
    worst = std::max(worst, error(values[i], exact(argument(i))));
    unsigned long bits = 0;
    if (!std::isnan(values[i])) std::memcpy(&bits, &values[i], sizeof(T));
    hash = hash * 31 + bits;
  }
  std::printf("%s %lx %f\n", name, hash, worst);
}

#define MEASURE(T, function, exact) \
  measure<T>(                       \
      #function, [] __device__(T x) { return function(x); }, exact)

int main() {
  MEASURE(float, expf, expl);
  MEASURE(float, exp10f, exp10l);
  MEASURE(float, logf, logl);
  MEASURE(float, sinf, sinl);
  MEASURE(float, tanhf, tanhl);
  MEASURE(double, exp, expl);
  MEASURE(double, log, logl);
  MEASURE(double, cos, cosl);
  // These are the GPU's own instructions, which ROCm's library and HIP's fast functions use.
  MEASURE(float, __builtin_exp2f, exp2l);
  MEASURE(float, __builtin_expf, expl);
  MEASURE(float, __builtin_log2f, log2l);
  MEASURE(float, __builtin_logf, logl);
  MEASURE(float, __builtin_log10f, log10l);
}
