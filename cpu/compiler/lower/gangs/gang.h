// A gang is some neighbouring threads that run as the lanes of a vector. To the executor it is one
// thread of a coroutine, so it waits where they would, and waves take their turns in the same order.
//
//   prepare.cpp, private_memory.cpp  make a copy of the kernel in which only kLaneMarker varies
//   pinned_waits.cpp                 keeps its waits, and what it reads from them, in their places
//   shapes.cpp, plan.cpp             find how each value varies, and which lanes may be where
//   control.cpp                      writes the gang's function, with the help of
//   values.cpp, leaves.cpp           for what each instruction computes, and
//   effects.cpp, accesses.cpp        for what it does, in the active lanes of lanes.cpp, and
//   waits.cpp                        for its barriers, votes and shuffles
//   frames.cpp                       lets that function return at a wait, and go on from there
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "exec/abi.h"

namespace hit::compiler {

// Gives a thread its number within the gang.
inline constexpr char kLaneMarker[] = "__hit_lane";
// Reads from a vote or a shuffle. It takes the wait, the offset of a member of abi::Exchange, and a
// lane if that member is a table.
inline constexpr char kReadMarker[] = "__hit_read";

struct GangTarget {
  unsigned size;
  bool has_avx512;

  bool is_whole_wave() const { return abi::is_whole_wave(size); }
};

// A gang need not keep across a wait what it can load again.
inline void mark_invariant(llvm::LoadInst& load) {
  load.setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(load.getContext(), {}));
}

inline llvm::LoadInst* load_invariant(llvm::IRBuilderBase& builder, llvm::Type* type,
                                      llvm::Value* address) {
  llvm::LoadInst* load = builder.CreateLoad(type, address);
  mark_invariant(*load);
  return load;
}

// prepare.cpp: true if gangs can probably run the kernel, and sooner than another form would.
bool suits_gangs(llvm::Function& kernel);

// prepare.cpp: these come before and after the copy is optimised. False if gangs can't run it.
bool prepare_for_optimiser(llvm::Function& kernel, const GangTarget& target);
void prepare_for_vectors(llvm::Function& kernel, const GangTarget& target);

// prepare.cpp
llvm::Value* call_lane_marker(llvm::IRBuilderBase& builder, const GangTarget& target);
llvm::Value* load_frame(llvm::IRBuilderBase& builder, llvm::Value* thread);

// pinned_waits.cpp: keeps the optimiser from moving a wait, or a read of what others brought to it.
void pin_waits(llvm::Function& kernel);
// pinned_waits.cpp: the wait that the instruction reads from, or null.
const llvm::Value* wait_read_by(const llvm::Instruction& instruction);
// pinned_waits.cpp: true if the lanes of a wave wait for each other anywhere but at barriers.
bool waits_within_wave(llvm::Function& kernel);
// pinned_waits.cpp: a whole wave passes most waits without stopping. In a loop it must still let the
// other waves run, since it may be waiting for one of them.
void give_way_in_loops(llvm::Function& kernel);
// pinned_waits.cpp: true if only kReadMarker reads from the votes and shuffles.
bool names_all_reads(llvm::Function& kernel);

// private_memory.cpp: moves the threads' variables into the frame, which grows. False if it can't.
bool move_variables_to_frame(llvm::Function& kernel, const GangTarget& target,
                             uint64_t& frame_bytes);

// control.cpp: a function with the kernel's parameters that runs a gang, or null if none can.
llvm::Function* make_gang_function(llvm::Function& kernel, const GangTarget& target);

// frames.cpp: the frame grows by what is kept across waits.
void make_resumable(llvm::Function& entry, uint64_t& frame_bytes);

}  // namespace hit::compiler
