// The part of BlockRun that lets threads through barriers, and reports those that they never pass.
#include <utility>

#include "exec/block_run.h"
#include "exec/report.h"

namespace hit::exec {

using abi::Wait;

constexpr std::chrono::seconds kSuspiciousSpin{5};

// Every live thread is at a barrier. As on a GPU, threads that have returned aren't waited for,
// and different waves may meet at different calls of __syncthreads().
bool BlockRun::pass_barrier() {
  if (faulted()) return true;
  const Lane* leader = nullptr;
  uint64_t sum = 0;
  for (const Wave& wave : waves_) {
    if (wave.at_barrier.lanes == 0) continue;
    const Lane* lanes = lanes_of(wave);
    const Lane& first = lanes[first_lane(wave.at_barrier.lanes)];
    if (leader == nullptr) leader = &first;
    const Lane* stray = first.site->wait == leader->site->wait ? nullptr : leader;
    if (wave.at_barrier.site == nullptr) {
      for_each_lane(wave.at_barrier.lanes, [&](uint32_t i) {
        if (stray == nullptr && lanes[i].site != first.site) stray = &lanes[i];
      });
    }
    if (stray != nullptr) {
      report_deadlock(describe_wait(first) + ", but " + describe_wait(*stray));
      return true;
    }
    sum += wave.at_barrier.sum;
  }
  if (leader->site->wait != Wait::kBlock && !pass_grid_barrier(*leader)) return faulted();

  if (block_.checks != nullptr) check::barrier_passed(*block_.checks);
  held_up_since_.reset();
  const bool together = can_run_together();
  for (Wave& wave : waves_) {
    wave.exchange.sum = sum;
    const uint64_t group = std::exchange(wave.at_barrier, {}).lanes;
    if (!together) resume(wave, lanes_of(wave), group);
  }
  if (together) run_together();
  return true;
}

bool BlockRun::pass_grid_barrier(const Lane& lane) {
  const bool all_grids = lane.site->wait == Wait::kMultiGrid;
  if (all_grids ? launch().multi_grid == nullptr : !launch().cooperative) {
    report_deadlock(describe_wait(lane) + ", which needs a " + (all_grids ? "multi-device " : "") +
                    "cooperative launch");
    return false;
  }
  if (!grid_ticket_) {
    if (block_.checks != nullptr) check::grid_barrier_reached(*block_.checks, all_grids);
    grid_ticket_ = grid_->barrier.arrive(all_grids);
  }
  if (grid_->barrier.is_open(*grid_ticket_)) {
    if (block_.checks != nullptr) check::grid_barrier_passed(*block_.checks, all_grids);
    grid_ticket_.reset();
    return true;
  }
  if (grid_->barrier.is_abandoned(*grid_ticket_, all_grids)) {
    report_deadlock(describe_wait(lane) + ", but another block has ended without reaching it");
  }
  return false;
}

// If the threads that aren't at a barrier only watch shared memory, nobody is left to change it.
// Any other spinning may yet end, so a barrier that it holds up for long earns only a warning.
void BlockRun::diagnose_spinning() {
  const Lane* spinning = nullptr;
  const Lane* held_up = nullptr;
  bool is_hopeless = !worked_;
  for (const Wave& wave : waves_) {
    const Lane* lanes = lanes_of(wave);
    if (wave.at_barrier.lanes != 0 && held_up == nullptr) {
      held_up = &lanes[first_lane(wave.at_barrier.lanes)];
    }
    for_each_lane(wave.waiting.lanes, [&](uint32_t i) {
      const Lane& lane = lanes[i];
      if (spinning == nullptr || lane.site->order < spinning->site->order) spinning = &lane;
      if (lane.site->wait != Wait::kIdle) return;
      is_hopeless &= lane.operand - reinterpret_cast<uintptr_t>(block_.shared) < kSharedReservation;
    });
  }
  if (spinning == nullptr) return;
  const auto situation = [&] {
    return (held_up != nullptr ? describe_wait(*held_up) + ", but " : "") +
           describe_wait(*spinning);
  };
  if (is_hopeless)
    return report_deadlock(situation() + " on shared memory that no thread is left to change");
  if (held_up == nullptr) return;
  const auto now = std::chrono::steady_clock::now();
  if (!held_up_since_) held_up_since_ = now;
  if (now - *held_up_since_ > kSuspiciousSpin && !grid_->warned_of_spinning.exchange(true)) {
    report("possible deadlock in " + describe_block(*this) + ": " + situation());
  }
}

void BlockRun::report_deadlock(const std::string& why) {
  if (grid_->fail(Fault::kDeadlock)) report("deadlock in " + describe_block(*this) + ": " + why);
}

}  // namespace hit::exec
