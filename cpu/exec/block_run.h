// Runs the threads of one block, on one core.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "exec/abi.h"
#include "exec/fiber.h"
#include "exec/grid_state.h"
#include "exec/lane.h"
#include "exec/wave.h"

namespace hit::exec {

class BlockRun {
 public:
  enum class Status {
    kFinished,  // or the grid has faulted
    kStalled,   // it may be waiting for another block, another grid or the host
    kIdle,      // the same, and it has done nothing but wait since it last stalled
  };

  // Twice what a block may have: as on a GPU, a small overrun harms no other memory.
  static constexpr size_t kSharedReservation = 2 * kMaxSharedBytesPerBlock;

  explicit BlockRun(FiberPool& fibers);

  void join(GridState& grid);
  // Only a kernel that can't stall may be given several blocks.
  Status start(uint64_t first_block, uint64_t count);
  Status proceed();

  // Device code calls these.
  bool frames_hold(const void* address) const;
  void* allocate_frame(uint32_t lane, size_t size, size_t alignment);
  void trap(Lane& lane);

  const Launch& launch() const { return grid_->launch; }
  const abi::Block& block() const { return block_; }

 private:
  template <Status (BlockRun::*kWork)()>
  Status on_own_fiber();
  void enter_block(uint64_t number);
  Status run_rows();
  Status start_threads();
  Status schedule();

  void lay_out_lanes();
  void add_lane(const abi::Place& place);
  void give_gangs_frames();
  Lane* lanes_of(const Wave& wave) { return &lanes_[wave.first]; }
  void share_fiber();
  static void switch_fibers(abi::Turn* turn);
  void take_turn(void (*run)(abi::Turn*), Wave& wave, Lane* lanes, uint64_t group);
  void resume(Wave& wave, Lane* lanes, uint64_t group);
  bool can_run_together() const;
  void run_together();
  void book_each(Wave& wave, const Lane* lanes, uint64_t group);
  void book(Wave& wave, Arrival arrival);
  abi::Wait step(Wave& wave, Lane* lanes);
  void tell_checkers(Wave& wave, const Lane* lanes, uint64_t group, abi::Wait wait);

  bool pass_barrier();
  bool pass_grid_barrier(const Lane& lane);
  Status stall();
  void diagnose_spinning();
  void report_deadlock(const std::string& why);
  bool faulted() const { return grid_->fault.load(std::memory_order_relaxed) != Fault::kNone; }

  FiberPool& fibers_;
  Fiber* fiber_ = nullptr;
  Status status_ = Status::kFinished;
  GridState* grid_ = nullptr;
  const abi::KernelRecord* kernel_ = nullptr;
  abi::Block block_{};
  bool has_full_size_ = true;
  uint64_t next_block_ = 0, end_block_ = 0;
  std::vector<Lane> lanes_;
  uint64_t laid_out_for_ = 0;  // the serial number of a grid whose whole blocks lanes_ fit
  std::vector<Wave> waves_;
  std::unique_ptr<char[]> frames_;
  size_t frame_bytes_ = 0;
  uint32_t live_threads_ = 0;
  uint32_t polls_ = 0;     // since the last stall
  bool was_idle_ = false;  // at the last stall
  bool worked_ = false;    // a thread has done more than idle since the last stall
  std::optional<std::chrono::steady_clock::time_point> held_up_since_;
  std::optional<uint64_t> grid_ticket_;
  std::shared_ptr<check::Block> checks_;
};

}  // namespace hit::exec
