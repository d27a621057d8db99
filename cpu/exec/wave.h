// Where the lanes of a wave stand. A set of lanes is a mask with a bit for each.
#pragma once

#include "exec/abi.h"

namespace hit::exec {

inline uint64_t bit(uint32_t lane) { return uint64_t{1} << lane; }
inline uint64_t lowest_lanes(uint32_t count) { return ~uint64_t{0} >> (64 - count); }
inline uint32_t first_lane(uint64_t lanes) { return __builtin_ctzll(lanes); }

template <typename Visit>
void for_each_lane(uint64_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(first_lane(lanes));
}

// Lanes that have stopped at one site, or with a null site have ended.
struct Arrival {
  const abi::Site* site = nullptr;
  uint64_t lanes = 0;
  uint64_t sum = 0;  // of their operands
};

struct WaitingLanes {
  const abi::Site* site = nullptr;  // null if they may be at different ones
  uint64_t lanes = 0;
  uint64_t sum = 0;

  void add(const Arrival& arrival) {
    site = lanes == 0 || site == arrival.site ? arrival.site : nullptr;
    lanes |= arrival.lanes;
    sum += arrival.sum;
  }
};

struct Wave {
  uint32_t first = 0;    // among the block's lanes
  uint64_t members = 0;  // the lanes that it has
  WaitingLanes waiting;  // for other lanes
  WaitingLanes at_barrier;
  uint32_t polls_ahead = 0;  // turns at a poll, while other lanes have been kept waiting
  abi::Exchange exchange{};
  // Of that one's bytes, for the checkers.
  abi::Exchange states{
      {}, {}, abi::in_each_byte(abi::kSetInMemory), 0, abi::in_each_byte(abi::kSetInMemory)};

  void reset() {
    waiting = {};
    at_barrier = {};
    polls_ahead = 0;
  }
};

}  // namespace hit::exec
