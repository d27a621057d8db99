#include "exec/device_heap.h"

#include <malloc.h>

#include <atomic>
#include <cstdlib>

#include "exec/block_run.h"
#include "exec/memory_map.h"
#include "exec/report.h"

namespace hit::exec {
namespace {

constexpr size_t kHeapRedZoneBytes = 64;

std::atomic<size_t> bytes_in_use{0};

}  // namespace

void* heap_allocate(uint64_t size) {
  if (size == 0 || size > kDeviceHeapBytes) return nullptr;
  void* address = std::malloc(size + (checking_memory() ? kHeapRedZoneBytes : 0));
  if (address == nullptr) return nullptr;
  const size_t cost = malloc_usable_size(address);
  if (bytes_in_use.fetch_add(cost) + cost > kDeviceHeapBytes) {
    bytes_in_use -= cost;
    std::free(address);
    return nullptr;
  }
  note_allocated(address, size);
  return address;
}

void heap_release(void* address) {
  if (address == nullptr) return;
  const Lane& lane = *current_lane();
  lane.run->races().note_fence(lane);  // the next owner doesn't race with this one
  const std::optional<Allocation> allocation = allocation_near(address);
  if (!allocation || allocation->start != address || allocation->freed) {
    const std::string what =
        "free of " + describe_address(address) + ", which is not a live allocation";
    if (checking_memory()) report_finding(what, lane);
    report(what);
    return lane.run->trap(*current_lane());
  }
  bytes_in_use -= malloc_usable_size(address);
  note_freed(address);
  // The sanitizer keeps the memory, so that a later use of it is seen for what it is.
  if (!checking_memory()) std::free(address);
}

}  // namespace hit::exec
