#include "exec/gang.h"

#include "exec/block_run.h"
#include "exec/debugger.h"

namespace hit::exec {
namespace {

constexpr uint64_t kSmallestPageBytes = 4096;

uint64_t address_of(const abi::Gang& gang, uint32_t member) {
  const uint64_t distance = gang.spaced >> abi::Gang::kDistanceShift;
  if (distance == 0) return gang.scattered[member];
  return gang.spaced - (distance << abi::Gang::kDistanceShift) + member * distance;
}

// x86-64 gives no address for a fault through any other pointer.
bool is_canonical(uint64_t address) { return (address + (uint64_t{1} << 47)) >> 48 == 0; }

}  // namespace

const abi::KernelRecord& form_for(const Launch& launch) {
  const abi::KernelRecord& record = *launch.kernel->record;
  if (record.by_whole_waves == nullptr || is_debugged()) return record;
  const bool is_one_row = launch.block.count() == launch.block.x;
  const uint32_t wave_size = launch.kernel->gpu->wave_size;
  const bool rows_end_with_waves =
      launch.block.x % wave_size == 0 && launch.last_block_size().x % wave_size == 0;
  return is_one_row || rows_end_with_waves ? *record.by_whole_waves : record;
}

abi::Place place_of(const Lane& lane) {
  abi::Place place = lane.place;
  if (lane.run->launch().kernel->record->gang_size == 0) return place;
  const uint32_t member = first_lane(gang_of(lane).active);
  place.index[0] += member;
  place.rank += member;
  return place;
}

// An access that all threads share, or that they make one by one, leaves no note of its addresses.
// Then every active thread is at fault, so it does no harm to go by the access before.
void single_out_faulting_thread(abi::Gang& gang, const void* address) {
  const auto fault = reinterpret_cast<uintptr_t>(address);
  const uint64_t page = fault & -kSmallestPageBytes;
  uint64_t starts_in_page = 0, reaches_page = 0, is_wild = 0;
  uint64_t least_gap = kSmallestPageBytes;
  for_each_lane(gang.active, [&](uint32_t i) {
    const uint64_t own = address_of(gang, i);
    if (own - page < kSmallestPageBytes) starts_in_page |= bit(i);
    if (address == nullptr && !is_canonical(own)) is_wild |= bit(i);
    if (page - own < least_gap) {
      least_gap = page - own;
      reaches_page = bit(i);
    }
  });
  for (const uint64_t suspects : {reaches_page, starts_in_page, is_wild}) {
    if (suspects != 0) gang.active = suspects;
  }
}

}  // namespace hit::exec
