// What the steps of the lowering have in common.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <optional>
#include <string>

#include "compiler/llvm_version.h"
#include "exec/abi.h"
#include "text.h"

namespace hit::compiler {

// Attributes that carry facts from one step to a later one. An export's value is its name.
inline constexpr char kExportTag[] = "hit-export";
inline constexpr char kSharedTag[] = "hit-shared";
inline constexpr char kProgramTag[] = "hit-program";  // a function that isn't from the library

// Metadata on an access that was GCN assembly, which libraries write where they need an atomic one.
inline constexpr char kFromAssemblyTag[] = "hit-assembly";

// Metadata on an atomic that no other core can see.
inline constexpr char kWithinBlockTag[] = "hit-within-block";

// HIP's function for that, which never returns.
inline constexpr char kFailedAssertion[] = "device.__assert_fail";

// The names that the device library leaves to the lowering: see devicelib/context.h.
inline constexpr char kHostVariable[] = "__hit_host";
inline constexpr char kThreadMarker[] = "__hit_thread";
inline constexpr char kBlockMarker[] = "__hit_block";
inline constexpr char kPlaceMarker[] = "__hit_place";
inline constexpr char kWaitMarker[] = "__hit_wait";
inline constexpr char kPollMarker[] = "__hit_poll";

inline bool is_kernel(const llvm::Function& function) {
  return function.hasFnAttribute(kExportTag);
}

// The counters of --hit-coverage, and the tables that give them their meaning.
inline bool is_coverage_data(const llvm::Value& value) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value);
  return variable != nullptr && starts_with(variable->getSection(), {"__llvm_prf_", "__llvm_cov"});
}

bool is_call_to(const llvm::Value& value, llvm::StringRef name);

// The kind of wait, if the instruction is one.
std::optional<abi::Wait> wait_kind(const llvm::Instruction& instruction);
llvm::CallInst* insert_wait(llvm::Instruction* before, abi::Wait wait,
                            llvm::Value* operand = nullptr);

// Lets the optimiser move the call, or drop it.
void make_pure(llvm::CallInst& call);

// Calls kThreadMarker, kBlockMarker or kPlaceMarker.
llvm::Value* call_marker(llvm::IRBuilderBase& builder, llvm::StringRef name);

// `offset` is that of a member of abi::Host.
llvm::CallInst* call_host(llvm::IRBuilderBase& builder, size_t offset, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments);
// That offset, if the value is such a call.
std::optional<size_t> host_service(const llvm::Value& value);
llvm::GlobalVariable* host_variable(llvm::Module& module);

llvm::Value* field_address(llvm::IRBuilderBase& builder, llvm::Value* base, size_t offset);
llvm::Constant* add_constant(llvm::Module& module, llvm::Constant* value);
llvm::Constant* add_string(llvm::Module& module, llvm::StringRef text);

// "file:line" in the program's own source, even if the instruction came from one of HIP's headers.
std::string source_location(const llvm::Instruction& instruction);
// The same with its inlined callers, as abi::Access has it.
std::string source_trace(const llvm::Instruction& instruction);
std::string full_path(const llvm::DIScope& scope);
bool is_toolchain_header(llvm::StringRef path);

// True for the executor's records, which the inlined device library reads.
bool is_executor_data(const llvm::Value* address);

// Of a fence or an atomic access.
abi::Scope scope_of(const llvm::Instruction& atomic);

// True for a load, and for an atomic update that serves as one.
bool leaves_memory_unchanged(const llvm::Instruction& read);

// True for what gives a thread the same value each time: arithmetic, its place, its arguments.
bool is_repeatable(const llvm::Instruction& instruction);

struct MemoryAccess {
  llvm::Value* address;
  llvm::Value* size;
  bool writes;
};

// A memcpy has two; an atomic update counts as a write.
llvm::SmallVector<MemoryAccess, 2> memory_accesses(llvm::Instruction& instruction);

}  // namespace hit::compiler
