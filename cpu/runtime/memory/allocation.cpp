#include "runtime/memory/allocation.h"

#include <sys/mman.h>

#include <map>

#include "exec/memory_map.h"
#include "runtime/devices/device.h"
#include "runtime/streams/stream.h"

namespace hit::runtime {
namespace {

using Kind = Allocation::Kind;

constexpr size_t kHugePageBytes = size_t{2} << 20;

auto& allocations = *new std::map<uintptr_t, AllocationPtr>;  // by start
uint64_t last_allocation_id = 0;
size_t device_bytes_used[kMaxDevices];
size_t pinned_bytes_used = 0;

// Null for memory that isn't ours to count.
size_t* usage_counter(Kind kind, int device) {
  if (kind == Kind::kPinned) return &pinned_bytes_used;
  return kind < Kind::kPinned ? &device_bytes_used[device] : nullptr;
}

void remove_from_map(const Allocation& allocation) {
  if (size_t* used = usage_counter(allocation.kind, allocation.device)) {
    *used -= round_up(allocation.size, kPageBytes);
  }
  allocations.erase(reinterpret_cast<uintptr_t>(allocation.start));
}

std::shared_ptr<void> map_pages(size_t bytes) {
  constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  const bool checking = exec::checking_memory();
  if (checking) bytes += exec::kRedZoneBytes;
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, kAnonymous, -1, 0);
  require(pages != MAP_FAILED, hipErrorOutOfMemory);
  if (bytes >= kHugePageBytes) madvise(pages, bytes, MADV_HUGEPAGE);
  return {pages, [=](void* start) {
            if (checking) {  // keep the addresses taken, so that a later use is recognised
              (void)mmap(start, bytes, PROT_NONE, kAnonymous | MAP_FIXED, -1, 0);
            } else {
              munmap(start, bytes);
            }
          }};
}

}  // namespace

AllocationPtr allocate(Kind kind, int device, size_t size, unsigned flags) {
  const size_t bytes = round_up(size, kPageBytes);
  const size_t available =
      kind == Kind::kPinned ? host_memory_bytes() / 2 - pinned_bytes_used : free_bytes(device);
  require(bytes <= available, hipErrorOutOfMemory);
  const auto pages = map_pages(bytes);
  auto allocation = adopt(kind, device, pages.get(), size, pages);
  allocation->flags = flags;
  return allocation;
}

AllocationPtr adopt(Kind kind, int device, void* start, size_t size,
                    std::shared_ptr<const void> storage) {
  // Programs free registered memory without unregistering it, and its addresses come round again.
  while (const auto stale = find_allocation(start, size)) release(stale);

  auto allocation = std::make_shared<Allocation>();
  allocation->start = static_cast<char*>(start);
  allocation->size = size;
  allocation->kind = kind;
  allocation->device = device;
  allocation->id = ++last_allocation_id;
  allocation->storage = std::move(storage);
  allocations[reinterpret_cast<uintptr_t>(start)] = allocation;
  if (size_t* used = usage_counter(kind, device)) *used += round_up(size, kPageBytes);
  if (kind != Kind::kVariable) exec::note_allocated(start, size);
  return allocation;
}

void release(const AllocationPtr& allocation) {
  if (find_allocation(allocation->start) != allocation) return;
  if (allocation->kind != Kind::kVariable) exec::note_freed(allocation->start);
  remove_from_map(*allocation);
}

void release_in_order(const AllocationPtr& allocation, Stream& stream) {
  stream.enqueue([allocation] { exec::note_freed(allocation->start); });
  remove_from_map(*allocation);
}

void release_after_queued_work(const AllocationPtr& allocation) {
  std::vector<Point> ends = queued_work(allocation->device);
  if (ends.empty()) return release(allocation);
  const auto stream = std::make_shared<Stream>(allocation->device, Stream::Kind::kNonBlocking);
  stream->enqueue(nullptr, std::move(ends));
  release_in_order(allocation, *stream);
  stream->close();
}

void release_allocations_of(int device) {
  std::vector<AllocationPtr> doomed;
  for (const auto& [start, allocation] : allocations) {
    if (allocation->device == device) doomed.push_back(allocation);
  }
  for (const AllocationPtr& allocation : doomed) release(allocation);
}

void synchronize_and_release(const AllocationPtr& allocation) {
  if (allocation->is_host() || allocation->is_managed()) {
    synchronize_device(kNoDevice);
  } else {
    for (int device = 0; device < device_count(); ++device) {
      if (device == allocation->device || device == current_device().ordinal ||
          get_device(device).settings.enabled_peers[allocation->device]) {
        synchronize_device(device);
      }
    }
  }
  release(allocation);
}

AllocationPtr find_allocation(const void* address, size_t bytes) {
  const auto first = reinterpret_cast<uintptr_t>(address);
  const auto next = allocations.lower_bound(sum(first, bytes));
  if (next == allocations.begin()) return nullptr;
  const auto& [start, allocation] = *std::prev(next);
  return start + allocation->size > first ? allocation : nullptr;
}

AllocationPtr get_allocation(const void* address, size_t bytes) {
  auto allocation = find_allocation(address);
  require(allocation && allocation->holds(address, bytes));
  return allocation;
}

AllocationPtr get_freeable(const void* address) {
  auto allocation = get_allocation(address);
  const Kind kind = allocation->kind;
  require(kind == Kind::kDevice || kind == Kind::kManaged || kind == Kind::kPinned);
  return allocation;
}

size_t free_bytes(int device) {
  return get_device(device).memory_bytes - device_bytes_used[device];
}

}  // namespace hit::runtime
