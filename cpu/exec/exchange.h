// Gathers what a group of a wave's lanes has brought to a vote or a shuffle.
#pragma once

#include "exec/lane.h"
#include "exec/wave.h"

namespace hit::exec {

// A wave must be cleared when it gets other lanes.
void clear_exchange(Wave& wave);

void fill_exchange(Wave& wave, const Lane* lanes, uint64_t group);
void fill_exchange_from_gangs(Wave& wave, const Lane* gangs, uint64_t group, uint32_t gang_size);

// For the checkers.
void fill_states(Wave& wave, const Lane* lanes, uint64_t group);

}  // namespace hit::exec
