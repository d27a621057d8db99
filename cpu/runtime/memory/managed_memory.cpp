// Advice and prefetches for managed memory. They are remembered and reported, page by page.
#include <algorithm>
#include <optional>

#include "runtime/devices/device.h"
#include "runtime/graphs/capture.h"
#include "runtime/memory/allocation.h"

using namespace hit::runtime;

namespace {

struct Pages {
  PageAdvice *first, *last;
  PageAdvice* begin() const { return first; }
  PageAdvice* end() const { return last; }

  // The value of a field if every page agrees.
  std::optional<int> common(int PageAdvice::*field) const {
    const auto agrees = [&](const PageAdvice& page) { return page.*field == first->*field; };
    return std::all_of(first, last, agrees) ? std::optional(first->*field) : std::nullopt;
  }
};

Pages managed_pages(const void* address, size_t bytes) {
  const auto allocation = get_allocation(address, bytes);
  require(bytes != 0 && allocation->is_managed());
  allocation->advice.resize(round_up(allocation->size, kPageBytes) / kPageBytes);
  PageAdvice* pages = allocation->advice.data();
  const size_t offset = allocation->offset_of(address);
  return {pages + offset / kPageBytes, pages + (offset + bytes - 1) / kPageBytes + 1};
}

int checked_location(int device) {
  return device == hipCpuDeviceId ? device : get_device(device).ordinal;
}

uint64_t location_bit(int device) { return uint64_t{1} << (checked_location(device) + 1); }

void advise(PageAdvice& page, hipMemoryAdvise advice, int device) {
  switch (advice) {
    case hipMemAdviseSetReadMostly:
    case hipMemAdviseUnsetReadMostly:
      page.read_mostly = advice == hipMemAdviseSetReadMostly;
      return;
    case hipMemAdviseSetPreferredLocation:
      page.preferred_location = checked_location(device);
      return;
    case hipMemAdviseUnsetPreferredLocation:
      page.preferred_location = hipInvalidDeviceId;
      return;
    case hipMemAdviseSetAccessedBy:
      page.accessed_by |= location_bit(device);
      return;
    case hipMemAdviseUnsetAccessedBy:
      page.accessed_by &= ~location_bit(device);
      return;
    case hipMemAdviseSetCoarseGrain:
      page.coherency = hipMemRangeCoherencyModeCoarseGrain;
      return;
    case hipMemAdviseUnsetCoarseGrain:
      page.coherency = hipMemRangeCoherencyModeFineGrain;
      return;
  }
  fail(hipErrorInvalidValue);
}

void list_accessors(const Pages& pages, int* list, size_t capacity) {
  uint64_t everywhere = ~uint64_t{0};
  for (const PageAdvice& page : pages) everywhere &= page.accessed_by;
  std::fill_n(list, capacity, hipInvalidDeviceId);
  size_t count = 0;
  for (int device = hipCpuDeviceId; device < device_count() && count < capacity; ++device) {
    if ((everywhere & location_bit(device)) != 0) list[count++] = device;
  }
}

// It is fixed when such memory is allocated.
int coherency_of(const Allocation& unmanaged) {
  const unsigned coarse_flag = unmanaged.kind == Allocation::Kind::kRegistered
                                   ? hipExtHostRegisterCoarseGrained
                                   : hipHostMallocNonCoherent;
  const bool is_coarse =
      unmanaged.is_host() ? (unmanaged.flags & coarse_flag) != 0 : unmanaged.flags == 0;
  return is_coarse ? hipMemRangeCoherencyModeCoarseGrain : hipMemRangeCoherencyModeFineGrain;
}

int range_value(const Pages& pages, hipMemRangeAttribute attribute) {
  switch (attribute) {
    case hipMemRangeAttributeReadMostly:
      return pages.common(&PageAdvice::read_mostly).value_or(0);
    case hipMemRangeAttributePreferredLocation:
      return pages.common(&PageAdvice::preferred_location).value_or(hipInvalidDeviceId);
    case hipMemRangeAttributeLastPrefetchLocation:
      return pages.common(&PageAdvice::prefetch_location).value_or(hipInvalidDeviceId);
    case hipMemRangeAttributeCoherencyMode:
      return pages.common(&PageAdvice::coherency).value_or(hipMemRangeCoherencyModeIndeterminate);
    default:
      fail(hipErrorInvalidValue);
  }
}

}  // namespace

