// Allocation in stream order. A pool here keeps accounts, but holds no spare memory.
#include "runtime/memory/memory_pool.h"

#include <algorithm>
#include <utility>

#include "runtime/devices/device.h"
#include "runtime/graphs/capture.h"
#include "runtime/graphs/graph_memory.h"

namespace hit::runtime {
namespace {

struct Pool : Object {
  static constexpr hipError_t kBadHandle = hipErrorInvalidValue;
  explicit Pool(int device) : Object(device) { access[device] = hipMemAccessFlagsProtReadWrite; }

  int reuse_policies[3] = {1, 1, 1};  // from hipMemPoolReuseFollowEventDependencies on
  uint64_t release_threshold = 0;
  uint64_t limit = 0;  // 0 for none
  uint64_t used = 0;
  uint64_t most_used = 0;
  uint64_t most_reserved = 0;
  hipMemAccessFlags access[kMaxDevices] = {};
};

hipMemPool_t default_pools[kMaxDevices];
hipMemPool_t chosen_pools[kMaxDevices];

hipMemPool_t default_pool(int device) {
  hipMemPool_t& pool = default_pools[get_device(device).ordinal];
  if (!find<Pool>(pool)) pool = make_handle<hipMemPool_t>(std::make_shared<Pool>(device));
  return pool;
}

hipMemPool_t current_pool(int device) {
  hipMemPool_t chosen = chosen_pools[get_device(device).ordinal];
  return find<Pool>(chosen) ? chosen : default_pool(device);
}

bool is_reuse_policy(hipMemPoolAttr attribute) {
  return attribute >= hipMemPoolReuseFollowEventDependencies &&
         attribute <= hipMemPoolReuseAllowInternalDependencies;
}

uint64_t& byte_count(Pool& pool, hipMemPoolAttr attribute) {
  switch (attribute) {
    case hipMemPoolAttrReleaseThreshold:
      return pool.release_threshold;
    case hipMemPoolAttrReservedMemCurrent:
    case hipMemPoolAttrUsedMemCurrent:
      return pool.used;
    case hipMemPoolAttrReservedMemHigh:
      return pool.most_reserved;
    case hipMemPoolAttrUsedMemHigh:
      return pool.most_used;
    default:
      fail(hipErrorInvalidValue);
  }
}

std::shared_ptr<Stream> ordering_stream(hipStream_t handle) {
  return get_stream(handle, rocm::kBadStreamOfPool);
}

void apply_access(const Pool& pool, const Allocation& allocation) {
  uint32_t devices = 0;
  for (int device = 0; device < kMaxDevices; ++device) {
    if (pool.access[device] != hipMemAccessFlagsProtNone) devices |= 1U << device;
  }
  check::opened_to_peers(allocation.start, devices);
}

void allocate_from_pool(void** pointer, size_t size, hipMemPool_t handle, Stream& stream) {
  checked(pointer) = nullptr;
  const auto pool = get<Pool>(handle);
  require(size != 0 || rocm::kMallocAsyncTakesZero);
  if (size == 0) return;
  if (is_capturing(stream)) {
    *pointer = capture_allocation(stream, pool->device, size);
    return;
  }
  require(pool->limit == 0 || sum(pool->used, size) <= pool->limit, hipErrorOutOfMemory);
  const auto allocation = allocate(Allocation::Kind::kDevice, pool->device, size);
  allocation->pool = handle;
  check::allocated_after(allocation->start, stream.last_tasks);
  apply_access(*pool, *allocation);
  pool->used += size;
  pool->most_used = std::max(pool->most_used, pool->used);
  pool->most_reserved = std::max(pool->most_reserved, pool->used);
  *pointer = allocation->start;
}

}  // namespace

void return_to_pool(Allocation& allocation) {
  const auto pool = find<Pool>(std::exchange(allocation.pool, nullptr));
  if (pool) pool->used -= allocation.size;
}

}  // namespace hit::runtime

using namespace hit::runtime;

hipError_t hipMallocAsync(void** pointer, size_t size, hipStream_t handle) {
  return api([&] {
    const auto stream = ordering_stream(handle);
    allocate_from_pool(pointer, size, current_pool(stream->device), *stream);
  });
}

