#include "exec/host_services.h"

#include <sched.h>

#include <chrono>

#include "exec/block_run.h"
#include "exec/device_heap.h"
#include "exec/device_printf.h"

namespace hit::exec {
namespace {

abi::Thread* current_thread() { return current_lane(); }

void suspend(abi::Thread* thread, const abi::Site* site, uint64_t operand) {
  thread->site = site;
  thread->operand = operand;
  static_cast<Lane*>(thread)->fiber->suspend();
}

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

}  // namespace

const abi::Host& host_services() {
  static const abi::Host services = {current_thread, suspend,           allocate_frame,
                                     trap,           nanoseconds,       compute_unit,
                                     begin_message,  append_to_message, heap_allocate,
                                     heap_release,   is_private,        check::checkers()};
  return services;
}

}  // namespace hit::exec
