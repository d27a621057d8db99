// The steps of the lowering, in the order that they run. lower.cpp names them.
#pragma once

#include <llvm/IR/Module.h>

#include <string>
#include <vector>

#include "compiler/lower/host_target.h"
#include "compiler/lower/lower.h"

namespace hit::compiler {

// What the steps have learnt about a kernel.
struct Kernel {
  llvm::Function* function;
  std::string name;
  uint64_t max_threads_per_block;
  uint64_t flags = 0;  // of abi::KernelRecord
  abi::Checks checks = 0;
  bool waits_in_calls = false;  // in functions that weren't inlined
  bool is_coroutine = false;
  uint64_t gang_size = 0;            // 0 unless its threads run as gangs
  uint64_t frame_bytes = 0;          // of each gang
  llvm::Function* resume = nullptr;  // a coroutine's; `function` is then what starts it
  uint64_t static_shared_bytes = 0;
  uint64_t dynamic_shared_offset = 0;
  std::vector<uint64_t> argument_layout{};  // an offset and a size for each

  // True only for the second form of an earlier kernel of its name.
  bool runs_whole_waves() const { return abi::is_whole_wave(gang_size); }
  // True if it is entered with an abi::Turn.
  bool takes_turns() const { return is_coroutine || gang_size != 0; }
};

// exports.cpp: one line, for dumps.
std::string describe(const Kernel& kernel);

// counters.cpp: makes the counters of --hit-coverage, as each module is read.
void make_counters(llvm::Module& module, const HostTarget& target);

// built_for.cpp: the GPU that clang compiled for. Throws Error if the warps' sizes disagree.
const Gpu& built_for(const llvm::Module& module, const Gpu& fallback);

// exports.cpp: tags the kernels and the variables that the host may ask for, and hides all else.
void tag_exports(llvm::Module& module);

// library.cpp: links the device library, which also replaces the GPU's intrinsics.
void link_device_library(llvm::Module& module, const std::string& path, const Gpu& gpu);

// library.cpp: arranges for the kernels to absorb all that they call, but for math functions.
void prepare_inlining(llvm::Module& module);

// recursion.cpp: inlines a small function that calls itself, where constant arguments end that soon.
void unfold_recursion(llvm::Module& module);

// retarget.cpp: one address space, and the host's conventions.
void retarget(llvm::Module& module, const HostTarget& target);

// instrument/kernels.cpp: keeps for the checkers what inlining would blur.
void prepare_checks(llvm::Module& module, abi::Checks checks);

// assembly.cpp: replaces the GCN assembly of ROCm's header libraries.
void translate_assembly(llvm::Module& module);

// unsupported.cpp: throws Error, naming each construct that the device can't run.
void refuse_unsupported(const llvm::Module& module);

// exports.cpp
std::vector<Kernel> find_kernels(llvm::Module& module, const HostTarget& host);

// wait_placement.cpp: adds the waits that lock-step code and spin loops need.
void place_waits(llvm::Module& module);

// instrument/kernels.cpp: has the checkers follow what each thread does.
void instrument(llvm::Module& module, std::vector<Kernel>& kernels, abi::Checks checks);

// shared_memory.cpp: gives each __shared__ variable a place in the block's memory.
void allocate_shared_memory(llvm::Module& module, std::vector<Kernel>& kernels);

// gangs/steps.cpp: has neighbouring threads run as the lanes of a vector, where they can.
void make_gangs(llvm::Module& module, std::vector<Kernel>& kernels, const Gpu& gpu,
                const HostTarget& host);

// wait_order.cpp: makes lanes meet again after branches, and has each wait suspend the thread.
void order_waits(llvm::Module& module, std::vector<Kernel>& kernels);

// entries.cpp: makes each kernel a function that the executor can call.
void make_entries(llvm::Module& module, std::vector<Kernel>& kernels,
                  const llvm::DataLayout& device_layout);

// shared_atomics.cpp: makes plain updates of the atomics that allocate_shared_memory has tagged.
void unlock_shared_atomics(llvm::Module& module);

// gangs/steps.cpp: optimises each gang's function, and has it return at its waits.
void suspend_gangs(std::vector<Kernel>& kernels, const HostTarget& host);

// coroutines.cpp: lets kernels that wait do without fibers, where they can.
void make_coroutines(llvm::Module& module, std::vector<Kernel>& kernels);

// turns.cpp: once LLVM has split the coroutines, has each half loop over the lanes of a wave.
void loop_over_lanes(llvm::Module& module, std::vector<Kernel>& kernels);

// coordinates.cpp: tells debuggers where to find threadIdx, blockIdx, blockDim and gridDim.
void describe_coordinates(llvm::Module& module);

// exports.cpp: adds the abi::Contents.
void add_contents(llvm::Module& module, const std::vector<Kernel>& kernels, const Gpu& gpu);

}  // namespace hit::compiler
