// What stands for each of a thread's values in its gang's function.
#pragma once

#include "compiler/lower/gangs/gang.h"
#include "compiler/lower/gangs/leaves.h"
#include "compiler/lower/gangs/shapes.h"

namespace hit::compiler {

// All of its functions may add instructions where the builder is.
class GangValues {
 public:
  GangValues(llvm::IRBuilderBase& builder, const Shapes& shapes, const GangTarget& target)
      : builder_(builder), shapes_(shapes), target_(target) {}

  Shape shape(const llvm::Value* value) const { return shapes_.of(value); }
  llvm::VectorType* vector_type(llvm::Type* element) const;
  llvm::Value* splat(llvm::Value* scalar) {
    return builder_.CreateVectorSplat(target_.size, scalar);
  }
  llvm::Value* spread(llvm::Value* first, int64_t stride);

  // For a value that has a stride: the first lane's, and whether the stride holds this time.
  llvm::Value* first(llvm::Value* value) const;
  llvm::Value* holds(llvm::Value* value) const;
  // For any value.
  Leaves leaves(llvm::Value* value);
  llvm::Value* vector(llvm::Value* value) { return leaves(value).front(); }

  // All that stands for a value if it is taken to have this shape, in the order that define() wants.
  Leaves parts(llvm::Value* value, Shape as);
  void define(const llvm::Value& value, Leaves parts) { parts_[&value] = std::move(parts); }

  // Defines a value that isn't varying. An effect of its instruction happens once.
  void compute_first(llvm::Instruction& instruction);
  // Empty if the instruction has an effect, may fault, or has no vector form.
  Leaves compute_leaves(llvm::Instruction& instruction);

 private:
  llvm::Value* stride_survives(llvm::Instruction& instruction, llvm::Instruction& on_first);
  Leaves rearrange(llvm::Instruction& instruction);
  Leaves reinterpret(const Leaves& from, llvm::Type* type);
  llvm::Value* compute_leaf(llvm::Instruction& instruction, size_t leaf);

  llvm::IRBuilderBase& builder_;
  const Shapes& shapes_;
  const GangTarget& target_;
  llvm::DenseMap<const llvm::Value*, Leaves> parts_;
  // The vector of a value with a stride is made only where it is needed, often on a slow path alone.
  llvm::DenseMap<std::pair<const llvm::Value*, const llvm::BasicBlock*>, Leaves> made_;
};

}  // namespace hit::compiler
