// All that the executor and the runtime tell the checkers. Nothing else in this folder is theirs to
// use. With no check on, an event does nothing, unless its comment says otherwise.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "exec/abi.h"

namespace hit::check {

// From HIT_CPU_SANITIZE, or else as the program was linked.
abi::Checks enabled();

// ---- The host

using TraceId = uint32_t;  // 0 for code that was compiled without checks

// Where the calling thread made the HIP call that it is in.
TraceId caller();
void set_caller(TraceId trace);
// True if the host function that the call passes can tell other threads nothing, but by a store.
bool is_passing_quiet_function();

// Of a launch by <<<>>>, which returns nothing. With no check on, an unread error gets a note.
void launch_refused(const std::string& kernel, int error, const char* error_name);
void error_read(int error);

// ---- Memory

enum class Memory {
  // The runtime's own.
  kDevice,
  kFineGrained,  // device memory that the host may touch
  kArray,
  kManaged,
  kPinned,
  kHeap,  // from malloc or new in a kernel
  // Others'.
  kRegistered,
  kImported,
  kVirtual,  // device memory that the program has mapped itself
  kCode,     // a code object, with its variables
  kShared,
};

// With a check on, the runtime leaves this much after each allocation of its own. It never hands
// out a freed address again, and leaves it accessible, since a program goes on after a finding.
inline constexpr size_t kRedZoneBytes = 4096;

void allocated(Memory kind, const void* start, size_t size, int device);
void variable_named(const void* start, size_t size, const std::string& name);
void freed(const void* start);
void opened_to_peers(const void* start, uint32_t devices);
void opened_to_processes(const void* start);
// For a fault near address 0, also with no check on.
void allocation_refused(std::string description);
std::string explain_null_pointer(const void* address);

// ---- Streams

// One piece of work in a stream. All are null with no check on.
struct Task;
using TaskPtr = std::shared_ptr<Task>;
using Tasks = std::vector<TaskPtr>;

struct Queue {
  uint64_t stream;  // 0 for the null stream
  int device;
  uint32_t peers;  // a bit for each device whose memory it may use
};

// `after` holds what the task must follow by HIP's rules, however far that work has got by now.
TaskPtr task_queued(const Queue& queue, Tasks after);
// The events below, on this thread, are the task's.
void task_started(const TaskPtr& task);
void task_ended(const TaskPtr& task);
// The host has waited for these, or been told that they are done.
void host_saw(const Tasks& tasks);
void host_saw_all_work();
bool has_host_seen(const Tasks& tasks);
// From hipMallocAsync: the memory is there only after these.
void allocated_after(const void* start, const Tasks& tasks);

void copied(TraceId call, const void* to, const void* from, size_t size);
void filled(TraceId call, const void* start, size_t size);
void value_written(TraceId call, const void* start, size_t size);
void value_awaited(TraceId call, const void* start, size_t size);
void freed_in_order(TraceId call, const void* start);
void host_function_started(bool is_quiet);
void host_function_ended();

// ---- Kernels

struct Shape {
  uint32_t grid_size[3], full_size[3], last_size[3], wave_size;  // as in abi::Block
};

struct Grid {
  const std::string& kernel;  // as the linker spells it
  abi::Checks compiled_with;
  TraceId call;
  Shape shape;
  size_t argument_bytes;
  size_t shared_bytes;  // to the end of the dynamic part
  size_t shared_reservation;
  const void* multi_grid;  // what the grids of one launch have in common
  uint32_t (*is_private)(const void*);
  TaskPtr task{};  // grid_started fills it in
};

// Ends the process if the kernel lacks a check. True if its blocks must run on one core, in order.
bool grid_started(Grid& grid);
void grid_ended(const Grid& grid);

// What the checkers know of a running block. It serves one block after another.
struct Block;
std::shared_ptr<Block> make_block();

// The other events of a block come between these two, on one thread.
void block_resumed(Block& block, const Grid& grid);
void block_paused(Block& block, bool stalled);

// True if the block should pause at its next poll, since others wait to be checked.
bool is_block_in_the_way(const Block& block);

void block_started(Block& block, const abi::Block& shape);
struct Lanes {
  uint32_t wave;
  uint64_t mask;
  bool are_all;  // of the wave's that haven't ended
};
void lanes_met(Block& block, Lanes lanes);
void lanes_fenced(Block& block, Lanes lanes, abi::Scope scope);
void barrier_passed(Block& block);
void grid_barrier_reached(Block& block, bool all_grids);
void grid_barrier_passed(Block& block, bool all_grids);

void heap_allocated(const abi::Thread& thread, const void* start, size_t size);
void heap_freed(const abi::Thread& thread, const void* start);
// True if that was a finding.
bool heap_misused(const abi::Thread& thread, const std::string& what);

// The events that come from compiled code.
abi::Checkers checkers();

}  // namespace hit::check
