#include "exec/host_services.h"

#include <sched.h>

#include <chrono>

#include "exec/block_run.h"
#include "exec/bounds_check.h"
#include "exec/device_heap.h"
#include "exec/device_printf.h"

namespace hit::exec {
namespace {

abi::Thread* current_thread() { return current_lane(); }

void suspend(abi::Thread* thread) { static_cast<Lane*>(thread)->fiber->suspend(); }

void* allocate_frame(abi::Thread* thread, uint64_t size, uint64_t alignment) {
  Lane& lane = *static_cast<Lane*>(thread);
  return lane.run->allocate_frame(lane.place.rank, size, alignment);
}

void trap() { current_lane()->run->trap(*current_lane()); }

uint64_t nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

uint32_t compute_unit() { return static_cast<uint32_t>(sched_getcpu()) % worker_count(); }

uint32_t is_private(const void* address) {
  const Lane& lane = *current_lane();
  return lane.fiber->holds(address) || lane.run->frames_hold(address);
}

void check_race(const abi::Access* access, const char* address, uint64_t size) {
  const Lane& lane = *current_lane();
  if (!lane.fiber->holds(address)) lane.run->races().check(lane, *access, address, size);
}

void note_fence() { current_lane()->run->races().note_fence(*current_lane()); }

}  // namespace

const abi::Host& host_services() {
  static constexpr abi::Host kServices = {
      current_thread, suspend,       allocate_frame,    trap,          nanoseconds,
      compute_unit,   begin_message, append_to_message, heap_allocate, heap_release,
      is_private,     check_bounds,  check_race,        note_fence};
  return kServices;
}

}  // namespace hit::exec
