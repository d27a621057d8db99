#include "exec/block_run.h"

#include <algorithm>
#include <array>
#include <utility>

#include "exec/debugger.h"
#include "exec/exchange.h"
#include "exec/gang.h"
#include "exec/pages.h"
#include "exec/report.h"

namespace hit::exec {
namespace {

using abi::Wait;

// After this many turns at a poll, the wave's other lanes run too: they may hold the lock.
constexpr uint32_t kPollsBeforeOthersRun = 256;
constexpr uint32_t kPollsPerStall = 4 * kPollsBeforeOthersRun;  // for each wave
constexpr uint32_t kStepsPerTurn = 64;

// A masked access is very slow if an inactive lane's page isn't there, as with `sums[self - step]`.
// So this much is in memory before the shared memory.
constexpr size_t kMarginBytes = 4096;

[[gnu::tls_model("initial-exec")]] thread_local abi::Thread* running_lane = nullptr;

bool is_poll(Wait wait) { return wait == Wait::kPoll || wait == Wait::kIdle; }

}  // namespace

Lane* current_lane() { return static_cast<Lane*>(running_lane); }

BlockRun::BlockRun(FiberPool& fibers) : fibers_(fibers) {
  block_.shared = reserve_pages(kMarginBytes + kSharedReservation) + kMarginBytes;
  block_.shared[-1] = 0;
}

void BlockRun::join(GridState& grid) {
  grid_ = &grid;
  const Launch& launch = grid.launch;
  kernel_ = &form_for(launch);
  if (is_debugged()) show_to_debugger(*launch.kernel, &running_lane);
  const MultiGrid* grids = launch.multi_grid;
  const Dim3 last = launch.last_block_size();
  const bool is_checked = kernel_->checks != 0 || check::enabled() != 0;
  if (is_checked && checks_ == nullptr) checks_ = check::make_block();
  block_ = {{},
            {},
            {launch.block.x, launch.block.y, launch.block.z},
            {last.x, last.y, last.z},
            {launch.grid.x, launch.grid.y, launch.grid.z},
            block_.shared,
            block_.shared + kernel_->dynamic_shared_offset,
            grid.arguments,
            static_cast<uint32_t>(launch.kernel->static_shared_bytes),
            launch.cooperative,
            grids != nullptr ? grids->grid_count : 0,
            launch.grid_rank,
            launch.first_thread_rank,
            grids != nullptr ? grids->thread_count : 0,
            launch.kernel->gpu->wave_size,
            is_checked ? checks_.get() : nullptr};
}

BlockRun::Status BlockRun::start(uint64_t first_block, uint64_t count) {
  next_block_ = first_block;
  end_block_ = first_block + count;
  if (kernel_->gang_size != 0 || (kernel_->flags & abi::KernelRecord::kWaits) != 0)
    return on_own_fiber<&BlockRun::start_threads>();
  return on_own_fiber<&BlockRun::run_rows>();
}

// Nothing here or in lay_out_lanes() may read as one vector what was stored in parts. That would
// wait for all the stores of the block before.
void BlockRun::enter_block(uint64_t number) {
  has_full_size_ = true;
  for (int axis = 0; axis < 3; ++axis) {
    const uint32_t blocks = block_.grid_size[axis];
    const uint64_t rest = number < blocks ? 0 : number / blocks;
    block_.index[axis] = number - rest * blocks;
    number = rest;
    const bool is_last = block_.index[axis] == blocks - 1;
    block_.size[axis] = is_last ? block_.last_size[axis] : block_.full_size[axis];
    has_full_size_ &= block_.size[axis] == block_.full_size[axis];
  }
  if (block_.checks != nullptr) check::block_started(*block_.checks, block_);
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
  if (block_.checks != nullptr) check::block_resumed(*block_.checks, grid_->checked);
  fiber_->resume();
  running_lane = nullptr;
  if (block_.checks != nullptr) check::block_paused(*block_.checks, status_ != Status::kFinished);
  if (fiber_->finished()) fibers_.give_back(fiber_);
  return status_;
}

BlockRun::Status BlockRun::run_rows() {
  lanes_.resize(1);
  laid_out_for_ = 0;
  Lane& lane = lanes_[0] = {{{}, &block_, nullptr, nullptr, 0, 0, nullptr, 0}, this, fiber_};
  running_lane = &lane;
  const bool one_by_one = is_debugged();
  while (next_block_ != end_block_ && !faulted()) {
    enter_block(next_block_++);
    const auto& [width, height, depth] = block_.size;
    const uint32_t count = one_by_one ? 1 : width;
    for (uint32_t z = 0; z < depth; ++z) {
      for (uint32_t y = 0; y < height; ++y) {
        for (uint32_t x = 0; x < width; x += count) {
          lane.place = {{x, y, z}, (z * height + y) * width + x};
          kernel_->run(&lane, count);
        }
      }
    }
  }
  return Status::kFinished;
}

BlockRun::Status BlockRun::start_threads() {
  Status status = Status::kFinished;
  while (next_block_ != end_block_ && !faulted()) {
    enter_block(next_block_++);
    lay_out_lanes();
    live_threads_ = lanes_.size();
    grid_ticket_.reset();
    held_up_since_.reset();
    worked_ = true;
    was_idle_ = false;
    share_fiber();
    for (Wave& wave : waves_) wave.reset();
    if (can_run_together()) {
      run_together();
    } else {
      for (Wave& wave : waves_) {
        if (!faulted()) take_turn(kernel_->start, wave, lanes_of(wave), wave.members);
      }
    }
    status = schedule();
  }
  return status;
}

// One block of a grid leaves its lanes, and their frames, to the next of the same shape.
void BlockRun::lay_out_lanes() {
  if (has_full_size_ && laid_out_for_ == grid_->serial_number) return;
  laid_out_for_ = has_full_size_ ? grid_->serial_number : 0;
  const auto [width, height, depth] = block_.size;
  const uint32_t wave_size = block_.wave_size;
  const uint32_t most = kernel_->gang_size == 0 || is_debugged() ? 1 : kernel_->gang_size;
  lanes_.clear();
  waves_.resize((width * height * depth + wave_size - 1) / wave_size);
  uint32_t rank = 0;
  for (uint32_t z = 0; z < depth; ++z) {
    for (uint32_t y = 0; y < height; ++y) {
      for (uint32_t x = 0; x < width;) {
        add_lane({{x, y, z}, rank});
        const uint32_t threads = std::min({most, width - x, wave_size - (rank & (wave_size - 1))});
        x += threads;
        rank += threads;
      }
    }
  }
  if (kernel_->gang_size != 0) give_gangs_frames();
}

void BlockRun::add_lane(const abi::Place& place) {
  Wave& wave = waves_[place.rank >> __builtin_ctz(block_.wave_size)];
  if ((place.rank & (block_.wave_size - 1)) == 0) {
    wave.first = lanes_.size();
    wave.members = 0;
    clear_exchange(wave);
  }
  wave.members |= bit(lanes_.size() - wave.first);
  lanes_.push_back({{place, &block_, &wave.exchange, nullptr, 0, 0, nullptr, 0}, this, nullptr});
}

void BlockRun::give_gangs_frames() {
  uint32_t end = block_.size[0] * block_.size[1] * block_.size[2];
  for (size_t i = lanes_.size(); i-- > 0; end = lanes_[i].place.rank) {
    Lane& lane = lanes_[i];
    lane.frame = allocate_frame(i, kernel_->frame_bytes, alignof(abi::Gang));
    abi::Gang& gang = gang_of(lane);
    gang.members = gang.active = lowest_lanes(end - lane.place.rank);
  }
}

// Coroutines run on the block's fiber, which may be another one after a stall.
void BlockRun::share_fiber() {
  if (kernel_->start == nullptr || lanes_[0].fiber == fiber_) return;
  for (Lane& lane : lanes_) lane.fiber = fiber_;
}

// Does for threads on fibers what a kernel's own `start` and `resume` do for coroutines.
void BlockRun::switch_fibers(abi::Turn* turn) {
  turn->parted = 1;
  for_each_lane(turn->lanes, [&](uint32_t i) {
    Lane& lane = static_cast<Lane*>(turn->first_lane)[i];
    BlockRun& run = *lane.run;
    running_lane = &lane;
    lane.site = nullptr;
    if (run.faulted()) return;
    if (lane.fiber == nullptr) {
      lane.fiber = run.fibers_.take();
      lane.fiber->assign(
          [](void* self) {
            auto* own = static_cast<Lane*>(self);
            own->run->kernel_->run(own, 1);
          },
          &lane);
    }
    lane.fiber->resume();
    if (lane.fiber->finished()) run.fibers_.give_back(std::exchange(lane.fiber, nullptr));
  });
}

void BlockRun::take_turn(void (*run)(abi::Turn*), Wave& wave, Lane* lanes, uint64_t group) {
  if (group == 0) return;
  abi::Turn turn{lanes, sizeof(Lane), group, &running_lane, 0, 0};
  (run != nullptr ? run : switch_fibers)(&turn);
  if (turn.parted == 0) return book(wave, {lanes[first_lane(group)].site, group, turn.sum});
  book_each(wave, lanes, group);
}

// One turn can hold all the gangs of a block, unless its rows are very short.
bool BlockRun::can_run_together() const {
  return kernel_->gang_size != 0 && lanes_.size() <= 64 && live_threads_ == lanes_.size() &&
         block_.checks == nullptr;
}

// Does what a turn of each wave would, and goes on through each barrier that all come straight to.
void BlockRun::run_together() {
  abi::Turn turn{lanes_.data(), sizeof(Lane), lowest_lanes(lanes_.size()), &running_lane, 0, 0};
  for (;;) {
    kernel_->resume(&turn);
    const abi::Site* site = lanes_[0].site;
    if (turn.parted == 0 && site == nullptr) live_threads_ = 0;
    if (turn.parted != 0 || site == nullptr || site->wait != Wait::kBlock) break;
    for (Wave& wave : waves_) wave.exchange.sum = turn.sum;
  }
  if (live_threads_ == 0) return;
  for (Wave& wave : waves_) book_each(wave, lanes_of(wave), wave.members);
}

// Neighbouring lanes mostly stop at the same site, so they are booked together.
void BlockRun::book_each(Wave& wave, const Lane* lanes, uint64_t group) {
  while (group != 0) {
    const abi::Site* site = lanes[first_lane(group)].site;
    uint64_t rest = group, sum = 0;
    for (; rest != 0 && lanes[first_lane(rest)].site == site; rest &= rest - 1) {
      sum += lanes[first_lane(rest)].operand;
    }
    book(wave, {site, group & ~rest, sum});
    group = rest;
  }
}

void BlockRun::resume(Wave& wave, Lane* lanes, uint64_t group) {
  worked_ = true;
  take_turn(kernel_->resume, wave, lanes, group);
}

[[gnu::always_inline]] inline void BlockRun::book(Wave& wave, Arrival arrival) {
  if (arrival.site == nullptr) {
    live_threads_ -= __builtin_popcountll(arrival.lanes);
  } else if (is_barrier(arrival.site->wait)) {
    wave.at_barrier.add(arrival);
  } else {
    wave.waiting.add(arrival);
  }
  worked_ |= arrival.site == nullptr || arrival.site->wait != Wait::kIdle;
}

// All the threads of a kernel ask for the same size, and the first thread asks first.
void* BlockRun::allocate_frame(uint32_t lane, size_t size, size_t alignment) {
  size = (size + alignment - 1) & -alignment;
  if (const size_t needed = size * lanes_.size() + alignment; frame_bytes_ < needed) {
    frames_.reset(new char[frame_bytes_ = needed]);
  }
  const uintptr_t first = (reinterpret_cast<uintptr_t>(frames_.get()) + alignment - 1) & -alignment;
  return reinterpret_cast<void*>(first + lane * size);
}

bool BlockRun::frames_hold(const void* address) const {
  return lies_in(address, frames_.get(), frame_bytes_);
}

void BlockRun::trap(Lane& lane) {
  if (grid_->fail(Fault::kTrap)) report("abort in " + describe_thread(lane));
  lane.fiber->suspend();  // for good
}

BlockRun::Status BlockRun::schedule() {
  polls_ = 0;
  share_fiber();
  while (live_threads_ != 0 && !faulted()) {
    bool stepped = false;
    for (Wave& wave : waves_) {
      for (uint32_t steps = 0; wave.waiting.lanes != 0 && steps < kStepsPerTurn; ++steps) {
        stepped = true;
        // The next wave's threads read on where these have stopped.
        if (step(wave, lanes_of(wave)) == Wait::kStride && kernel_->gang_size != 0) break;
      }
    }
    if (!stepped && !pass_barrier()) return stall();
    if (polls_ >= kPollsPerStall * waves_.size() || (was_idle_ && !worked_ && polls_ != 0)) {
      diagnose_spinning();
      return stall();
    }
    if (polls_ != 0 && block_.checks != nullptr && live_threads_ != 0 &&
        check::is_block_in_the_way(*block_.checks)) {
      return Status::kStalled;
    }
  }
  if (launch().cooperative) grid_->barrier.note_finished_block();
  return Status::kFinished;
}

BlockRun::Status BlockRun::stall() {
  was_idle_ = !std::exchange(worked_, false);
  return was_idle_ ? Status::kIdle : Status::kStalled;
}

// Resumes the lanes that wait earliest in the code, and returns what they waited for.
Wait BlockRun::step(Wave& wave, Lane* lanes) {
  const uint64_t waiting = wave.waiting.lanes;
  const abi::Site* lowest = lanes[first_lane(waiting)].site;
  uint64_t group = waiting;
  if (wave.waiting.site == nullptr) {
    group = 0;
    for_each_lane(waiting, [&](uint32_t i) {
      if (lanes[i].site->order < lowest->order) {
        lowest = lanes[i].site;
        group = 0;
      }
      if (lanes[i].site == lowest) group |= bit(i);
    });
  }

  if (is_poll(lowest->wait)) ++polls_;
  if (group == waiting) {
    wave.polls_ahead = 0;
  } else if (is_poll(lowest->wait) && ++wave.polls_ahead == kPollsBeforeOthersRun) {
    wave.polls_ahead = 0;
    for_each_lane(waiting, [&](uint32_t i) {
      if (!gathers_lanes(lanes[i].site->wait)) group |= bit(i);
    });
  }

  wave.waiting.lanes &= ~group;
  if (const uint32_t gang_size = kernel_->gang_size; gang_size != 0) {
    if (lowest->wait == Wait::kCrossLane) fill_exchange_from_gangs(wave, lanes, group, gang_size);
    resume(wave, lanes, group);
    return lowest->wait;
  }
  if (lowest->wait == Wait::kCrossLane) fill_exchange(wave, lanes, group);
  if (block_.checks != nullptr) tell_checkers(wave, lanes, group, lowest->wait);
  if (lowest->wait != Wait::kIdle) {
    resume(wave, lanes, group);
    return lowest->wait;
  }
  for_each_lane(group, [&](uint32_t i) {
    const abi::Site* before = lanes[i].site;
    take_turn(kernel_->resume, wave, lanes, bit(i));
    worked_ |= lanes[i].site != before;
  });
  return Wait::kIdle;
}

// Of the lanes that are about to go on.
void BlockRun::tell_checkers(Wave& wave, const Lane* lanes, uint64_t group, Wait wait) {
  const auto describe = [&](uint64_t mask) -> check::Lanes {
    return {static_cast<uint32_t>(&wave - waves_.data()), mask,
            mask == (group | wave.waiting.lanes | wave.at_barrier.lanes)};
  };
  if (wait == Wait::kCrossLane) {
    fill_states(wave, lanes, group);
    return check::lanes_met(*block_.checks, describe(group));
  }
  if (wait != Wait::kFence && !is_poll(wait)) return;
  // Lanes at any other waits may go on with those that poll.
  std::array<uint64_t, 3> by_scope{};
  for_each_lane(group, [&](uint32_t i) {
    if (lanes[i].site->wait == Wait::kFence) by_scope[lanes[i].operand] |= bit(i);
  });
  for (uint64_t scope = 0; scope < by_scope.size(); ++scope) {
    if (by_scope[scope] == 0) continue;
    check::lanes_fenced(*block_.checks, describe(by_scope[scope]), static_cast<abi::Scope>(scope));
  }
}

}  // namespace hit::exec
