// Addresses and memory that a program gets apart, and joins itself. The host's own page tables do
// the work, so a kernel that touches what is unmapped or closed to it faults, as on a GPU.
#include "runtime/memory/virtual_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>

#include "runtime/devices/device.h"
#include "runtime/memory/allocation.h"
#include "runtime/memory/shared_file.h"
#include "runtime/streams/stream.h"

using namespace hit::runtime;

namespace {

// Its handle lives while the program holds a reference or a mapping.
struct PhysicalMemory : Object {
  static constexpr hipError_t kBadHandle = hipErrorInvalidValue;

  hipMemGenericAllocationHandle_t handle = nullptr;
  hipMemAllocationProp properties{};
  size_t size = 0;
  SharedFile file;
  std::unique_ptr<Charge> charge;  // null if another process pays
  size_t references = 1;
  size_t mappings = 0;
};

struct Mapping {
  size_t size;
  std::shared_ptr<PhysicalMemory> memory;
  hipMemAccessFlags access[kMaxDevices] = {};

  uint32_t devices_with(unsigned flags) const {
    uint32_t devices = 0;
    for (int device = 0; device < kMaxDevices; ++device) {
      if ((access[device] & flags) == flags) devices |= 1U << device;
    }
    return devices;
  }
  uint32_t readers() const { return devices_with(hipMemAccessFlagsProtRead); }
  int protection() const {
    if (devices_with(hipMemAccessFlagsProtReadWrite) != 0) return PROT_READ | PROT_WRITE;
    return readers() != 0 ? PROT_READ : PROT_NONE;
  }
};

using Mappings = std::map<char*, Mapping>;

auto& reservations = *new std::map<char*, size_t>;
auto& mappings = *new Mappings;

template <class Value, class SizeOf>
auto entry_holding(std::map<char*, Value>& entries, const void* pointer, SizeOf size_of) {
  char* address = static_cast<char*>(const_cast<void*>(pointer));
  auto entry = entries.upper_bound(address);
  require(entry != entries.begin());
  --entry;
  require(static_cast<size_t>(address - entry->first) < size_of(entry->second));
  return entry;
}

std::pair<char*, size_t> reservation_holding(const void* address) {
  return *entry_holding(reservations, address, [](size_t size) { return size; });
}

Mappings::iterator mapping_holding(const void* address) {
  return entry_holding(mappings, address, [](const Mapping& mapping) { return mapping.size; });
}

bool has_mapping_in(char* start, size_t size) {
  const auto next = mappings.lower_bound(start + size);
  return next != mappings.begin() && std::prev(next)->first + std::prev(next)->second.size > start;
}

// Fails unless whole mappings fill the range, with no gap.
std::pair<Mappings::iterator, Mappings::iterator> mappings_filling(void* pointer, size_t size) {
  char* start = static_cast<char*>(pointer);
  auto last = mappings.find(start);
  const auto first = last;
  size_t filled = 0;
  for (; filled < size && last != mappings.end() && last->first == start + filled; ++last) {
    filled += last->second.size;
  }
  require(size != 0 && filled == size);
  return {first, last};
}

void* map_nothing(void* start, size_t size, int flags) {
  return mmap(start, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

// A copy or a kernel may run across neighbouring mappings, so each run of them is one allocation.
// This enters anew those that touch the range.
void enter_allocations(char* start, size_t size) {
  const auto [floor, reserved] = reservation_holding(start);
  char *low = std::max(floor, start - 1), *high = std::min(floor + reserved, start + size + 1);
  // The checkers would take what running kernels use for freed.
  if (hit::check::enabled() != 0 && find_allocation(low, high - low)) synchronize_device(kNoDevice);
  while (const auto old = find_allocation(low, high - low)) {
    low = std::min(low, old->start);
    high = std::max(high, old->start + old->size);
    release(old);
  }
  for (auto next = mappings.lower_bound(low); next != mappings.end() && next->first < high;) {
    const auto first = next;
    size_t bytes = 0;
    uint32_t readers = 0;
    for (; next != mappings.end() && next->first == first->first + bytes && next->first < high &&
           next->second.readers() != 0;
         ++next) {
      bytes += next->second.size;
      readers |= next->second.readers();
    }
    if (bytes == 0) {
      ++next;
      continue;
    }
    const int device = first->second.memory->properties.location.id;
    adopt(Allocation::Kind::kVirtual, device, first->first, bytes);
    hit::check::opened_to_peers(first->first, readers);
  }
}

int home_of(const hipMemAllocationProp* properties) {
  require(checked(properties).type == hipMemAllocationTypePinned);
  return device_named_by(properties->location);
}

hipMemGenericAllocationHandle_t add_memory(const hipMemAllocationProp& properties, size_t size,
                                           SharedFile file, std::unique_ptr<Charge> charge) {
  const auto memory = std::make_shared<PhysicalMemory>();
  memory->properties = properties;
  memory->size = size;
  memory->file = std::move(file);
  memory->charge = std::move(charge);
  return memory->handle = make_handle<hipMemGenericAllocationHandle_t>(memory);
}

std::shared_ptr<PhysicalMemory> held_memory(hipMemGenericAllocationHandle_t handle) {
  auto memory = get<PhysicalMemory>(handle);
  require(memory->references != 0);
  return memory;
}

void destroy_if_unused(const PhysicalMemory& memory) {
  if (memory.references == 0 && memory.mappings == 0) destroy_handle(memory.handle);
}

}  // namespace

bool hit::runtime::is_reserved(const void* pointer) {
  char* address = static_cast<char*>(const_cast<void*>(pointer));
  const auto next = reservations.upper_bound(address);
  return next != reservations.begin() && address < std::prev(next)->first + std::prev(next)->second;
}

hipError_t hipMemGetAllocationGranularity(size_t* granularity,
                                          const hipMemAllocationProp* properties,
                                          hipMemAllocationGranularity_flags option) {
  return api([&] {
    home_of(properties);
    require(static_cast<unsigned>(option) <= hipMemAllocationGranularityRecommended);
    checked(granularity) = kPageBytes;
  });
}

hipError_t hipMemAddressReserve(void** pointer, size_t size, size_t alignment, void* hint,
                                unsigned long long flags) {
  return api([&] {
    require(pointer != nullptr && flags == 0);
    require(size != 0 && size % kPageBytes == 0 && (alignment & (alignment - 1)) == 0,
            hipErrorOutOfMemory);
    const size_t slack = std::max(alignment, kPageBytes) - kPageBytes;
    char* room = static_cast<char*>(map_nothing(hint, sum(size, slack), 0));
    require(room != MAP_FAILED, hipErrorOutOfMemory);
    const auto address = reinterpret_cast<uintptr_t>(room);
    const size_t lead = round_up(address, slack + kPageBytes) - address;
    if (lead != 0) munmap(room, lead);
    if (lead != slack) munmap(room + lead + size, slack - lead);
    reservations[room + lead] = size;
    *pointer = room + lead;
  });
}

hipError_t hipMemAddressFree(void* pointer, size_t size) {
  return api([&] {
    const auto [start, reserved] = reservation_holding(pointer);
    require(start == pointer && reserved == size && !has_mapping_in(start, size));
    munmap(start, size);
    reservations.erase(start);
  });
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t* handle, size_t size,
                        const hipMemAllocationProp* properties, unsigned long long flags) {
  return api([&] {
    const int device = home_of(properties);
    require(handle != nullptr && flags == 0 && size != 0 && size % kPageBytes == 0);
    if (properties->requestedHandleType > hipMemHandleTypePosixFileDescriptor) {
      unsupported("a handle for Windows");
    }
    auto charge = std::make_unique<Charge>(device, size);
    *handle = add_memory(*properties, size, create_shared_file(size), std::move(charge));
  });
}

hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle) {
  return api([&] {
    const auto memory = held_memory(handle);
    --memory->references;
    destroy_if_unused(*memory);
  });
}

hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t* handle, void* address) {
  return api([&] {
    PhysicalMemory& memory = *mapping_holding(address)->second.memory;
    checked(handle) = memory.handle;
    ++memory.references;
  });
}

hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp* properties,
                                                   hipMemGenericAllocationHandle_t handle) {
  return api([&] { checked(properties) = get<PhysicalMemory>(handle)->properties; });
}

hipError_t hipMemMap(void* pointer, size_t size, size_t offset,
                     hipMemGenericAllocationHandle_t handle, unsigned long long flags) {
  return api([&] {
    const auto memory = held_memory(handle);
    const auto [floor, reserved] = reservation_holding(pointer);
    char* start = static_cast<char*>(pointer);
    const size_t lead = start - floor;
    require(offset == 0 && flags == 0 && size != 0 && size <= memory->size);
    require(size % kPageBytes == 0 && lead % kPageBytes == 0 && size <= reserved - lead);
    require(!has_mapping_in(start, size));
    require(mmap(start, size, PROT_NONE, MAP_SHARED | MAP_FIXED, *memory->file, 0) != MAP_FAILED,
            hipErrorOutOfMemory);
    mappings.emplace(start, Mapping{size, memory});
    ++memory->mappings;
  });
}

hipError_t hipMemUnmap(void* pointer, size_t size) {
  return api([&] {
    mappings_filling(pointer, size);
    synchronize_device(kNoDevice);
    const auto [first, last] = mappings_filling(pointer, size);
    require(map_nothing(pointer, size, MAP_FIXED) != MAP_FAILED, hipErrorUnmapFailed);
    for (auto each = first; each != last; ++each) {
      --each->second.memory->mappings;
      destroy_if_unused(*each->second.memory);
    }
    mappings.erase(first, last);
    enter_allocations(static_cast<char*>(pointer), size);
  });
}

