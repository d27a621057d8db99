// Votes and shuffles, in waves of either size.
#include "devicelib/context.h"

namespace {

using hit::abi::Exchange;
using hit::abi::kMaxWaveSize;

const Exchange& exchange(uint64_t operand) {
  return __hit_wait(hit::abi::Wait::kCrossLane, operand);
}

uint64_t ballot(bool vote) { return exchange(vote).nonzero; }

bool is_active(const Exchange& lanes, uint32_t lane) {
  return lane < kMaxWaveSize && (lanes.active >> lane & 1) != 0;
}

// A lane that isn't active gives 0.
template <typename T>
T read_lane(T value, uint32_t lane) {
  return operand_of<T>(exchange(to_operand(value)), lane);
}

template <typename T>
T read_first_lane(T value) {
  const Exchange& lanes = exchange(to_operand(value));
  return operand_of<T>(lanes, __builtin_ctzll(lanes.active));
}

// `predicate` is one of LLVM's ICmpInst::Predicate.
template <typename Signed, typename Unsigned>
bool compare(Unsigned a, Unsigned b, uint32_t predicate) {
  const auto sa = static_cast<Signed>(a);
  const auto sb = static_cast<Signed>(b);
  const bool results[] = {a == b,   a != b,  a > b,   a >= b, a<b, a <= b, sa> sb,
                          sa >= sb, sa < sb, sa <= sb};
  constexpr uint32_t kFirstPredicate = 32;
  return results[predicate - kFirstPredicate];
}

uint32_t permute_in_quad(uint32_t lane, uint32_t pattern) {
  return (lane & ~3U) | (pattern >> 2 * (lane & 3) & 3);
}

// The lane that a DPP control reads from; out of range where there is none.
uint32_t dpp_source(uint32_t lane, uint32_t control) {
  constexpr uint32_t kNone = kMaxWaveSize;
  const uint32_t row = lane & ~15U;
  const uint32_t column = lane & 15;
  const uint32_t shift = control & 15;
  if (control <= 0xff) return permute_in_quad(lane, control);
  if (control <= 0x10f) return column + shift < 16 ? lane + shift : kNone;  // row_shl
  if (control <= 0x11f) return column >= shift ? lane - shift : kNone;      // row_shr
  if (control <= 0x12f) return row | ((column - shift) & 15);               // row_ror
  if (control >> 4 == 0x15) return row | shift;   // row_share, or gfx90a's row_newbcast
  if (control >> 4 == 0x16) return lane ^ shift;  // row_xmask
  switch (control) {
    case 0x130:  // wave_shl
      return lane + 1;
    case 0x134:  // wave_rol
      return (lane + 1) % __hit_wave_size;
    case 0x138:  // wave_shr
      return lane - 1;
    case 0x13c:  // wave_ror
      return (lane - 1) % __hit_wave_size;
    case 0x140:  // row_mirror
      return lane ^ 15;
    case 0x141:  // row_half_mirror
      return lane ^ 7;
    case 0x142:  // row_bcast:15
      return row - 1;
    case 0x143:  // row_bcast:31
      return lane >= 32 ? 31 : kNone;
    default:
      return kNone;
  }
}

bool crosses_rows(uint32_t control) {
  return control >> 4 == 0x13 || control == 0x142 || control == 0x143;
}

template <typename T>
T update_dpp(T old, T value, uint32_t control, uint32_t row_mask, uint32_t bank_mask,
             bool zero_if_none) {
  if (is_rdna() && crosses_rows(control)) {
    __hit_refuse("gfx10 and later have no DPP wave shifts or row broadcasts");
  }
  const Exchange& lanes = exchange(to_operand(value));
  const uint32_t lane = lane_id();
  if ((row_mask >> lane / 16 & bank_mask >> lane / 4 % 4 & 1) == 0) return old;
  const uint32_t source = dpp_source(lane, control);
  if (is_active(lanes, source)) return operand_of<T>(lanes, source);
  return zero_if_none ? 0 : old;
}

// Each lane of a row has four bits of `selectors`, which name a lane of the row at `flip` from it.
template <typename T>
T permute_row(T old, T value, uint64_t selectors, uint32_t flip, bool fetch_inactive,
              bool zero_if_none) {
  const uint32_t lane = lane_id();
  const uint32_t source = ((lane & ~15U) ^ flip) | (selectors >> 4 * (lane & 15) & 15);
  if (fetch_inactive) return read_lane(value, source);
  const Exchange& lanes = exchange(to_operand(value));
  if (is_active(lanes, source)) return operand_of<T>(lanes, source);
  return zero_if_none ? 0 : old;
}

template <typename T>
T permute_in_eight(T value, uint32_t selectors) {
  return read_lane(value, (lane_id() & ~7U) | (selectors >> 3 * (lane_id() & 7) & 7));
}

}  // namespace

