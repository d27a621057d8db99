// Everything that differs between the versions of LLVM that we build with.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/Function.h>

#if LLVM_VERSION_MAJOR >= 17
#include <llvm/TargetParser/Host.h>
#else
#include <llvm/Support/Host.h>
#endif

namespace hit::compiler {

// The type that LLVM's functions take optional values in.
#if LLVM_VERSION_MAJOR >= 16
template <typename T>
using LlvmOptional = std::optional<T>;
#else
template <typename T>
using LlvmOptional = llvm::Optional<T>;
#endif

// The attributes that limit which memory a function touches.
inline constexpr llvm::Attribute::AttrKind kMemoryAttributes[] = {
#if LLVM_VERSION_MAJOR >= 16
    llvm::Attribute::Memory,
#else
    llvm::Attribute::ReadNone,
    llvm::Attribute::ReadOnly,
    llvm::Attribute::WriteOnly,
    llvm::Attribute::ArgMemOnly,
    llvm::Attribute::InaccessibleMemOnly,
    llvm::Attribute::InaccessibleMemOrArgMemOnly,
#endif
};

// Gives an empty function the blocks of another.
inline void move_body(llvm::Function& from, llvm::Function& to) {
#if LLVM_VERSION_MAJOR >= 16
  to.splice(to.end(), &from);
#else
  to.getBasicBlockList().splice(to.end(), from.getBasicBlockList());
#endif
}

}  // namespace hit::compiler
