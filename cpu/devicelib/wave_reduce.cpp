// Reductions over a wave's active lanes, which HIP's __reduce_*_sync functions call.
#include "devicelib/context.h"

namespace {

// The lanes combine pairwise, neighbours first, as a GPU's do. That order decides the rounding.
template <typename T, typename Combine>
T reduce(T value, Combine combine) {
  const hit::abi::Exchange& lanes = __hit_wait(hit::abi::Wait::kCrossLane, to_operand(value));
  T partial[hit::abi::kMaxWaveSize];
  for (uint32_t lane = 0; lane < __hit_wave_size; ++lane) {
    partial[lane] = operand_of<T>(lanes, lane);
  }
  uint64_t present = lanes.active;
  for (uint32_t distance = 1; distance < __hit_wave_size; distance *= 2) {
    for (uint32_t left = 0; left < __hit_wave_size; left += 2 * distance) {
      const uint32_t right = left + distance;
      if ((present >> right & 1) == 0) continue;
      partial[left] =
          (present >> left & 1) != 0 ? combine(partial[left], partial[right]) : partial[right];
      present |= uint64_t{1} << left;
    }
  }
  return partial[0];
}

}  // namespace

#define HIT_REDUCTION(operation, suffix, T, result)             \
  extern "C" T __ockl_wfred_##operation##_##suffix(T value) {   \
    return reduce(value, [](T a, T b) -> T { return result; }); \
  }

// A NaN loses against a number, as in fmin and fmax.
#define HIT_REAL_REDUCTIONS(suffix, T)                               \
  HIT_REDUCTION(add, suffix, T, a + b)                               \
  HIT_REDUCTION(min, suffix, T, b < a || __builtin_isnan(a) ? b : a) \
  HIT_REDUCTION(max, suffix, T, b > a || __builtin_isnan(a) ? b : a)

#define HIT_INTEGER_REDUCTIONS(suffix, T)                     \
  HIT_REDUCTION(add, suffix, T, static_cast<uint64_t>(a) + b) \
  HIT_REDUCTION(min, suffix, T, b < a ? b : a)                \
  HIT_REDUCTION(max, suffix, T, b > a ? b : a)                \
  HIT_REDUCTION(and, suffix, T, (a & b))                      \
  HIT_REDUCTION(or, suffix, T, (a | b))                       \
  HIT_REDUCTION(xor, suffix, T, (a ^ b))

HIT_REAL_REDUCTIONS(f16, _Float16)
HIT_REAL_REDUCTIONS(f32, float)
HIT_REAL_REDUCTIONS(f64, double)
HIT_INTEGER_REDUCTIONS(i32, int32_t)
HIT_INTEGER_REDUCTIONS(u32, uint32_t)
HIT_INTEGER_REDUCTIONS(i64, int64_t)
HIT_INTEGER_REDUCTIONS(u64, uint64_t)
