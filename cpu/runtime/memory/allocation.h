// The map of all memory that the runtime knows, and the budgets that bound it.
#pragma once

#include <memory>
#include <vector>

#include "runtime/api.h"

namespace hit::runtime {

class Stream;

inline constexpr size_t kPageBytes = 4096;  // the unit of budgets and of advice

// What hipMemAdvise and hipMemPrefetchAsync have said about a page. Nothing ever moves.
struct PageAdvice {
  int read_mostly = 0;
  int coherency = hipMemRangeCoherencyModeFineGrain;
  int preferred_location = hipInvalidDeviceId;
  int prefetch_location = hipInvalidDeviceId;
  uint64_t accessed_by = 0;  // bit 0 is the host, bit n + 1 device n
};

struct Allocation {
  enum class Kind {
    // From allocate():
    kDevice,
    kArray,
    kManaged,
    kPinned,
    kGraph,  // its nodes say when it counts as allocated
    // From adopt():
    kVirtual,
    kRegistered,
    kImported,  // from another process
    kVariable,  // of a module
    kManagedVariable,
  };

  char* start = nullptr;
  size_t size = 0;
  Kind kind = Kind::kDevice;
  int device = 0;
  unsigned flags = 0;
  uint64_t id = 0;
  // Keeps the bytes in place. Queued work holds the allocation, so a free can't pull them away.
  std::shared_ptr<const void> storage;

  std::vector<PageAdvice> advice;  // empty until some is given
  hipMemPool_t pool = nullptr;
  std::shared_ptr<const int> shared_file;  // once exported to other processes

  bool is_host() const { return kind == Kind::kPinned || kind == Kind::kRegistered; }
  bool is_managed() const { return kind == Kind::kManaged || kind == Kind::kManagedVariable; }
  size_t offset_of(const void* address) const { return static_cast<const char*>(address) - start; }
  // For a range that starts inside.
  bool holds(const void* address, size_t bytes) const { return bytes <= size - offset_of(address); }
};

using AllocationPtr = std::shared_ptr<Allocation>;

// A part of a device's budget, for memory that is counted apart from any allocation.
class Charge {
 public:
  Charge(int device, size_t size);  // fails with hipErrorOutOfMemory
  ~Charge();
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;

 private:
  int device_;
  size_t bytes_;
};

// Whole pages of its own, zeroed. Fails with hipErrorOutOfMemory beyond the budget.
AllocationPtr allocate(Allocation::Kind kind, int device, size_t size, unsigned flags = 0);
// Enters memory that something else provides.
AllocationPtr adopt(Allocation::Kind kind, int device, void* start, size_t size,
                    std::shared_ptr<const void> storage = nullptr, unsigned flags = 0);
// Does nothing if it was released before.
void release(const AllocationPtr& allocation);
// Gone for the host at once, but kernels already in the stream can still use it.
void release_in_order(const AllocationPtr& allocation, Stream& stream);
// The same, for the work that is queued anywhere on its device.
void release_after_queued_work(const AllocationPtr& allocation);
// Waits for the work that might use the memory, then releases it.
void synchronize_and_release(const AllocationPtr& allocation);

std::vector<AllocationPtr> allocations_of(int device);
// Any allocation that overlaps the range, or null.
AllocationPtr find_allocation(const void* address, size_t bytes = 1);
// The one that holds the whole range. Fails with hipErrorInvalidValue.
AllocationPtr get_allocation(const void* address, size_t bytes = 1);

// As in ROCm, each freeing function takes memory from any allocating one, by any address in it.
AllocationPtr get_freeable(const void* address);

// Whether the process has pages for all of the range, which the runtime need not know.
bool is_mapped(const void* address, size_t bytes = 1);

size_t free_bytes(int device);

}  // namespace hit::runtime