extern "C" {

uint32_t __ockl_lane_u32() { return lane_id(); }

// HIP asks for a lane's number with masks of all ones, and vectors count bits slowly.
uint32_t __hit_amdgcn_mbcnt_lo(uint32_t mask, uint32_t base) {
  if (mask == ~0U) return base + (lane_id() < 32 ? lane_id() : 32);
  return base + __builtin_popcountll(mask & ((uint64_t{1} << lane_id()) - 1));
}

uint32_t __hit_amdgcn_mbcnt_hi(uint32_t mask, uint32_t base) {
  if (mask == ~0U) return base + lane_id() - __hit_amdgcn_mbcnt_lo(mask, 0);
  return base + __builtin_popcountll(mask & ((uint64_t{1} << lane_id()) - 1) >> 32);
}

uint32_t __hit_amdgcn_wavefrontsize() { return __hit_wave_size; }
void __hit_amdgcn_wave_barrier() { exchange(0); }

uint64_t __hit_read_register_exec() { return ballot(true); }
uint32_t __hit_read_register_exec_lo() { return ballot(true); }
uint32_t __hit_read_register_exec_hi() { return ballot(true) >> 32; }

uint32_t __ockl_activelane_u32() {
  return __builtin_popcountll(ballot(true) & ((uint64_t{1} << lane_id()) - 1));
}

bool __ockl_wfany_i32(int vote) { return ballot(vote != 0) != 0; }
bool __ockl_wfall_i32(int vote) { return ballot(vote == 0) == 0; }

uint32_t __hit_amdgcn_ballot_i32(bool vote) { return ballot(vote); }
uint64_t __hit_amdgcn_ballot_i64(bool vote) { return ballot(vote); }

uint64_t __hit_amdgcn_icmp_i64_i32(uint32_t a, uint32_t b, uint32_t predicate) {
  return ballot(compare<int32_t>(a, b, predicate));
}

uint64_t __hit_amdgcn_icmp_i64_i64(uint64_t a, uint64_t b, uint32_t predicate) {
  return ballot(compare<int64_t>(a, b, predicate));
}

uint32_t __hit_amdgcn_icmp_i32_i32(uint32_t a, uint32_t b, uint32_t predicate) {
  return ballot(compare<int32_t>(a, b, predicate));
}

uint32_t __hit_amdgcn_icmp_i32_i64(uint64_t a, uint64_t b, uint32_t predicate) {
  return ballot(compare<int64_t>(a, b, predicate));
}

uint32_t __hit_amdgcn_ds_bpermute(uint32_t byte_address, uint32_t value) {
  return read_lane(value, byte_address / 4 % __hit_wave_size);
}

// Of several lanes that send to one, the highest wins.
uint32_t __hit_amdgcn_ds_permute(uint32_t byte_address, uint32_t value) {
  const Exchange& lanes = exchange(uint64_t{byte_address / 4 % __hit_wave_size} << 32 | value);
  uint32_t received = 0;
  for (uint32_t lane = 0; lane < __hit_wave_size; ++lane) {
    if (is_active(lanes, lane) && lanes.high[lane] == lane_id()) received = lanes.low[lane];
  }
  return received;
}

uint32_t __hit_amdgcn_ds_swizzle(uint32_t value, uint32_t pattern) {
  if (pattern >= 0xc000) __hit_refuse("the CPU device lacks ds_swizzle's rotate and FFT modes");
  const uint32_t lane = lane_id();
  const uint32_t masked = (((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31;
  return read_lane(value, pattern & 0x8000 ? permute_in_quad(lane, pattern) : (lane & 32) | masked);
}

// From LLVM 19 on, these take any type, which their names then end in. permlane64 swaps the halves
// of a wave of 64, and so does nothing to one of 32.
#define HIT_LANE_MOVES(suffix, T)                                                                 \
  T __hit_amdgcn_readlane##suffix(T value, uint32_t lane) {                                       \
    return read_lane(value, lane % __hit_wave_size);                                              \
  }                                                                                               \
  T __hit_amdgcn_readfirstlane##suffix(T value) { return read_first_lane(value); }                \
  T __hit_amdgcn_update_dpp##suffix(T old, T value, uint32_t control, uint32_t row_mask,          \
                                    uint32_t bank_mask, bool zero_if_none) {                      \
    return update_dpp(old, value, control, row_mask, bank_mask, zero_if_none);                    \
  }                                                                                               \
  T __hit_amdgcn_mov_dpp8##suffix(T value, uint32_t selectors) {                                  \
    return permute_in_eight(value, selectors);                                                    \
  }                                                                                               \
  T __hit_amdgcn_permlane16##suffix(T old, T value, uint32_t low, uint32_t high,                  \
                                    bool fetch_inactive, bool zero_if_none) {                     \
    return permute_row(old, value, uint64_t{high} << 32 | low, 0, fetch_inactive, zero_if_none);  \
  }                                                                                               \
  T __hit_amdgcn_permlanex16##suffix(T old, T value, uint32_t low, uint32_t high,                 \
                                     bool fetch_inactive, bool zero_if_none) {                    \
    return permute_row(old, value, uint64_t{high} << 32 | low, 16, fetch_inactive, zero_if_none); \
  }                                                                                               \
  T __hit_amdgcn_permlane64##suffix(T value) {                                                    \
    return read_lane(value, (lane_id() ^ 32) % __hit_wave_size);                                  \
  }

HIT_LANE_MOVES(, uint32_t)
HIT_LANE_MOVES(_i32, uint32_t)
HIT_LANE_MOVES(_i64, uint64_t)
HIT_LANE_MOVES(_f32, float)
HIT_LANE_MOVES(_f64, double)

}  // extern "C"
