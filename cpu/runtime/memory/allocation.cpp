#include "runtime/memory/allocation.h"

#include <sys/mman.h>

#include <map>

#include "check/events.h"
#include "exec/crash_handler.h"
#include "exec/pages.h"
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
  const bool checking = check::enabled() != 0;
  if (checking) bytes += check::kRedZoneBytes;
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, kAnonymous, -1, 0);
  require(pages != MAP_FAILED, hipErrorOutOfMemory);
  if (bytes >= kHugePageBytes) madvise(pages, bytes, MADV_HUGEPAGE);
  return {pages, [=](void* start) {
            checking ? exec::discard_pages(start, bytes) : void(munmap(start, bytes));
          }};
}

check::Memory memory_kind(const Allocation& allocation) {
  switch (allocation.kind) {
    case Kind::kDevice:
      return allocation.flags != 0 ? check::Memory::kFineGrained : check::Memory::kDevice;
    case Kind::kArray:
      return check::Memory::kArray;
    case Kind::kManaged:
      return check::Memory::kManaged;
    case Kind::kPinned:
      return check::Memory::kPinned;
    case Kind::kVirtual:
      return check::Memory::kVirtual;
    case Kind::kImported:
      return check::Memory::kImported;
    default:
      return check::Memory::kRegistered;
  }
}

bool is_told_to_checkers(Kind kind) { return kind != Kind::kVariable && kind != Kind::kGraph; }

// The program may go on to use the null pointer, and the report of that should say why it is one.
[[noreturn]] void refuse_allocation(Kind kind, size_t size, size_t available) {
  check::allocation_refused(
      std::string("earlier, ") + entered_function + " was refused " + std::to_string(size) +
      " bytes with " + std::to_string(available) + " free, and gave a null pointer. " +
      (kind == Kind::kPinned ? "At most half of the host's memory can be pinned"
                             : "HIT_CPU_MEMORY_MIB sets the device's memory"));
  exec::watch_for_host_crashes();
  fail(hipErrorOutOfMemory);
}

}  // namespace

Charge::Charge(int device, size_t size) : device_(device), bytes_(round_up(size, kPageBytes)) {
  if (bytes_ > free_bytes(device)) refuse_allocation(Kind::kDevice, size, free_bytes(device));
  device_bytes_used[device] += bytes_;
}

Charge::~Charge() { device_bytes_used[device_] -= bytes_; }

AllocationPtr allocate(Kind kind, int device, size_t size, unsigned flags) {
  const size_t bytes = round_up(size, kPageBytes);
  const size_t available =
      kind == Kind::kPinned ? host_memory_bytes() / 2 - pinned_bytes_used : free_bytes(device);
  if (bytes > available && kind != Kind::kGraph) refuse_allocation(kind, size, available);
  const auto pages = map_pages(bytes);
  return adopt(kind, device, pages.get(), size, pages, flags);
}

AllocationPtr adopt(Kind kind, int device, void* start, size_t size,
                    std::shared_ptr<const void> storage, unsigned flags) {
  // Programs free registered memory without unregistering it, and its addresses come round again.
  while (const auto stale = find_allocation(start, size)) release(stale);

  auto allocation = std::make_shared<Allocation>();
  allocation->start = static_cast<char*>(start);
  allocation->size = size;
  allocation->kind = kind;
  allocation->device = device;
  allocation->flags = flags;
  allocation->id = ++last_allocation_id;
  allocation->storage = std::move(storage);
  allocations[reinterpret_cast<uintptr_t>(start)] = allocation;
  if (size_t* used = usage_counter(kind, device)) *used += round_up(size, kPageBytes);
  if (is_told_to_checkers(kind)) check::allocated(memory_kind(*allocation), start, size, device);
  return allocation;
}

void release(const AllocationPtr& allocation) {
  if (find_allocation(allocation->start) != allocation) return;
  if (is_told_to_checkers(allocation->kind)) check::freed(allocation->start);
  remove_from_map(*allocation);
}

void release_in_order(const AllocationPtr& allocation, Stream& stream) {
  stream.enqueue(
      [allocation, call = check::caller()] { check::freed_in_order(call, allocation->start); });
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

std::vector<AllocationPtr> allocations_of(int device) {
  std::vector<AllocationPtr> found;
  for (const auto& [start, allocation] : allocations) {
    if (allocation->device == device) found.push_back(allocation);
  }
  return found;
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
  require(kind == Kind::kDevice || kind == Kind::kManaged || kind == Kind::kPinned ||
          kind == Kind::kGraph);
  return allocation;
}

bool is_mapped(const void* address, size_t bytes) {
  const size_t lead = reinterpret_cast<uintptr_t>(address) % kPageBytes;
  char* page = static_cast<char*>(const_cast<void*>(address)) - lead;
  return msync(page, sum(lead, bytes), MS_ASYNC) == 0;
}

size_t free_bytes(int device) {
  return get_device(device).memory_bytes - device_bytes_used[device];
}

}  // namespace hit::runtime
