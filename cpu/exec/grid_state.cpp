#include "exec/grid_state.h"

namespace hit::exec {

uint64_t GridBarrier::arrive(bool all_grids) {
  const std::lock_guard lock(mutex_);
  const uint64_t ticket = generation_;
  if (++arrived_ < launch_.grid.count()) return ticket;
  arrived_ = 0;
  if (!all_grids) {
    ++generation_;
    return ticket;
  }
  MultiGrid& grids = *launch_.multi_grid;
  waits_for_other_grids_ = true;
  multi_grid_generation_ = grids.generation;
  if (++grids.arrived == grids.grid_count) {
    grids.arrived = 0;
    ++grids.generation;
  }
  return ticket;
}

bool GridBarrier::is_open(uint64_t ticket) {
  const std::lock_guard lock(mutex_);
  if (waits_for_other_grids_ && launch_.multi_grid->generation != multi_grid_generation_) {
    waits_for_other_grids_ = false;
    ++generation_;
  }
  return generation_ != ticket;
}

void GridBarrier::note_finished_block() {
  some_block_finished_ = true;
  if (launch_.multi_grid != nullptr) launch_.multi_grid->some_block_finished = true;
}

bool GridBarrier::is_abandoned(uint64_t ticket, bool all_grids) {
  return (all_grids ? launch_.multi_grid->some_block_finished : some_block_finished_) &&
         !is_open(ticket);
}

}  // namespace hit::exec
