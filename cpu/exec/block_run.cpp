#include "exec/block_run.h"

#include <utility>

#include "exec/report.h"

namespace hit::exec {
namespace {

using abi::Wait;

// After this many turns at a poll, the wave's other lanes run too: they may hold the lock.
constexpr uint32_t kPollsBeforeOthersRun = 256;
constexpr uint32_t kPollsPerStall = 4 * kPollsBeforeOthersRun;  // for each wave
constexpr uint32_t kStepsPerTurn = 64;
constexpr std::chrono::seconds kSuspiciousSpin{5};

[[gnu::tls_model("initial-exec")]] thread_local Lane* running_lane = nullptr;

bool is_barrier(Wait wait) { return wait >= Wait::kBlock; }
bool is_poll(Wait wait) { return wait == Wait::kPoll || wait == Wait::kIdle; }
uint64_t bit(uint32_t lane) { return uint64_t{1} << lane; }
uint32_t first_lane(uint64_t lanes) { return __builtin_ctzll(lanes); }

template <typename Visit>
void for_each_lane(uint64_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(first_lane(lanes));
}

}  // namespace

Lane* current_lane() { return running_lane; }

BlockRun::BlockRun(FiberPool& fibers) : fibers_(fibers) {
  block_.shared = reserve_pages(kSharedReservation);
}

void BlockRun::join(GridState& grid) {
  grid_ = &grid;
  const Launch& launch = grid.launch;
  kernel_ = launch.kernel->record;
  const MultiGrid* grids = launch.multi_grid;
  const Dim3& last = launch.last_block;
  block_ = {{},
            {},
            {launch.block.x, launch.block.y, launch.block.z},
            {last.x != 0 ? last.x : launch.block.x, last.y != 0 ? last.y : launch.block.y,
             last.z != 0 ? last.z : launch.block.z},
            {launch.grid.x, launch.grid.y, launch.grid.z},
            block_.shared,
            block_.shared + kernel_->dynamic_shared_offset,
            grid.arguments,
            static_cast<uint32_t>(launch.kernel->static_shared_bytes),
            launch.cooperative,
            grids != nullptr ? grids->grid_count : 0,
            launch.grid_rank,
            launch.first_thread_rank,
            grids != nullptr ? grids->thread_count : 0};
}

BlockRun::Status BlockRun::start(uint64_t block_number) {
  for (int axis = 0; axis < 3; ++axis) {
    const uint32_t blocks = block_.grid_size[axis];
    const uint64_t rest = block_number < blocks ? 0 : block_number / blocks;
    block_.index[axis] = block_number - rest * blocks;
    block_number = rest;
    const bool is_last = block_.index[axis] == blocks - 1;
    block_.size[axis] = is_last ? block_.last_size[axis] : block_.full_size[axis];
  }

  if (kernel_->flags & abi::KernelRecord::kChecksRaces) races_.forget();
  if (kernel_->flags & abi::KernelRecord::kWaits) return on_own_fiber<&BlockRun::start_threads>();
  return on_own_fiber<&BlockRun::run_rows>();
}

BlockRun::Status BlockRun::proceed() { return on_own_fiber<&BlockRun::schedule>(); }

// Device code always runs on a fiber, which bounds its stack and lets a trap leave it.
template <BlockRun::Status (BlockRun::*kWork)()>
BlockRun::Status BlockRun::on_own_fiber() {
  status_ = Status::kFinished;
  fiber_ = fibers_.take();
  fiber_->assign(
      [](void* self) {
        static_cast<BlockRun*>(self)->status_ = (static_cast<BlockRun*>(self)->*kWork)();
      },
      this);
  fiber_->resume();
  running_lane = nullptr;
  if (fiber_->finished()) fibers_.give_back(fiber_);
  return status_;
}

BlockRun::Status BlockRun::run_rows() {
  lanes_.resize(1);
  Lane& lane = lanes_[0] = {{{}, &block_, nullptr, nullptr, 0, 0, nullptr}, this, fiber_};
  running_lane = &lane;
  const auto [width, height, depth] = block_.size;
  for (uint32_t z = 0; z < depth; ++z) {
    for (uint32_t y = 0; y < height; ++y) {
      lane.place = {{0, y, z}, (z * height + y) * width};
      kernel_->run(&lane, width);
    }
  }
  return Status::kFinished;
}

BlockRun::Status BlockRun::start_threads() {
  const auto [width, height, depth] = block_.size;
  live_threads_ = width * height * depth;
  lanes_.resize(live_threads_);
  waves_.resize((live_threads_ + kWarpSize - 1) / kWarpSize);
  for (Wave& wave : waves_) wave.reset();
  grid_ticket_.reset();

  uint32_t rank = 0;
  for (uint32_t z = 0; z < depth; ++z) {
    for (uint32_t y = 0; y < height; ++y) {
      for (uint32_t x = 0; x < width && !faulted(); ++x, ++rank) {
        Wave& wave = waves_[rank / kWarpSize];
        Lane& lane = lanes_[rank] = {
            {{{x, y, z}, rank}, &block_, &wave.exchange, nullptr, 0, 0, nullptr}, this, fiber_};
        start_thread(lane);
        note_pause(wave, lane, nullptr);
      }
    }
  }
  return schedule();
}

void BlockRun::start_thread(Lane& lane) {
  running_lane = &lane;
  if (kernel_->flags & abi::KernelRecord::kCoroutine) return kernel_->run(&lane, 1);
  lane.fiber = fibers_.take();
  lane.fiber->assign(
      [](void* self) { static_cast<Lane*>(self)->run->kernel_->run(static_cast<Lane*>(self), 1); },
      &lane);
  resume_fiber(lane);
}

void BlockRun::resume_fiber(Lane& lane) {
  lane.fiber->resume();
  if (lane.fiber->finished()) fibers_.give_back(lane.fiber);
}

void BlockRun::resume(Wave& wave, Lane* lanes, uint64_t group) {
  const bool is_coroutine = kernel_->flags & abi::KernelRecord::kCoroutine;
  for_each_lane(group, [&](uint32_t i) {
    Lane& lane = *(running_lane = &lanes[i]);
    const abi::Site* before = std::exchange(lane.site, nullptr);
    if (is_coroutine) {
      lane.fiber = fiber_;
      lane.frame->resume(lane.frame);
    } else {
      resume_fiber(lane);
    }
    note_pause(wave, lane, before);
  });
}

inline void BlockRun::note_pause(Wave& wave, const Lane& lane, const abi::Site* before) {
  const abi::Site* site = lane.site;
  const uint64_t own_bit = bit(lane.place.rank % kWarpSize);
  if (site == nullptr) {
    --live_threads_;
    worked_ = true;
  } else if (is_barrier(site->wait)) {
    if (wave.at_barrier == 0) wave.barrier = site;
    if (wave.barrier != site) wave.barrier = nullptr;
    wave.at_barrier |= own_bit;
    wave.barrier_sum += lane.operand;
    worked_ = true;
  } else {
    wave.waiting |= own_bit;
    worked_ |= site->wait != Wait::kIdle || site != before;
  }
}

// All the threads of a kernel ask for the same size, and the first thread asks first.
abi::Frame* BlockRun::allocate_frame(uint32_t rank, size_t size, size_t alignment) {
  size = (size + alignment - 1) & -alignment;
  if (const size_t needed = size * lanes_.size() + alignment; frame_bytes_ < needed) {
    frames_.reset(new char[frame_bytes_ = needed]);
  }
  const uintptr_t first = (reinterpret_cast<uintptr_t>(frames_.get()) + alignment - 1) & -alignment;
  return reinterpret_cast<abi::Frame*>(first + rank * size);
}

bool BlockRun::frames_hold(const void* address) const {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(frames_.get()) <
         frame_bytes_;
}

void BlockRun::trap(Lane& lane) {
  if (grid_->fail(Fault::kTrap)) report("abort in " + describe_thread(lane));
  lane.fiber->suspend();  // for good
}

BlockRun::Status BlockRun::schedule() {
  polls_ = 0;
  while (live_threads_ != 0 && !faulted()) {
    bool stepped = false;
    for (size_t i = 0; i < waves_.size(); ++i) {
      for (uint32_t steps = 0; waves_[i].waiting != 0 && steps < kStepsPerTurn; ++steps) {
        step(waves_[i], &lanes_[i * kWarpSize]);
        stepped = true;
      }
    }
    if (!stepped && !pass_barrier()) return Status::kStalled;
    if (polls_ >= kPollsPerStall * waves_.size()) {
      diagnose_spinning();
      return Status::kStalled;
    }
  }
  if (launch().cooperative) grid_->barrier.note_finished_block();
  return Status::kFinished;
}

void BlockRun::step(Wave& wave, Lane* lanes) {
  const abi::Site* lowest = lanes[first_lane(wave.waiting)].site;
  uint64_t group = 0;
  for_each_lane(wave.waiting, [&](uint32_t i) {
    if (lanes[i].site->order < lowest->order) {
      lowest = lanes[i].site;
      group = 0;
    }
    if (lanes[i].site == lowest) group |= bit(i);
  });

  if (is_poll(lowest->wait)) ++polls_;
  if (group == wave.waiting) {
    wave.polls_ahead = 0;
  } else if (is_poll(lowest->wait) && ++wave.polls_ahead == kPollsBeforeOthersRun) {
    wave.polls_ahead = 0;
    for_each_lane(wave.waiting, [&](uint32_t i) {
      if (lanes[i].site->wait != Wait::kCrossLane) group |= bit(i);
    });
  }
  release(wave, lanes, group);
}

void BlockRun::release(Wave& wave, Lane* lanes, uint64_t group) {
  abi::Exchange& exchange = wave.exchange;
  exchange.active = group;
  exchange.nonzero = 0;
  for_each_lane(group, [&](uint32_t i) {
    exchange.operands[i] = lanes[i].operand;
    exchange.nonzero |= uint64_t{lanes[i].operand != 0} << i;
  });
  wave.waiting &= ~group;
  resume(wave, lanes, group);
}

// Every live thread is at a barrier. As on a GPU, threads that have returned aren't waited for,
// and different waves may meet at different calls of __syncthreads().
bool BlockRun::pass_barrier() {
  if (faulted()) return true;
  const Lane* leader = nullptr;
  uint64_t sum = 0;
  for (size_t w = 0; w < waves_.size(); ++w) {
    const Wave& wave = waves_[w];
    if (wave.at_barrier == 0) continue;
    const Lane* lanes = &lanes_[w * kWarpSize];
    const Lane& first = lanes[first_lane(wave.at_barrier)];
    if (leader == nullptr) leader = &first;
    const Lane* stray = first.site->wait == leader->site->wait ? nullptr : leader;
    if (wave.barrier == nullptr) {
      for_each_lane(wave.at_barrier, [&](uint32_t i) {
        if (stray == nullptr && lanes[i].site != first.site) stray = &lanes[i];
      });
    }
    if (stray != nullptr) {
      report_deadlock(describe_wait(first) + ", but " + describe_wait(*stray));
      return true;
    }
    sum += wave.barrier_sum;
  }
  if (leader->site->wait != Wait::kBlock && !pass_grid_barrier(*leader)) return faulted();

  races_.forget();
  for (size_t w = 0; w < waves_.size(); ++w) {
    Wave& wave = waves_[w];
    wave.exchange.sum = sum;
    wave.barrier_sum = 0;
    resume(wave, &lanes_[w * kWarpSize], std::exchange(wave.at_barrier, 0));
  }
  return true;
}

bool BlockRun::pass_grid_barrier(const Lane& lane) {
  const bool all_grids = lane.site->wait == Wait::kMultiGrid;
  if (all_grids ? launch().multi_grid == nullptr : !launch().cooperative) {
    report_deadlock(describe_wait(lane) + ", which needs a " + (all_grids ? "multi-device " : "") +
                    "cooperative launch");
    return false;
  }
  if (!grid_ticket_) grid_ticket_ = grid_->barrier.arrive(all_grids);
  if (grid_->barrier.is_open(*grid_ticket_)) {
    grid_ticket_.reset();
    return true;
  }
  if (grid_->barrier.is_abandoned(*grid_ticket_)) {
    report_deadlock(describe_wait(lane) + ", but another block has ended without reaching it");
  }
  return false;
}

// If the threads that aren't at a barrier only watch shared memory, nobody is left to change it.
// Other memory may still be written by the host or by another block, so that earns a warning.
void BlockRun::diagnose_spinning() {
  const auto now = std::chrono::steady_clock::now();
  if (std::exchange(worked_, false)) {
    idle_since_ = now;
    return;
  }
  const Lane* spinning = nullptr;
  const Lane* held_up = nullptr;
  bool only_shared = true;
  for (size_t w = 0; w < waves_.size(); ++w) {
    const Lane* lanes = &lanes_[w * kWarpSize];
    if (waves_[w].at_barrier != 0 && held_up == nullptr) {
      held_up = &lanes[first_lane(waves_[w].at_barrier)];
    }
    for_each_lane(waves_[w].waiting, [&](uint32_t i) {
      if (lanes[i].site->wait != Wait::kIdle) return;
      if (spinning == nullptr) spinning = &lanes[i];
      only_shared &=
          lanes[i].operand - reinterpret_cast<uintptr_t>(block_.shared) < kSharedReservation;
    });
  }
  if (spinning == nullptr) return;
  const std::string situation =
      (held_up != nullptr ? describe_wait(*held_up) + ", but " : "") + describe_wait(*spinning);
  if (only_shared) {
    report_deadlock(situation + " on shared memory that no thread is left to change");
  } else if (held_up != nullptr && now - idle_since_ > kSuspiciousSpin &&
             !grid_->warned_of_spinning.exchange(true)) {
    report("possible deadlock in " + describe_block(*this) + ": " + situation);
  }
}

void BlockRun::report_deadlock(const std::string& why) {
  if (grid_->fail(Fault::kDeadlock)) report("deadlock in " + describe_block(*this) + ": " + why);
}

}  // namespace hit::exec
