// What a code object and the executor agree on. The device library includes this too, so it uses
// only freestanding headers.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "check/abi.h"

namespace hit::check {
struct Block;
}

namespace hit::abi {

// Raise it with any change to this file, to texture.h or to check/abi.h.
inline constexpr uint64_t kVersion = 7;

// A code object exports its Contents, and a thread-local Thread** for debuggers to follow.
inline constexpr char kContentsSymbol[] = "__hit_code_object";
inline constexpr char kRunningSymbol[] = "__hit_running";
// These go before the name of a GPU: in a symbol of a program that was linked for one, and in a
// string of each code object, where it can be read without loading that.
inline constexpr char kLinkedForPrefix[] = "__hit_linked_for_";
inline constexpr char kBuiltForPrefix[] = "__hit_built_for=";
// Names the folder in which what was built with --hit-coverage saves its counts.
inline constexpr char kCoverageVariable[] = "HIT_COVERAGE_DIR";

inline constexpr uint32_t kMaxWaveSize = 64;
inline constexpr uint32_t kMaxVectorLanes = 16;  // the words in a vector of AVX-512
inline constexpr uint32_t kMaxThreadsPerBlock = 1024;
inline constexpr size_t kMaxSharedBytes = 64 << 10;

// Constant while a block runs.
struct Block {
  uint32_t index[3];
  uint32_t size[3];
  uint32_t full_size[3];
  uint32_t last_size[3];  // of the block that ends each dimension, which may be partial
  uint32_t grid_size[3];
  char* shared;
  char* dynamic_shared;
  const void* arguments;
  uint32_t static_shared_bytes;
  uint32_t cooperative;
  uint32_t grid_count;  // 0 unless this is a multi-device cooperative launch
  uint32_t grid_rank;
  uint64_t first_thread_rank;
  uint64_t multi_grid_size;
  uint32_t wave_size;    // compiled code has it as a constant
  check::Block* checks;  // null unless the kernel or the process has some
};

struct Place {
  uint32_t index[3];
  uint32_t rank;  // within the block
};

// Why a thread lets others run.
enum class Wait : uint32_t {
  kCrossLane,  // a vote or a shuffle
  kLockStep,   // a memory access that may count on the wave running in lock-step
  kPoll,       // a read in a loop, whose value another thread may have to change
  kIdle,       // the same, in a loop that does nothing else; the operand is the address, if any
  kBlock,      // the barriers
  kGrid,
  kMultiGrid,
  kStride,  // a loop whose trips threads take in turn, as they share cache lines in a strided one
  kFence,   // the operand is its Scope
  kRejoin,  // the head of a loop that holds a vote or a shuffle
};

// No lane passes these while others of its wave may yet come.
constexpr bool gathers_lanes(Wait wait) {
  return wait == Wait::kCrossLane || wait == Wait::kRejoin;
}

constexpr bool is_barrier(Wait wait) {
  return wait == Wait::kBlock || wait == Wait::kGrid || wait == Wait::kMultiGrid;
}

// A place in a kernel where threads wait. The lanes of a wave that wait at the lowest `order` go
// on first, which brings them together again after a branch.
struct Site {
  Wait wait;
  uint32_t order;
  const char* location;  // "file:line"
};

// What the threads that waited together brought to the site.
struct alignas(64) Exchange {
  // The halves of each lane's operand, or 0 if it isn't active. A gang's vector may overhang.
  uint32_t low[kMaxWaveSize + kMaxVectorLanes];
  uint32_t high[kMaxWaveSize + kMaxVectorLanes];
  uint64_t active;   // a bit for each lane
  uint64_t nonzero;  // the lanes with an operand other than 0
  uint64_t sum;      // at a barrier: of the whole block's operands
};

// A gang is some neighbouring threads of one row and one wave, which run as the lanes of a vector.
// It has one Thread, with its first member's place, and this record opens its frame.
struct alignas(64) Gang {
  // What it brings to a vote or a shuffle, unless it is a whole wave. The Thread's operand then
  // marks those other than 0.
  uint32_t low[kMaxVectorLanes];
  uint32_t high[kMaxVectorLanes];
  uint64_t members;  // a bit for each
  uint64_t active;   // those that take part in its latest access, or in a wait
  // That access, from which the handler of a crash tells the thread. `spaced` is the first lane's
  // address, with the distance to the next lane's in its top byte; or 0 for `scattered`.
  uint64_t spaced;
  alignas(64) uint64_t scattered[kMaxWaveSize];  // a smaller gang's frame has only its own

  static constexpr int kDistanceShift = 56;
};

// A whole wave spans several vectors, and need wait for no other gang at a vote or a shuffle.
constexpr bool is_whole_wave(uint64_t gang_size) { return gang_size > kMaxVectorLanes; }

struct Thread {
  Place place;
  const Block* block;
  const Exchange* exchange;  // its wave's, and after that another with the State of each byte
  const Site* site;          // where it waits
  uint64_t operand;
  uint32_t polls;
  void* frame;  // a coroutine's state; the thread asks for one if it has none
  uint64_t operand_states;
};

// Some lanes of a wave, each of which runs until it next waits.
struct Turn {
  Thread* first_lane;
  uint64_t bytes_per_lane;
  uint64_t lanes;
  Thread** running;
  // What they did. A lane that has ended has no site.
  uint64_t parted;  // 0 if all are now at one site
  uint64_t sum;     // of their operands
};

// The executor's services. The loader fills in each code object's copy.
struct Host {
  Thread* (*current_thread)();
  void (*suspend)(Thread*, const Site*, uint64_t operand);
  void* (*allocate_frame)(Thread*, uint64_t size, uint64_t alignment);
  void (*trap)();
  uint64_t (*clock)();
  uint32_t (*compute_unit)();
  uint64_t (*begin_message)(uint32_t to_stderr);
  uint64_t (*append_to_message)(uint64_t message, uint64_t bits, uint32_t is_last);
  void* (*allocate)(uint64_t size);
  void (*release)(void*);
  uint32_t (*is_private)(const void*);
  Checkers checkers;
};

struct KernelRecord {
  enum Flag : uint64_t {
    kWaits = 1,        // its threads suspend
    kTracksPlace = 2,  // Thread::place follows the loop over a row, which isn't vectorised
    kEmpty = 4,        // has no effect
    kUsesAvx512 = 8,
  };
  const char* name;
  // Runs `count` threads along x, starting with the given one.
  void (*run)(Thread*, uint32_t count);
  // In its place, if the threads are coroutines and so need no fibers of their own.
  void (*start)(Turn*);
  void (*resume)(Turn*);
  uint64_t flags;
  uint64_t checks;  // that it was compiled with
  uint64_t static_shared_bytes;
  uint64_t dynamic_shared_offset;
  uint64_t max_threads_per_block;
  uint64_t gang_size;    // 0 unless `start` and `resume` run gangs
  uint64_t frame_bytes;  // of each gang
  uint64_t argument_count;
  const uint64_t (*arguments)[2];  // offset and size
  // The same kernel with one gang for each wave, or null. Each wave must lie within one row.
  const KernelRecord* by_whole_waves;
};

struct GlobalRecord {
  const char* name;
  void* address;
  uint64_t size;
};

struct Contents {
  uint64_t version;
  Host* host;
  uint64_t kernel_count;
  const KernelRecord* kernels;
  uint64_t global_count;
  const GlobalRecord* globals;
};

}  // namespace hit::abi
