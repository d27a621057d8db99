#include "exec/exchange.h"

#include <algorithm>

#include "exec/gang.h"

namespace hit::exec {
namespace {

void set_operand(abi::Exchange& exchange, uint32_t lane, uint64_t operand) {
  exchange.low[lane] = operand;
  exchange.high[lane] = operand >> 32;
}

// A kernel reads the operands as whole vectors, and would stall on narrower stores.
template <uint32_t kGangSize>
[[gnu::always_inline]] inline void copy_operands(Wave& wave, const Lane* gangs, uint64_t group) {
  using Vector [[gnu::vector_size(kGangSize * sizeof(uint32_t)), gnu::aligned(4), gnu::may_alias]] =
      uint32_t;
  const auto copy = [](uint32_t * to, const uint32_t* from) __attribute__((always_inline)) {
    *reinterpret_cast<Vector*>(to) = *reinterpret_cast<const Vector*>(from);
  };
  abi::Exchange& exchange = wave.exchange;
  uint64_t active = 0, nonzero = 0;
  for (; group != 0; group &= group - 1) {
    const Lane& lane = gangs[first_lane(group)];
    const uint32_t first = lane.place.rank - gangs[0].place.rank;
    copy(exchange.low + first, gang_of(lane).low);
    copy(exchange.high + first, gang_of(lane).high);
    active |= gang_of(lane).active << first;
    nonzero |= lane.operand << first;
  }
  exchange.active = active;
  exchange.nonzero = nonzero;
}

[[gnu::target("avx2")]] void copy_eight(Wave& wave, const Lane* gangs, uint64_t group) {
  copy_operands<8>(wave, gangs, group);
}

[[gnu::target("avx512f")]] void copy_sixteen(Wave& wave, const Lane* gangs, uint64_t group) {
  copy_operands<16>(wave, gangs, group);
}

}  // namespace

void clear_exchange(Wave& wave) {
  std::fill_n(wave.exchange.low, abi::kMaxWaveSize, 0);
  std::fill_n(wave.exchange.high, abi::kMaxWaveSize, 0);
}

void fill_exchange(Wave& wave, const Lane* lanes, uint64_t group) {
  abi::Exchange& exchange = wave.exchange;
  if ((exchange.active & ~group) != 0) clear_exchange(wave);
  exchange.active = group;
  exchange.nonzero = 0;
  for_each_lane(group, [&](uint32_t i) {
    set_operand(exchange, i, lanes[i].operand);
    exchange.nonzero |= uint64_t{lanes[i].operand != 0} << i;
  });
}

// A gang's vector has zeros past its last member, which the next gang's then overwrites.
void fill_exchange_from_gangs(Wave& wave, const Lane* gangs, uint64_t group, uint32_t gang_size) {
  if (group != wave.members) clear_exchange(wave);
  (gang_size == 8 ? copy_eight : copy_sixteen)(wave, gangs, group);
}

void fill_states(Wave& wave, const Lane* lanes, uint64_t group) {
  constexpr uint64_t kSet = abi::in_each_byte(abi::kSetInMemory);
  uint64_t any = 0;
  for_each_lane(group, [&](uint32_t i) {
    any |= lanes[i].operand_states;
    set_operand(wave.states, i, lanes[i].operand_states ^ kSet);
  });
  for_each_lane(~group, [&](uint32_t i) {
    set_operand(wave.states, i, abi::in_each_byte(abi::kInactiveLane) ^ kSet);
  });
  const uint64_t of_vote = any != 0 ? abi::kComputed | (any & abi::kInactiveLane) : 0;
  wave.states.nonzero = abi::in_each_byte(of_vote) ^ kSet;
}

}  // namespace hit::exec