hipError_t hipMemSetAccess(void* pointer, size_t size, const hipMemAccessDesc* list, size_t count) {
  return api([&] {
    require(list != nullptr && count != 0);
    for (const hipMemAccessDesc* entry = list; entry != list + count; ++entry) {
      device_named_by(entry->location);
      require(entry->flags == hipMemAccessFlagsProtNone ||
              entry->flags == hipMemAccessFlagsProtRead ||
              entry->flags == hipMemAccessFlagsProtReadWrite);
    }
    const auto [first, last] = mappings_filling(pointer, size);
    for (auto each = first; each != last; ++each) {
      Mapping& mapping = each->second;
      for (size_t i = 0; i < count; ++i) mapping.access[list[i].location.id] = list[i].flags;
      require(mprotect(each->first, mapping.size, mapping.protection()) == 0, hipErrorOutOfMemory);
    }
    enter_allocations(static_cast<char*>(pointer), size);
  });
}

hipError_t hipMemGetAccess(unsigned long long* flags, const hipMemLocation* location,
                           void* address) {
  return api([&] {
    checked(flags) = mapping_holding(address)->second.access[device_named_by(checked(location))];
  });
}

hipError_t hipMemExportToShareableHandle(void* descriptor, hipMemGenericAllocationHandle_t handle,
                                         hipMemAllocationHandleType type,
                                         unsigned long long flags) {
  return api([&] {
    const auto memory = held_memory(handle);
    require(descriptor != nullptr && flags == 0 && type == hipMemHandleTypePosixFileDescriptor &&
            type == memory->properties.requestedHandleType);
    const int copy = fcntl(*memory->file, F_DUPFD, 0);
    require(copy >= 0, hipErrorOperatingSystem);
    *static_cast<int*>(descriptor) = copy;
  });
}

hipError_t hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t* handle, void* given,
                                           hipMemAllocationHandleType type) {
  return api([&] {
    require(handle != nullptr && given != nullptr && type == hipMemHandleTypePosixFileDescriptor);
    // ROCm has taken the descriptor's address, and later the descriptor itself, as CUDA does.
    const auto value = reinterpret_cast<uintptr_t>(given);
    const int descriptor = value < (1U << 20) ? static_cast<int>(value) : *static_cast<int*>(given);
    SharedFile file = own_file(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), hipErrorInvalidValue);
    struct stat status {};
    require(fstat(*file, &status) == 0 && status.st_nlink == 0 && status.st_size > 0);
    hipMemAllocationProp properties{};
    properties.type = hipMemAllocationTypePinned;
    properties.requestedHandleType = type;
    properties.location = {hipMemLocationTypeDevice, current_device().ordinal};
    *handle = add_memory(properties, status.st_size, std::move(file), nullptr);
  });
}
