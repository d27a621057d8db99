// The device library supplies what AMD's hardware and its ockl library give a kernel. It is
// compiled for amdgcn, so that its functions have the signatures that kernels call them with.
//
// A function __hit_amdgcn_a_b replaces the intrinsic llvm.amdgcn.a.b. A function __ockl_x replaces
// ockl's own. The lowering resolves the names that are only declared here.
#pragma once

#include "exec/abi.h"

extern "C" {
extern hit::abi::Host __hit_host;

// Constants of the GPU that the kernel is built for, as in exec/gpus.h.
extern const uint32_t __hit_wave_size;
extern const uint32_t __hit_isa_version;

const hit::abi::Block& __hit_block();
const hit::abi::Place& __hit_place();

// Suspends the thread until the others of its wave, block or grid have come too.
[[clang::convergent]] const hit::abi::Exchange& __hit_wait(hit::abi::Wait, uint64_t operand);

// Marks a read of something that changes by itself. In a loop, other threads get to run here.
void __hit_poll();

// Fails the build with this message, if the call is left once constant arguments are folded.
void __hit_refuse(const char* why);
}

template <typename T, int kSize>
using Vector = T __attribute__((ext_vector_type(kSize)));

template <typename To, typename From>
To bits_as(From value) {
  return __builtin_bit_cast(To, value);
}

template <typename T>
T clamp(T value, T low, T high) {
  return value < low ? low : value > high ? high : value;
}

template <typename T, typename Next>
T update_atomically(T* address, Next next) {
  T old = __atomic_load_n(address, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(address, &old, next(old), true, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED)) {
  }
  return old;
}

// A value of any type up to 64 bits, as the operand of a wait.
template <typename T>
uint64_t to_operand(T value) {
  uint64_t operand = 0;
  __builtin_memcpy(&operand, &value, sizeof value);
  return operand;
}

template <typename T>
T from_operand(uint64_t operand) {
  T value;
  __builtin_memcpy(&value, &operand, sizeof value);
  return value;
}

template <typename T>
T operand_of(const hit::abi::Exchange& lanes, uint32_t lane) {
  const uint64_t high = sizeof(T) > sizeof(uint32_t) ? lanes.high[lane] : 0;
  return from_operand<T>(high << 32 | lanes.low[lane]);
}

inline bool is_rdna() { return __hit_isa_version >= 10000; }

inline uint32_t lane_id() { return __hit_place().rank % __hit_wave_size; }
