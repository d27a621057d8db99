// How each value differs from one lane of a gang to the next.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Instructions.h>

namespace hit::compiler {

struct Shape {
  enum Kind {
    kExact,   // each lane has `stride` more than the one before
    kLikely,  // the same, unless a test at run time finds that something wraps
    kVarying,
  };
  Kind kind = kExact;
  int64_t stride = 0;

  bool is_uniform() const { return kind == kExact && stride == 0; }
  bool operator==(const Shape& other) const { return kind == other.kind && stride == other.stride; }
};

// Shapes start as narrow as they might be, and only ever widen.
class Shapes {
 public:
  explicit Shapes(unsigned gang_size) : gang_size_(gang_size) {}

  Shape of(const llvm::Value* value) const { return shapes_.lookup(value); }
  // From the first lane to the last.
  int64_t span(int64_t stride) const { return stride * (gang_size_ - 1); }

  // Each is true if the shape has changed. Lanes that reach a phi by several ways make it vary.
  bool update(const llvm::Instruction& instruction);
  bool make_varying(const llvm::PHINode& phi) { return widen(phi, {Shape::kVarying}); }

 private:
  bool widen(const llvm::Instruction& instruction, Shape shape);
  Shape infer(const llvm::Instruction& instruction) const;
  Shape infer_arithmetic(const llvm::Instruction& instruction) const;
  Shape infer_bitwise(const llvm::Instruction& instruction) const;
  Shape infer_address(const llvm::GetElementPtrInst& address) const;
  llvm::ConstantRange bounds(const llvm::Value* value, int depth) const;

  unsigned gang_size_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
};

}  // namespace hit::compiler