hipError_t hipMallocFromPoolAsync(void** pointer, size_t size, hipMemPool_t pool,
                                  hipStream_t stream) {
  return api([&] { allocate_from_pool(pointer, size, pool, *ordering_stream(stream)); });
}

hipError_t hipFreeAsync(void* pointer, hipStream_t handle) {
  return api([&] {
    const auto stream = ordering_stream(handle);
    if (pointer == nullptr && rocm::kFreeAsyncTakesNull) return;
    const auto allocation = get_freeable(pointer);
    if (is_capturing(*stream)) return capture_free(*stream, pointer);
    if (allocation->kind == Allocation::Kind::kGraph)
      return free_graph_memory(allocation, &*stream);
    return_to_pool(*allocation);
    release_in_order(allocation, *stream);
  });
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int device) {
  return api([&] { checked(pool) = default_pool(device); });
}

hipError_t hipDeviceGetMemPool(hipMemPool_t* pool, int device) {
  return api([&] {
    checked(pool) = current_pool(device_named_by({hipMemLocationTypeDevice, device}));
  });
}

hipError_t hipDeviceSetMemPool(int device, hipMemPool_t pool) {
  return api([&] {
    refuse_setting_during_capture();
    require(device_named_by({hipMemLocationTypeDevice, device}) == get<Pool>(pool)->device,
            hipErrorInvalidDevice);
    chosen_pools[device] = pool;
  });
}

hipError_t hipMemPoolCreate(hipMemPool_t* pool, const hipMemPoolProps* properties) {
  return api([&] {
    refuse_setting_during_capture();
    require(pool != nullptr && checked(properties).allocType == hipMemAllocationTypePinned);
    const auto created = std::make_shared<Pool>(device_named_by(properties->location));
    created->limit = rocm::limit_of(*properties);
    *pool = make_handle<hipMemPool_t>(created);
  });
}

hipError_t hipMemPoolDestroy(hipMemPool_t pool) {
  return api([&] {
    refuse_setting_during_capture();
    require(pool != default_pool(get<Pool>(pool)->device));
    destroy_handle(pool);
  });
}

hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t /*bytes_to_keep*/) {
  return api([&] { get<Pool>(pool); });
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute, void* value) {
  return api([&] {
    const auto pool = get<Pool>(handle);
    if (is_reuse_policy(attribute)) {
      checked(static_cast<int*>(value)) = pool->reuse_policies[attribute - 1];
    } else {
      checked(static_cast<uint64_t*>(value)) = byte_count(*pool, attribute);
    }
  });
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute, void* value) {
  return api([&] {
    const auto pool = get<Pool>(handle);
    if (is_reuse_policy(attribute)) {
      pool->reuse_policies[attribute - 1] = checked(static_cast<int*>(value));
    } else if (attribute == hipMemPoolAttrReleaseThreshold) {
      pool->release_threshold = checked(static_cast<uint64_t*>(value));
    } else {  // a high-water mark, which can only be reset
      uint64_t& mark = byte_count(*pool, attribute);
      require(&mark != &pool->used && checked(static_cast<uint64_t*>(value)) == 0);
      mark = pool->used;
    }
  });
}

hipError_t hipMemPoolSetAccess(hipMemPool_t handle, const hipMemAccessDesc* list, size_t count) {
  return api([&] {
    const auto pool = get<Pool>(handle);
    require(list != nullptr);
    require(count <= static_cast<size_t>(device_count()), hipErrorInvalidDevice);
    for (const hipMemAccessDesc* entry = list; entry != list + count; ++entry) {
      require(entry->location.type == hipMemLocationTypeDevice &&
              entry->flags <= hipMemAccessFlagsProtReadWrite);
      const int device = get_device(entry->location.id).ordinal;
      require(device != pool->device || entry->flags == hipMemAccessFlagsProtReadWrite,
              hipErrorInvalidDevice);
      pool->access[device] = entry->flags;
    }
    for (const AllocationPtr& allocation : allocations_of(pool->device)) {
      if (allocation->pool == handle) apply_access(*pool, *allocation);
    }
  });
}

hipError_t hipMemPoolGetAccess(hipMemAccessFlags* flags, hipMemPool_t pool,
                               hipMemLocation* location) {
  return api([&] { checked(flags) = get<Pool>(pool)->access[device_named_by(checked(location))]; });
}
