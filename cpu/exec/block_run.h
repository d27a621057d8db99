// Runs the threads of one block, on one core.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "exec/abi.h"
#include "exec/fiber.h"
#include "exec/grid_state.h"
#include "exec/race_detector.h"

namespace hit::exec {

class BlockRun;

// A device thread. In a kernel that never waits, one lane stands for each thread in turn.
struct Lane : abi::Thread {
  BlockRun* run;
  Fiber* fiber;
  const abi::Site* site;  // where it waits
  uint64_t operand;
  uint32_t polls;
};

// The lane that the calling thread is running, or null outside kernels.
Lane* current_lane();

class BlockRun {
 public:
  enum class Status {
    kFinished,  // or the grid has faulted
    kStalled,   // it may be waiting for another block, another grid or the host
  };

  // Twice what a block may have: as on a GPU, a small overrun harms no other memory.
  static constexpr size_t kSharedReservation = 2 * kMaxSharedBytesPerBlock;

  explicit BlockRun(FiberPool& fibers);

  void join(GridState& grid);
  Status start(uint64_t block_number);
  Status proceed();

  // These two are called on the lane's fiber.
  const abi::Exchange* wait(Lane& lane, const abi::Site* site, uint64_t operand);
  void trap(Lane& lane);

  const Launch& launch() const { return grid_->launch; }
  const abi::Block& block() const { return block_; }
  RaceDetector& races() { return races_; }

 private:
  struct Wave {
    uint64_t waiting = 0;  // for other lanes
    uint64_t at_barrier = 0;
    uint32_t polls_ahead = 0;  // while other lanes have been kept waiting
    abi::Exchange exchange;
  };

  static void run_one_thread(void* lane);
  static void run_all_threads(void* lane);

  void start_threads();
  void begin(Lane& lane, Fiber::Task task);
  void resume(Lane& lane);
  void step(Wave& wave, Lane* lanes);
  void release(Wave& wave, Lane* lanes, uint64_t group);
  bool pass_barrier();
  bool pass_grid_barrier(const Lane& lane);
  void diagnose_spinning();
  void report_deadlock(const std::string& why);
  bool faulted() const { return grid_->fault.load(std::memory_order_relaxed) != Fault::kNone; }

  FiberPool& fibers_;
  GridState* grid_ = nullptr;
  abi::Block block_{};
  std::vector<Lane> lanes_;
  std::vector<Wave> waves_;
  uint32_t live_threads_ = 0;
  uint32_t polls_ = 0;   // since the last stall
  bool worked_ = false;  // a thread has done more than idle since the last stall
  std::chrono::steady_clock::time_point idle_since_;
  std::optional<uint64_t> grid_ticket_;
  RaceDetector races_;
};

}  // namespace hit::exec
