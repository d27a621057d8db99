#include "exec/bounds_check.h"

#include "exec/block_run.h"
#include "exec/memory_map.h"
#include "exec/report.h"

namespace hit::exec {
namespace {

constexpr ptrdiff_t kNearbyBytes = 1 << 20;

struct Range {
  const char* start;
  size_t size;

  ptrdiff_t offset_of(const char* address) const {
    return reinterpret_cast<intptr_t>(address) - reinterpret_cast<intptr_t>(start);
  }

  bool holds(const char* address, size_t bytes) const {
    const size_t offset = offset_of(address);
    return offset < size && bytes <= size - offset;
  }

  std::string locate(const char* address, const std::string& what) const {
    return "at offset " + std::to_string(offset_of(address)) + " of " + what + " of " +
           std::to_string(size) + " bytes";
  }
};

// What is wrong with the access, if anything.
std::string find_fault(const Lane& lane, const char* address, size_t size, Range object) {
  const abi::Block& block = *lane.block;
  const Launch& launch = lane.run->launch();
  const Range dynamic{block.dynamic_shared, launch.dynamic_shared_bytes};
  const bool is_shared = Range{block.shared, BlockRun::kSharedReservation}.holds(address, 1);

  if (object.start == dynamic.start && object.size == 0) {
    if (dynamic.holds(address, size)) return {};
    return "out of bounds, " + dynamic.locate(address, "dynamic shared memory");
  }
  if (object.size != 0) {
    if (object.holds(address, size)) return {};
    return "out of bounds, " +
           object.locate(address, is_shared ? "a shared variable" : "a variable");
  }
  if (is_shared) {
    if (Range{block.shared, block.static_shared_bytes}.holds(address, size)) return {};
    return find_fault(lane, address, size, {dynamic.start, 0});
  }
  const Range arguments{static_cast<const char*>(block.arguments), launch.kernel->argument_bytes};
  if (lane.fiber->holds(address) || arguments.holds(address, size) || is_allocated(address, size)) {
    return {};
  }

  if (const std::optional<Allocation> nearest = allocation_near(address)) {
    const Range range{nearest->start, nearest->size};
    if (nearest->freed && range.holds(address, 1)) {
      return "after free, " + range.locate(address, "a freed allocation");
    }
    const ptrdiff_t offset = range.offset_of(address);
    if (offset > -kNearbyBytes && offset < static_cast<ptrdiff_t>(range.size) + kNearbyBytes) {
      return "out of bounds, " +
             range.locate(address, nearest->freed ? "a freed allocation" : "an allocation");
    }
  }
  return "at " + describe_address(address) + ", which is not device, pinned or managed memory";
}

}  // namespace

void check_bounds(const abi::Access* access, const char* address, uint64_t size, const char* object,
                  uint64_t object_size) {
  if (size == 0) return;
  const Lane& lane = *current_lane();
  const std::string fault = find_fault(lane, address, size, {object, object_size});
  if (fault.empty()) return;
  report_finding(std::string(access->location) + ": " +
                     (access->flags & abi::Access::kWrite ? "write" : "read") + " of " +
                     std::to_string(size) + " bytes " + fault,
                 lane);
}

}  // namespace hit::exec
