// Sharing memory and events between processes. What is shared lives in an anonymous file, which
// the other process opens through /proc.
#include "runtime/memory/ipc.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "runtime/devices/device.h"
#include "runtime/memory/allocation.h"
#include "runtime/memory/shared_file.h"

namespace hit::runtime {
namespace {

enum class Shared : uint64_t { kMemory = 0x6869'746d'656d, kEvent = 0x6869'7465'7674 };

// The contents of a hipIpcMemHandle_t or a hipIpcEventHandle_t.
struct Ticket {
  Shared what;
  pid_t process;
  int descriptor;
  ino_t inode;  // descriptors are reused
  size_t bytes;
};
static_assert(sizeof(Ticket) <= HIP_IPC_HANDLE_SIZE);

ino_t inode_of(int descriptor) {
  struct stat status {};
  fstat(descriptor, &status);
  return status.st_ino;
}

void write_ticket(char* handle, Shared what, int descriptor, size_t bytes) {
  const Ticket ticket{what, getpid(), descriptor, inode_of(descriptor), bytes};
  std::memset(handle, 0, HIP_IPC_HANDLE_SIZE);
  std::memcpy(handle, &ticket, sizeof ticket);
}

Ticket read_ticket(const char* handle, Shared what) {
  Ticket ticket{};
  std::memcpy(&ticket, handle, sizeof ticket);
  require(ticket.what == what);
  require(ticket.process != getpid(), hipErrorInvalidContext);
  return ticket;
}

SharedFile open_shared_file(const Ticket& ticket) {
  const std::string path =
      "/proc/" + std::to_string(ticket.process) + "/fd/" + std::to_string(ticket.descriptor);
  struct stat status {};
  require(stat(path.c_str(), &status) == 0 && status.st_ino == ticket.inode, hipErrorInvalidHandle);
  return own_file(open(path.c_str(), O_RDWR | O_CLOEXEC), hipErrorInvalidHandle);
}

// Moves an allocation's bytes into a file, at the same address.
void make_shareable(Allocation& allocation) {
  const SharedFile file = create_shared_file(allocation.size);
  std::memcpy(map_shared_file(file, allocation.size).get(), allocation.start, allocation.size);
  require(mmap(allocation.start, allocation.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
               *file, 0) != MAP_FAILED,
          hipErrorMapFailed);
  allocation.shared_file = file;
  check::opened_to_processes(allocation.start);
}

void attach_shared_state(Event& event, const SharedFile& file) {
  event.shared = std::static_pointer_cast<SharedEvent>(map_shared_file(file, sizeof(SharedEvent)));
  event.shared_file = *file;
}

}  // namespace

void make_interprocess(Event& event) {
  attach_shared_state(event, create_shared_file(sizeof(SharedEvent)));
}

}  // namespace hit::runtime

using namespace hit::runtime;

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* pointer) {
  return api([&] {
    const auto allocation = get_allocation(pointer);
    require(handle != nullptr && allocation->kind == Allocation::Kind::kDevice);
    if (!allocation->shared_file) synchronize_device(kNoDevice);  // no writes during the move
    if (!allocation->shared_file) make_shareable(*allocation);
    write_ticket(handle->reserved, Shared::kMemory, *allocation->shared_file, allocation->size);
  });
}

hipError_t hipIpcOpenMemHandle(void** pointer, hipIpcMemHandle_t handle, unsigned flags) {
  return api([&] {
    require(pointer != nullptr);
    require_flags(flags, 1);  // hipIpcMemLazyEnablePeerAccess is 0 or 1, by HIP's version
    const Ticket ticket = read_ticket(handle.reserved, Shared::kMemory);
    const auto bytes = map_shared_file(open_shared_file(ticket), ticket.bytes);
    adopt(Allocation::Kind::kImported, current_device().ordinal, bytes.get(), ticket.bytes, bytes);
    *pointer = bytes.get();
  });
}

hipError_t hipIpcCloseMemHandle(void* pointer) {
  return api([&] {
    const auto allocation = get_allocation(pointer);
    require(allocation->kind == Allocation::Kind::kImported && allocation->start == pointer);
    synchronize_and_release(allocation);
  });
}

hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t* handle, hipEvent_t event_handle) {
  return api([&] {
    require(handle != nullptr);
    const auto event = get<Event>(event_handle);
    require(event->shared != nullptr, hipErrorInvalidHandle);
    write_ticket(handle->reserved, Shared::kEvent, event->shared_file, sizeof(SharedEvent));
  });
}

hipError_t hipIpcOpenEventHandle(hipEvent_t* event_handle, hipIpcEventHandle_t handle) {
  return api([&] {
    require(event_handle != nullptr);
    auto event = std::make_shared<Event>(current_device().ordinal,
                                         hipEventInterprocess | hipEventDisableTiming);
    attach_shared_state(*event, open_shared_file(read_ticket(handle.reserved, Shared::kEvent)));
    *event_handle = make_handle<hipEvent_t>(event);
  });
}
