// Passes to the checkers what kernels do.
#include <algorithm>
#include <utility>

#include "check/block.h"
#include "check/finding.h"
#include "check/host_events.h"
#include "check/lifetime.h"
#include "check/memory.h"
#include "check/names.h"
#include "exec/pages.h"
#include "exec/wording.h"

namespace hit::check {
namespace {

using abi::Access;
using abi::Checked;
using abi::Thread;

constexpr size_t kScratchBytes = size_t{1} << 30;

// The states of memory that has none: always set for a read, and never read after a write.
using States = std::array<uint8_t, abi::kMaxValueBytes>;
States ignored_states, all_set_states = [] {
  States states{};
  for (uint8_t& state : states) state = abi::kSetInMemory;
  return states;
}();

uint8_t* no_states(bool only_writes) {
  return (only_writes ? ignored_states : all_set_states).data();
}

uint8_t* no_states(const Access& access, size_t size) {
  if (size > abi::kMaxValueBytes) return nullptr;
  return no_states((access.flags & (Access::kWrite | Access::kAtomic)) == Access::kWrite);
}

Attempt attempt_of(const Thread& thread, Access& access, const char* address, size_t size) {
  return {party_of(thread, trace_of(access)), access.flags, address, size};
}

// Under `memory`, a bad access has been reported and goes nowhere. Otherwise it takes its chance.
Checked divert(const Block& block, const Access& access, char* address, size_t size) {
  static char* const scratch = exec::reserve_pages(kScratchBytes);
  if ((block.checks & abi::kMemory) == 0) return {address, no_states(access, size)};
  if (size > kScratchBytes) exit_if_anything_was_found();
  return {scratch, no_states(access, size)};
}

Region*& remembered_region(Block& block, const Access& access) {
  const size_t number = reinterpret_cast<uintptr_t>(&access) / sizeof(Access);
  return block.region_by_access[number % block.region_by_access.size()];
}

bool is_live(const Region* region, const char* address, size_t size) {
  return region != nullptr && region->holds(address, size) &&
         !region->is_freed.load(std::memory_order_relaxed);
}

// An access to dynamic shared memory that strays into the static variables before it doesn't count.
bool is_in_shared_memory(const Block& block, const Access& access, const char* address,
                         size_t size) {
  return block.shared.holds(address, size) &&
         ((access.flags & Access::kDynamicShared) == 0 || address >= block.shape->dynamic_shared);
}

Region* recent_region(Block& block, const char* address, size_t size) {
  for (Region* region : block.recent_regions) {
    if (is_live(region, address, size)) return region;
  }
  return nullptr;
}

Checked access_region(const Thread& thread, Block& block, Access& access, Region& region,
                      char* address, size_t size) {
  const uint32_t rank = thread.place.rank;
  trace_of(access);  // Having its number, the access may be taken plainly from now on.
  if ((reinterpret_cast<uintptr_t>(address) & (access.alignment - 1)) != 0 &&
      (block.checks & abi::kMemory) != 0) {
    report_misaligned(attempt_of(thread, access, address, size), access.alignment, region);
  }
  if ((block.checks & abi::kRace) != 0 && (access.flags & Access::kMayGoUnused) == 0) {
    block.race.before_access(rank, access, region, address, size);
  }
  if (region.states == nullptr) return {address, no_states(access, size)};
  uint8_t* states = region.states + region.offset_of(address);
  if ((states[0] & states[size - 1]) == 0 &&
      (access.flags & (Access::kWrite | Access::kAtomic)) != Access::kWrite) {
    block.unset_reads.note(rank, access, region, address);
  }
  return {address, states};
}

// The grid's first use of a region, or an access that is in none.
Checked access_elsewhere(const Thread& thread, Block& block, Access& access, char* address,
                         size_t size) {
  const Grid& grid = *block.grid;
  if (size == 0 || exec::lies_in(address, block.shape->arguments, grid.argument_bytes) ||
      grid.is_private(address)) {
    return {address, no_states(access, size)};
  }
  const bool checks_memory = (block.checks & abi::kMemory) != 0;
  if ((access.flags & Access::kDynamicShared) != 0 ||
      exec::lies_in(address, block.shared.start, grid.shared_reservation)) {
    const char* dynamic = block.shape->dynamic_shared;
    if (checks_memory) {
      report_outside(attempt_of(thread, access, address, size), address - dynamic,
                     "dynamic shared memory", block.shared.start + block.shared.size - dynamic);
    }
    return divert(block, access, address, size);
  }

  Region* region = recent_region(block, address, size);
  if (region == nullptr) {
    const Attempt attempt = attempt_of(thread, access, address, size);
    const bool follows_lifetime = (block.checks & (abi::kMemory | abi::kRace)) != 0;
    region = region_holding(address);
    if (!is_live(region, address, size) ||
        (follows_lifetime && !note_use(attempt.party, *region, address))) {
      const bool is_race = follows_lifetime && region != nullptr && region->is_freed &&
                           races_with_free(attempt.party, *region, address);
      if (checks_memory && !is_race) report_stray(attempt);
      return divert(block, access, address, size);
    }
    if (checks_memory) check_peer_access(attempt, *region);
    block.recent_regions[block.regions_seen++ % block.recent_regions.size()] = region;
  }
  remembered_region(block, access) = region;
  return access_region(thread, block, access, *region, address, size);
}

[[gnu::noinline]] Checked access_anywhere(Thread* thread, Access* access, char* address,
                                          uint64_t size) {
  Block& block = block_of(*thread);
  Region* region = is_in_shared_memory(block, *access, address, size)
                       ? &block.shared
                       : remembered_region(block, *access);
  return size != 0 && is_live(region, address, size)
             ? access_region(*thread, block, *access, *region, address, size)
             : access_elsewhere(*thread, block, *access, address, size);
}

// Aligned to a size that is a power of two, and seen before.
bool is_usual(const Access& access, const char* address, size_t offset, size_t size) {
  return ((reinterpret_cast<uintptr_t>(address) | offset | size) & (size - 1)) == 0 &&
         size - access.alignment <= abi::kMaxValueBytes - access.alignment && access.trace_id != 0;
}

// Does what access_region would, as long as that comes to nothing but recording the access.
template <bool kShared, bool kWrites>
[[gnu::noinline]] Checked access_plainly(Thread* thread, Access* access, char* address,
                                         uint64_t size, Block& block, Region& region) {
  const size_t offset = region.offset_of(address);
  uint8_t* states = region.states != nullptr ? region.states + offset : no_states(kWrites);
  const bool is_done =
      is_usual(*access, address, offset, size) &&
      (kWrites || (states[0] & states[size - 1]) != 0) &&
      ((block.checks & abi::kRace) == 0 || (access->flags & Access::kMayGoUnused) != 0 ||
       block.race.try_plain_access<kShared, kWrites>(thread->place.rank, access->trace_id,
                                                     region.shadow, offset, size));
  if (is_done) return {address, states};
  return access_anywhere(thread, access, address, size);
}

// The same for the commonest access of all.
[[gnu::noinline]] Checked read_shared(Thread* thread, Access* access, char* address, uint64_t size,
                                      Block& block) {
  const size_t offset = block.shared.offset_of(address);
  uint8_t* states =
      block.shared.states != nullptr ? block.shared.states + offset : no_states(false);
  if (is_usual(*access, address, offset, size) && (states[0] & states[size - 1]) != 0 &&
      ((access->flags & Access::kMayGoUnused) != 0 ||
       block.race.try_listing_read(thread->place.rank, access->trace_id, offset, size))) {
    return {address, states};
  }
  return access_plainly<true, false>(thread, access, address, size, block, block.shared);
}

Checked before_access(Thread* thread, Access* access, char* address, uint64_t size) {
  Block& block = block_of(*thread);
  const uint32_t flags = access->flags;
  if ((flags & Access::kKindFlags) > Access::kWrite)
    return access_anywhere(thread, access, address, size);
  const bool writes = (flags & Access::kWrite) != 0;
  if (is_in_shared_memory(block, *access, address, size)) {
    if (!writes) return read_shared(thread, access, address, size, block);
    return access_plainly<true, true>(thread, access, address, size, block, block.shared);
  }
  Region* region = remembered_region(block, *access);
  if (!is_live(region, address, size)) return access_anywhere(thread, access, address, size);
  if (writes) return access_plainly<false, true>(thread, access, address, size, block, *region);
  return access_plainly<false, false>(thread, access, address, size, block, *region);
}

void after_access(Thread* thread, Access* access, char* address, uint64_t size) {
  Block& block = block_of(*thread);
  if ((block.checks & abi::kRace) == 0 || size == 0) return;
  Region* region =
      block.shared.holds(address, size) ? &block.shared : remembered_region(block, *access);
  if (!is_live(region, address, size)) return;
  block.race.after_access(thread->place.rank, *access, *region, address, size);
}

void outside_variable(Thread* thread, Access* access, const char* shared, int64_t offset,
                      uint64_t size, uint64_t variable_size) {
  const Block& block = block_of(*thread);
  if ((block.checks & abi::kMemory) == 0) return;
  report_outside(attempt_of(*thread, *access, nullptr, size), offset,
                 block.shared.holds(shared, 1) ? "a shared variable" : "a variable", variable_size);
}

void bad_value(Thread* thread, Access* access, uint64_t states, abi::Use use,
               const char* destination) {
  const Block& block = block_of(*thread);
  if (destination != nullptr && block.grid->is_private(destination)) return;
  const Party user = party_of(*thread, trace_of(*access));
  if ((states & abi::in_each_byte(abi::kInactiveLane)) != 0) {
    if ((block.checks & abi::kSync) != 0) report_inactive_lane(user, use);
  } else if ((block.checks & abi::kInit) != 0) {
    block.unset_reads.report_use(user, use);
  }
}

// Only variables of a thread or a block may hold more than copies of unset memory.
void copy_kernels_states(Thread* thread, Access* access, uint8_t* to, const uint8_t* from,
                         uint64_t size, const char* destination) {
  uint8_t states = 0;
  for (size_t i = 0; from != nullptr && destination != nullptr && i < size; ++i) states |= from[i];
  if ((states &= ~abi::kUnset) != 0)
    bad_value(thread, access, states, abi::Use::kStore, destination);
  copy_states(to, states == 0 ? from : nullptr, size);
}

void at_barrier(Thread* thread, Access* barrier) {
  Block& block = block_of(*thread);
  if ((block.checks & abi::kSync) != 0) block.barriers.reach(*thread, *barrier);
}

void beyond_barrier(Thread* thread, Access* barrier, Access* here) {
  Block& block = block_of(*thread);
  if ((block.checks & abi::kSync) != 0) block.barriers.go_beyond(*thread, *barrier, *here);
}

void lane_mask(Thread* thread, Access* access, const abi::Exchange* masks) {
  if ((block_of(*thread).checks & abi::kSync) != 0) check_lane_mask(*thread, *access, *masks);
}

bool checks_races(const Block& block) { return (block.checks & abi::kRace) != 0; }

}  // namespace

abi::Checkers checkers() {
  return {before_access, after_access, outside_variable, copy_kernels_states,
          bad_value,     at_barrier,   beyond_barrier,   lane_mask};
}

bool grid_started(Grid& grid) {
  if (const abi::Checks missing = enabled() & abi::kKernelChecks & ~grid.compiled_with) {
    refuse_to_run("kernel " + exec::demangle(grid.kernel) + " has no " + list_of(missing) +
                  " checks: compile its file with --hit-sanitize=" + list_of(enabled()));
  }
  grid.task = current_task();
  if (grid.task == nullptr) return false;
  grid.task->kernel = intern(grid.kernel);
  grid.task->call = grid.call;
  grid.task->shape = grid.shape;
  // A lock orders its owners as they come, so the order of blocks could decide what is found.
  return (enabled() & abi::kRace) != 0;
}

void grid_ended(const Grid& grid) {
  if ((enabled() & abi::kRace) != 0) race::grid_ended(grid);
}

std::shared_ptr<Block> make_block() { return std::make_shared<Block>(); }

void block_resumed(Block& block, const Grid& grid) {
  block.checks = enabled();
  block.grid = &grid;
  is_in_kernel = true;
  if (checks_races(block)) block.race.resume(grid);
  const uint64_t serial = grid.task != nullptr ? grid.task->serial : 0;
  if (std::exchange(block.grid_serial, serial) == serial) return;
  block.region_by_access = {};
  block.recent_regions = {};
  delete std::exchange(block.shared.shadow, nullptr);
}

void block_paused(Block& block, bool stalled) {
  if (checks_races(block)) block.race.pause(stalled);
  is_in_kernel = false;
}

bool is_block_in_the_way(const Block& block) {
  return checks_races(block) && race::is_turn_awaited();
}

void block_started(Block& block, const abi::Block& shape) {
  block.shape = &shape;
  block.number =
      (uint64_t{shape.index[2]} * shape.grid_size[1] + shape.index[1]) * shape.grid_size[0] +
      shape.index[0];
  block.shared.start = shape.shared;
  block.shared.size = block.grid->shared_bytes;
  if (checks_races(block)) block.race.start(block.number, shape, block.shared);
  if ((block.checks & abi::kInit) != 0) block.unset_reads.start_block(block.shared);
  block.barriers.reset();
}

void lanes_met(Block& block, Lanes lanes) {
  if (checks_races(block)) block.race.order.meet(lanes);
}

void lanes_fenced(Block& block, Lanes lanes, abi::Scope scope) {
  if (checks_races(block)) block.race.order.fence(lanes, scope);
}

void barrier_passed(Block& block) {
  if (checks_races(block)) block.race.pass_barrier();
  block.barriers.pass(block);
}

void grid_barrier_reached(Block& block, bool all_grids) {
  if (checks_races(block)) block.race.reach_grid_barrier(all_grids);
}

void grid_barrier_passed(Block& block, bool all_grids) {
  if (checks_races(block)) block.race.pass_grid_barrier(all_grids);
}

void heap_allocated(const Thread& thread, const void* start, size_t size) {
  if (enabled() == 0) return;
  const Task& task = *block_of(thread).grid->task;
  note_allocation(Memory::kHeap, start, size, task.queue.device, task.call);
}

void heap_freed(const Thread& thread, const void* start) {
  if (enabled() == 0) return;
  note_release(*region_holding(start), party_of(thread, block_of(thread).grid->call));
}

bool heap_misused(const Thread& thread, const std::string& what) {
  if ((enabled() & abi::kMemory) == 0) return false;
  const Party party = party_of(thread, block_of(thread).grid->call);
  if (is_first("free", party.trace))
    Finding(abi::kMemory, party.trace, what).by("freed", party).report();
  return true;
}

}  // namespace hit::check
