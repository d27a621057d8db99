// One core's share of a grid.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "exec/block_run.h"

namespace hit::exec {

// Keeps its stacks and shared memory from one grid to the next. One thread uses it at a time.
class Worker {
 public:
  // Claims and runs blocks until the grid has none left.
  void work_on(GridState& grid, const std::function<void()>& between_claims);

 private:
  BlockRun* take_run(GridState& grid);
  void run_new_blocks(GridState& grid, uint64_t first, uint64_t count);
  bool retry_stalled_blocks();  // true if none has done anything but wait

  FiberPool fibers_;
  std::deque<BlockRun> runs_;
  std::vector<BlockRun*> idle_;
  std::vector<BlockRun*> stalled_;
};

}  // namespace hit::exec
