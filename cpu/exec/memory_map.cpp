#include "exec/memory_map.h"

#include <pthread.h>

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "exec/sanitizer.h"

namespace hit::exec {
namespace {

using Allocations = std::map<const char*, Allocation>;

std::mutex mutex;
// Changes when memory is freed, which outdates what each thread remembers.
std::atomic<uint64_t> generation{1};

// Never destroyed: kernels may still be running when the program exits.
Allocations& allocations() {
  static auto* const all = new Allocations;
  return *all;
}

// Registered before any other library code can, so that this innermost lock is taken last.
[[gnu::constructor(101)]] void hold_lock_across_fork() {
  pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
}

bool holds(const Allocation& allocation, const void* address, size_t size) {
  const size_t offset =
      reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(allocation.start);
  return offset < allocation.size && size <= allocation.size - offset;
}

}  // namespace

bool checking_memory() {
  static const bool checking = sanitizer() == "memory";
  return checking;
}

void note_allocated(const void* address, size_t size) {
  const auto* start = static_cast<const char*>(address);
  const std::lock_guard lock(mutex);
  Allocations& all = allocations();
  for (auto inner = all.lower_bound(start); inner != all.end() && inner->first < start + size;) {
    inner = inner->second.freed ? all.erase(inner) : std::next(inner);
  }
  all[start] = {start, size, false};
}

void note_freed(const void* start) {
  const bool remember = checking_memory();
  const std::lock_guard lock(mutex);
  const auto found = allocations().find(static_cast<const char*>(start));
  if (found == allocations().end()) return;
  if (remember) {
    found->second.freed = true;
  } else {
    allocations().erase(found);
  }
  ++generation;
}

std::optional<Allocation> allocation_near(const void* pointer) {
  const auto* address = static_cast<const char*>(pointer);
  const std::lock_guard lock(mutex);
  const Allocations& all = allocations();
  if (all.empty()) return std::nullopt;
  const auto above = all.upper_bound(address);
  if (above == all.begin()) return above->second;
  const Allocation& below = std::prev(above)->second;
  const bool above_is_nearer =
      above != all.end() && above->first - address <= address - (below.start + below.size);
  return above_is_nearer ? above->second : below;
}

bool is_allocated(const void* address, size_t size) {
  struct Recent {
    uint64_t generation;
    std::array<Allocation, 8> allocations;
    size_t next;
  };
  thread_local Recent recent{};
  if (const uint64_t now = generation; recent.generation != now) recent = {now, {}, 0};
  for (const Allocation& allocation : recent.allocations) {
    if (holds(allocation, address, size)) return true;
  }
  const std::optional<Allocation> allocation = allocation_near(address);
  if (!allocation || allocation->freed || !holds(*allocation, address, size)) return false;
  recent.allocations[recent.next++ % recent.allocations.size()] = *allocation;
  return true;
}

}  // namespace hit::exec