hipError_t hipMemAdvise(const void* address, size_t bytes, hipMemoryAdvise advice, int device) {
  return api([&] {
    refuse_setting_during_capture();
    for (PageAdvice& page : managed_pages(address, bytes)) advise(page, advice, device);
  });
}

hipError_t hipMemPrefetchAsync(const void* address, size_t bytes, int device, hipStream_t stream) {
  return api([&] {
    get_uncaptured_stream(stream, "a prefetch");
    for (PageAdvice& page : managed_pages(address, bytes)) {
      page.prefetch_location = checked_location(device);
    }
  });
}

#ifdef HIT_DECLARES_hipMemAdvise_v2
namespace {

// Every kind of host location is the one host here.
int device_of(const hipMemLocation& location) {
  if (location.type == hipMemLocationTypeDevice)
    return location.id < 0 ? hipInvalidDeviceId : location.id;
  return location.type == hipMemLocationTypeInvalid ? hipInvalidDeviceId : hipCpuDeviceId;
}

}  // namespace

hipError_t hipMemAdvise_v2(const void* address, size_t bytes, hipMemoryAdvise advice,
                           hipMemLocation location) {
  return hipMemAdvise(address, bytes, advice, device_of(location));
}

hipError_t hipMemPrefetchAsync_v2(const void* address, size_t bytes, hipMemLocation location,
                                  unsigned flags, hipStream_t stream) {
  if (flags != 0) return note_result(hipErrorInvalidValue);
  return hipMemPrefetchAsync(address, bytes, device_of(location), stream);
}
#endif

// Every stream may use managed memory at any time, which any attachment allows.
hipError_t hipStreamAttachMemAsync(hipStream_t stream, void* address, size_t bytes,
                                   unsigned flags) {
  return api([&] {
    get_uncaptured_stream(stream, "an attachment");
    require(flags == hipMemAttachGlobal || flags == hipMemAttachHost ||
            (flags == hipMemAttachSingle && stream != nullptr));
    const auto allocation = get_allocation(address);
    require(allocation->is_managed() && (bytes == 0 || bytes == allocation->size));
  });
}

hipError_t hipMemRangeGetAttribute(void* value, size_t value_bytes, hipMemRangeAttribute attribute,
                                   const void* address, size_t bytes) {
  return hipMemRangeGetAttributes(&value, &value_bytes, &attribute, 1, address, bytes);
}

hipError_t hipMemRangeGetAttributes(void** values, size_t* value_bytes,
                                    hipMemRangeAttribute* attributes, size_t count,
                                    const void* address, size_t bytes) {
  return api([&] {
    require(values != nullptr && value_bytes != nullptr && attributes != nullptr && count != 0);
    const auto allocation = get_allocation(address, bytes);
    for (size_t i = 0; i < count; ++i) {
      int* value = &checked(static_cast<int*>(values[i]));
      if (attributes[i] == hipMemRangeAttributeCoherencyMode && !allocation->is_managed()) {
        require(bytes != 0 && value_bytes[i] == sizeof(int));
        *value = coherency_of(*allocation);
        continue;
      }
      const Pages pages = managed_pages(address, bytes);
      if (attributes[i] == hipMemRangeAttributeAccessedBy) {
        require(value_bytes[i] != 0 && value_bytes[i] % sizeof(int) == 0);
        list_accessors(pages, value, value_bytes[i] / sizeof(int));
      } else {
        require(value_bytes[i] == sizeof(int));
        *value = range_value(pages, attributes[i]);
      }
    }
  });
}
