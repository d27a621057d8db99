// What the runtime knows about an address.
#include <algorithm>
#include <cstring>

#include "runtime/memory/allocation.h"
#include "runtime/textures/array.h"

using namespace hit::runtime;

namespace {

hipMemoryType memory_type(const Allocation& allocation) {
  return allocation.is_host() || allocation.is_managed() ? hipMemoryTypeHost : hipMemoryTypeDevice;
}

void* host_view(const Allocation& allocation, void* address) {
  return memory_type(allocation) == hipMemoryTypeHost ? address : nullptr;
}

template <class T>
void store(void* destination, T value) {
  std::memcpy(destination, &value, sizeof value);
}

void store_attribute(void* value, hipPointer_attribute attribute, void* address) {
  require(value != nullptr);
  if (attribute == HIP_POINTER_ATTRIBUTE_MEMORY_TYPE && find<Array>(address)) {
    return store<unsigned>(value, hipMemoryTypeArray);
  }
  const auto owner = get_allocation(address);
  switch (attribute) {
    case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return store<unsigned>(value, memory_type(*owner));
    case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return store(value, address);
    case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
      return store(value, host_view(*owner, address));
    case HIP_POINTER_ATTRIBUTE_BUFFER_ID:
      return store(value, owner->id);
    case HIP_POINTER_ATTRIBUTE_IS_MANAGED:
      return store<unsigned>(value, owner->is_managed());
    case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return store(value, std::max(owner->device, 0));
    case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return store(value, owner->start);
    case HIP_POINTER_ATTRIBUTE_RANGE_SIZE:
      return store(value, owner->size);
    case HIP_POINTER_ATTRIBUTE_MAPPED:
    case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS:
      return store<unsigned>(value, 1);
    case HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return store<void*>(value, owner->pool);
    default:
      require(attribute >= HIP_POINTER_ATTRIBUTE_CONTEXT &&
              attribute <= HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE);
      unsupported("pointer attribute " + std::to_string(attribute));
  }
}

}  // namespace

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  return api([&] {
    checked(attributes) = {};  // its type is now hipMemoryTypeUnregistered, where there is one
    const auto owner = find_allocation(pointer);
    if (!owner) {
      require(pointer == nullptr ? rocm::kNullIsUnregisteredMemory
                                 : rocm::kReportsUnregisteredMemory);
      attributes->device = hipInvalidDeviceId;
      return;
    }
    const hipMemoryType type =
        owner->is_managed() ? rocm::kTypeOfManagedMemory : memory_type(*owner);
    void* address = const_cast<void*>(pointer);
    const int device = std::max(owner->device, 0);  // a managed variable is on no one device
    *attributes = {type,        device, address, host_view(*owner, address), owner->is_managed(),
                   owner->flags};
  });
}

hipError_t hipPointerGetAttribute(void* value, hipPointer_attribute attribute,
                                  hipDeviceptr_t pointer) {
  return api([&] {
    if (attribute == HIP_POINTER_ATTRIBUTE_HOST_POINTER) {
      require(host_view(*get_allocation(pointer), pointer) != nullptr);
    }
    store_attribute(value, attribute, pointer);
  });
}

hipError_t hipDrvPointerGetAttributes(unsigned count, hipPointer_attribute* attributes,
                                      void** values, hipDeviceptr_t pointer) {
  return api([&] {
    require(count != 0 && attributes != nullptr && values != nullptr);
    for (unsigned i = 0; i < count; ++i) store_attribute(values[i], attributes[i], pointer);
  });
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t* base, size_t* size, hipDeviceptr_t pointer) {
  return api([&] {
    const auto owner = find_allocation(pointer);
    require(owner != nullptr, rocm::kNoAddressRange);
    if (base != nullptr) *base = owner->start;
    if (size != nullptr) *size = owner->size;
  });
}

hipError_t hipMemPtrGetInfo(void* pointer, size_t* size) {
  return api([&] { checked(size) = get_allocation(pointer)->size; });
}
