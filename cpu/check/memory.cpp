#include "check/memory.h"

#include "check/finding.h"
#include "check/lock.h"
#include "exec/wording.h"

namespace hit::check {
namespace {

constexpr ptrdiff_t kNearbyBytes = 1 << 20;
constexpr size_t kNullPageBytes = size_t{1} << 32;  // as far as an index of an array may lead

std::string& last_refusal = *new std::string;

Finding finding_for(const Attempt& attempt, const std::string& fault) {
  Finding finding(abi::kMemory, attempt.party.trace,
                  describe_access(attempt.flags, attempt.size) + " " + fault);
  return finding.by(describe_access(attempt.flags, 0), attempt.party);
}

std::string locate(ptrdiff_t offset, const char* what, size_t size) {
  return "at offset " + std::to_string(offset) + " of " + what + " of " + std::to_string(size) +
         " bytes";
}

}  // namespace

void allocation_refused(std::string description) {
  const Locked locked(state_lock);
  last_refusal = std::move(description);
}

std::string explain_null_pointer(const void* address) {
  const Locked locked(state_lock);
  return reinterpret_cast<uintptr_t>(address) < kNullPageBytes ? last_refusal : "";
}

void report_stray(const Attempt& attempt) {
  if (!is_first("stray", attempt.party.trace)) return;
  const Region* region = region_near(attempt.address);
  const ptrdiff_t offset = region != nullptr ? region->offset_of(attempt.address) : 0;
  if (region == nullptr || offset <= -kNearbyBytes ||
      offset >= static_cast<ptrdiff_t>(region->size) + kNearbyBytes) {
    return finding_for(attempt, "at " + exec::describe_address(attempt.address) +
                                    ", which is not device, pinned or managed memory")
        .note(explain_null_pointer(attempt.address))
        .report();
  }
  const bool is_freed = region->is_freed;
  Finding finding = finding_for(
      attempt,
      (is_freed && region->holds(attempt.address, 1) ? "after free, " : "out of bounds, ") +
          locate(offset, is_freed ? "a freed allocation" : "an allocation", region->size));
  finding.in(*region, attempt.address);
  if (is_freed) finding.by("freed", region->freer);
  finding.report();
}

void report_outside(const Attempt& attempt, ptrdiff_t offset, const char* what, size_t what_size) {
  if (!is_first("stray", attempt.party.trace)) return;
  finding_for(attempt, "out of bounds, " + locate(offset, what, what_size)).report();
}

void report_misaligned(const Attempt& attempt, size_t alignment, const Region& region) {
  if (!is_first("misaligned", attempt.party.trace)) return;
  finding_for(attempt, "is misaligned: its type needs a multiple of " + std::to_string(alignment))
      .in(region, attempt.address)
      .report();
}

void check_peer_access(const Attempt& attempt, const Region& region) {
  const Queue& queue = attempt.party.task->queue;
  if ((region.kind != Memory::kDevice && region.kind != Memory::kFineGrained) ||
      region.device == queue.device || (queue.peers >> region.device & 1) != 0 ||
      (region.peers >> queue.device & 1) != 0 || !is_first("peer", attempt.party.trace)) {
    return;
  }
  finding_for(attempt, "in memory of device " + std::to_string(region.device) +
                           ", without peer access from device " + std::to_string(queue.device))
      .in(region, attempt.address)
      .report();
}

void check_host_access(TraceId trace, uint32_t flags, const Region& region, const char* address,
                       size_t size) {
  if (!region.holds(address, size) || region.is_freed) {
    // Others' memory has the host's own around it.
    const size_t offset = region.offset_of(address);
    if (region.is_ours() && region.kind != Memory::kHeap && offset < region.size + kRedZoneBytes) {
      report_stray({{nullptr, trace}, flags, address, size});
    }
    return;
  }
  const bool is_devices = region.kind == Memory::kDevice || region.kind == Memory::kImported ||
                          region.kind == Memory::kVirtual ||
                          (region.kind == Memory::kCode && region.variable_at(address) != nullptr);
  if (!is_devices || !is_first("host", trace)) return;
  finding_for({{nullptr, trace}, flags, address, size}, "in device memory, by host code")
      .in(region, address)
      .report();
}

}  // namespace hit::check
