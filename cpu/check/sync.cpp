#include "check/sync.h"

#include <algorithm>

#include "check/block.h"
#include "check/finding.h"
#include "exec/wave.h"
#include "exec/wording.h"

namespace hit::check {

void Barriers::note_arrival(const abi::Thread& thread, abi::Access& barrier) {
  for (Skipped& skipped : skipped_) skipped.by[thread.place.rank] = false;
  if (awaited_ == nullptr) {
    awaited_ = &barrier;
    first_waiter_ = thread.place.rank;
  } else if (awaited_ != &barrier) {
    report(block_of(thread), barrier, thread.place.rank, "another barrier reached");
  }
}

void Barriers::go_beyond(const abi::Thread& thread, abi::Access& barrier, abi::Access& here) {
  auto skipped = std::find_if(skipped_.begin(), skipped_.end(), [&](const Skipped& known) {
    return known.barrier == &barrier && known.place == &here;
  });
  if (skipped == skipped_.end()) skipped = skipped_.insert(skipped, {&barrier, &here, {}});
  skipped->by[thread.place.rank] = true;
}

void Barriers::pass(const Block& block) {
  for (const auto& [barrier, place, by] : skipped_) {
    if (barrier != awaited_ || by.none()) continue;
    uint32_t rank = 0;
    while (!by[rank]) ++rank;
    report(block, *place, rank, "left out");
  }
  reset();
}

void Barriers::report(const Block& block, abi::Access& place, uint32_t rank,
                      const char* deed) const {
  if (!is_first("barrier", trace_of(*awaited_), trace_of(place))) return;
  const Party waiter{block.grid->task, trace_of(*awaited_), block.number, first_waiter_};
  const Party other{block.grid->task, trace_of(place), block.number, rank};
  Finding(abi::kSync, waiter.trace, "only some of the block's live threads reach this barrier")
      .by("reached", waiter)
      .by(deed, other)
      .report();
}

// The lanes that a mask names must be just those that bring it to this call.
void check_lane_mask(const abi::Thread& thread, abi::Access& access, const abi::Exchange& masks) {
  const uint32_t wave_size = thread.block->wave_size;
  const uint64_t wave = ~uint64_t{0} >> (64 - wave_size);
  const auto mask_of = [&](uint32_t lane) {
    return (uint64_t{masks.high[lane]} << 32 | masks.low[lane]) & wave;
  };
  const uint64_t mask = mask_of(thread.place.rank % wave_size);
  uint64_t callers = 0;
  exec::for_each_lane(masks.active, [&](uint32_t lane) {
    if (mask_of(lane) == mask) callers |= exec::bit(lane);
  });
  if (callers == mask || !is_first("mask", trace_of(access))) return;
  Finding(abi::kSync, trace_of(access),
          "the mask is " + exec::hexadecimal(mask) +
              ", but the lanes that make this call with it are " + exec::hexadecimal(callers))
      .by("called", party_of(thread, trace_of(access)))
      .report();
}

void report_inactive_lane(const Party& user, abi::Use use) {
  if (!is_first("lane", user.trace)) return;
  Finding(abi::kSync, user.trace,
          std::string("a shuffle read an inactive lane, and the value ") + describe(use))
      .by("used", user)
      .report();
}

}  // namespace hit::check
