#include "exec/worker.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "exec/crash_handler.h"

namespace hit::exec {
namespace {

// A block that may stall is claimed alone, so that it holds up no other. The rest are claimed in
// runs that are short enough to keep the cores evenly loaded.
uint64_t blocks_per_claim(const Launch& launch) {
  constexpr uint64_t kClaimsPerWorker = 16;
  constexpr uint64_t kMaxBlocksPerClaim = 256;
  const abi::KernelRecord& kernel = *launch.kernel->record;
  if ((kernel.flags & abi::KernelRecord::kWaits) != 0 && kernel.gang_size == 0) return 1;
  return std::clamp<uint64_t>(launch.grid.count() / (worker_count() * kClaimsPerWorker), 1,
                              kMaxBlocksPerClaim);
}

// While its blocks only wait, for the host or the clock, a worker leaves the core to other tests.
// Each nap is a small part of the wait so far, so it delays them by no more than that.
class Patience {
 public:
  void reset() { is_waiting_ = false; }

  void nap() {
    constexpr int kWaitPerNap = 16;
    constexpr Clock::duration kShortestNap = std::chrono::microseconds(50);  // Linux's timer slack
    constexpr Clock::duration kLongestNap = std::chrono::milliseconds(4);
    const Clock::time_point now = Clock::now();
    if (!std::exchange(is_waiting_, true)) since_ = now;
    const Clock::duration length = std::min((now - since_) / kWaitPerNap, kLongestNap);
    if (length < kShortestNap) return std::this_thread::yield();
    std::this_thread::sleep_for(length);
  }

 private:
  using Clock = std::chrono::steady_clock;
  bool is_waiting_ = false;
  Clock::time_point since_;
};

}  // namespace

// A stalled block may be waiting for one that hasn't started, so the worker starts more, up to as
// many threads as a cooperative launch may have.
void Worker::work_on(GridState& grid, const std::function<void()>& between_claims) {
  watch_for_crashes();
  const uint64_t blocks = grid.launch.grid.count();
  const uint64_t claim = blocks_per_claim(grid.launch);
  const uint64_t max_stalled =
      grid.launch.cooperative
          ? blocks
          : kMaxCooperativeThreads /
                std::max<uint64_t>(grid.launch.block.count(), abi::kMaxWaveSize);
  uint64_t new_blocks_per_round = 1;
  bool more_blocks = true;
  Patience patience;
  while (!stalled_.empty() || (more_blocks && grid.fault == Fault::kNone)) {
    between_claims();
    bool started = false;
    for (uint64_t i = 0; i < new_blocks_per_round && more_blocks && stalled_.size() < max_stalled;
         ++i) {
      const uint64_t first = grid.next_block.fetch_add(claim, std::memory_order_relaxed);
      more_blocks = first < blocks;
      if (more_blocks) run_new_blocks(grid, first, std::min(claim, blocks - first));
      started = true;
    }
    const size_t stalled_before = stalled_.size();
    if (const bool all_are_idle = retry_stalled_blocks(); all_are_idle && !started) {
      patience.nap();
    } else {
      patience.reset();
      if (!started && stalled_.size() == stalled_before) std::this_thread::yield();
    }
    new_blocks_per_round = std::max<uint64_t>(1, stalled_.size());
  }
}

BlockRun* Worker::take_run(GridState& grid) {
  if (idle_.empty()) idle_.push_back(&runs_.emplace_back(fibers_));
  BlockRun* run = idle_.back();
  idle_.pop_back();
  run->join(grid);
  return run;
}

void Worker::run_new_blocks(GridState& grid, uint64_t first, uint64_t count) {
  BlockRun* run = take_run(grid);
  const BlockRun::Status status = run->start(first, count);
  (status == BlockRun::Status::kFinished ? idle_ : stalled_).push_back(run);
}

bool Worker::retry_stalled_blocks() {
  bool all_are_idle = true;
  size_t kept = 0;
  for (BlockRun* run : stalled_) {
    const BlockRun::Status status = run->proceed();
    all_are_idle &= status == BlockRun::Status::kIdle;
    if (status != BlockRun::Status::kFinished) {
      stalled_[kept++] = run;
    } else {
      idle_.push_back(run);
    }
  }
  stalled_.resize(kept);
  return all_are_idle;
}

}  // namespace hit::exec
