#include "compiler/lower/gangs/shapes.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/lower/gangs/gang.h"
#include "compiler/lower/ir.h"

namespace hit::compiler {

using namespace llvm;

namespace {

constexpr Shape kVarying{Shape::kVarying};

// Strides and their factors stay so small that a gang spans far less than an int's range.
constexpr unsigned kStrideBits = 20;

bool is_word(const Type* type) {
  return type->isPointerTy() || type->isIntegerTy(32) || type->isIntegerTy(64);
}

Shape shape_with(Shape::Kind kind, int64_t stride) {
  return kind != Shape::kVarying && isInt<kStrideBits>(stride) ? Shape{kind, stride} : kVarying;
}

Shape either(Shape a, Shape b) {
  return a.stride == b.stride ? shape_with(std::max(a.kind, b.kind), a.stride) : kVarying;
}

std::optional<int64_t> small_constant(const Value* value) {
  const auto* constant = dyn_cast<ConstantInt>(value);
  if (constant == nullptr || !isInt<kStrideBits>(constant->getSExtValue())) return std::nullopt;
  return constant->getSExtValue();
}

// Each thread must do these for itself, even with the same operands.
bool counts_threads(const Instruction& instruction) {
  if (const auto* call = dyn_cast<CallBase>(&instruction)) {
    return !call->onlyReadsMemory() && !call->isInlineAsm() && !isa<MemIntrinsic>(call);
  }
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction);
}

}  // namespace

bool Shapes::update(const Instruction& instruction) {
  const auto* phi = dyn_cast<PHINode>(&instruction);
  if (phi == nullptr) return widen(instruction, infer(instruction));
  bool changed = false;
  for (const Value* incoming : phi->incoming_values()) {
    const bool is_known = !isa<Instruction>(incoming) || shapes_.count(incoming) != 0;
    if (is_known) changed |= widen(*phi, of(incoming));
  }
  return changed;
}

bool Shapes::widen(const Instruction& instruction, Shape shape) {
  const auto [entry, is_new] = shapes_.try_emplace(&instruction, shape);
  const Shape before = std::exchange(entry->second, either(entry->second, shape));
  return is_new || !(before == entry->second);
}

Shape Shapes::infer(const Instruction& instruction) const {
  if (isa<CallBase>(instruction)) {
    if (is_call_to(instruction, kLaneMarker)) return {Shape::kExact, 1};
    if (wait_kind(instruction)) return {};
    if (is_call_to(instruction, kReadMarker)) {
      return of(instruction.getOperand(2)).is_uniform() ? Shape{} : kVarying;
    }
  }
  if (counts_threads(instruction)) return kVarying;
  bool is_uniform = true;
  for (const Value* operand : instruction.operands()) {
    const Shape shape = of(operand);
    if (shape.kind == Shape::kVarying) return kVarying;
    is_uniform &= shape.is_uniform();
  }
  if (is_uniform) return {};
  if (!is_word(instruction.getType())) return kVarying;
  if (instruction.isBitwiseLogicOp()) return infer_bitwise(instruction);
  if (instruction.isBinaryOp()) return infer_arithmetic(instruction);

  const Value* first = instruction.getOperand(0);
  switch (instruction.getOpcode()) {
    case Instruction::GetElementPtr:
      return infer_address(cast<GetElementPtrInst>(instruction));
    case Instruction::Select:
      return either(of(instruction.getOperand(1)), of(instruction.getOperand(2)));
    case Instruction::Trunc:
    case Instruction::Freeze:
    case Instruction::PtrToInt:
      return of(first);
    case Instruction::IntToPtr:
      return first->getType()->isIntegerTy(64) ? of(first) : kVarying;
    case Instruction::ZExt:
    case Instruction::SExt: {
      constexpr int kDepth = 6;
      const bool is_exact =
          of(first).kind == Shape::kExact && bounds(first, kDepth).isAllNonNegative();
      return {is_exact ? Shape::kExact : Shape::kLikely, of(first).stride};
    }
    default:
      return kVarying;
  }
}

Shape Shapes::infer_arithmetic(const Instruction& instruction) const {
  const Shape a = of(instruction.getOperand(0)), b = of(instruction.getOperand(1));
  const Shape::Kind kind = std::max(a.kind, b.kind);
  const unsigned operation = instruction.getOpcode();
  if (operation == Instruction::Add) return shape_with(kind, a.stride + b.stride);
  if (operation == Instruction::Sub) return shape_with(kind, a.stride - b.stride);
  if (operation == Instruction::Mul && a.stride == 0 && b.stride == 0) return {kind, 0};

  const std::optional<int64_t> constant = small_constant(instruction.getOperand(1));
  if (!constant) return kVarying;
  if (operation == Instruction::Mul) return shape_with(kind, a.stride * *constant);
  const unsigned width = instruction.getType()->getIntegerBitWidth();
  if (*constant <= 0 || (instruction.isShift() && *constant >= width)) return kVarying;
  if (a.stride == 0) return a;
  if (instruction.isShift() && *constant >= kStrideBits) return kVarying;
  const int64_t factor = instruction.isShift() ? int64_t{1} << *constant : *constant;
  if (operation == Instruction::Shl) return shape_with(kind, a.stride * factor);

  // A gang's threads are mostly of one wave, one row of a tile, and so on.
  if (a.stride < 0 || span(a.stride) >= factor) return kVarying;
  const bool is_remainder = operation == Instruction::URem || operation == Instruction::SRem;
  return {Shape::kLikely, is_remainder ? a.stride : 0};
}

// The stride remains if the bits in which lanes differ are left alone, and goes if they are cleared.
Shape Shapes::infer_bitwise(const Instruction& instruction) const {
  Shape a = of(instruction.getOperand(0)), b = of(instruction.getOperand(1));
  if (a.stride == 0) std::swap(a, b);
  if (a.stride < 0 || b.stride != 0) return kVarying;
  const auto* constant = dyn_cast<ConstantInt>(instruction.getOperand(1));
  if (a.stride == 0 || constant == nullptr) return {Shape::kLikely, a.stride};
  const uint64_t differing = (NextPowerOf2(span(a.stride)) - 1) & -(a.stride & -a.stride);
  const uint64_t touched = constant->getZExtValue() & differing;
  const bool is_and = instruction.getOpcode() == Instruction::And;
  if (touched == (is_and ? differing : 0)) return {Shape::kLikely, a.stride};
  return is_and && touched == 0 ? Shape{Shape::kLikely, 0} : kVarying;
}

Shape Shapes::infer_address(const GetElementPtrInst& address) const {
  const DataLayout& layout = address.getModule()->getDataLayout();
  Shape shape = of(address.getPointerOperand());
  for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
    const Shape index = of(step.getOperand());
    if (index.is_uniform()) continue;
    const int64_t size = layout.getTypeAllocSize(step.getIndexedType());
    if (!step.getOperand()->getType()->isIntegerTy(64) || !isInt<32>(size)) return kVarying;
    shape = shape_with(std::max(shape.kind, index.kind), shape.stride + index.stride * size);
  }
  return shape;
}

// Over all lanes, active or not. So no promise of the program's that nothing overflows counts here.
ConstantRange Shapes::bounds(const Value* value, int depth) const {
  const unsigned width = value->getType()->getIntegerBitWidth();
  if (is_call_to(*value, kLaneMarker)) return {APInt(width, 0), APInt(width, gang_size_)};
  const auto* operation = dyn_cast<BinaryOperator>(value);
  if (operation != nullptr && depth > 0) {
    return bounds(operation->getOperand(0), depth - 1)
        .binaryOp(operation->getOpcode(), bounds(operation->getOperand(1), depth - 1));
  }
  if (const auto* constant = dyn_cast<ConstantInt>(value)) return constant->getValue();
  const auto* load = dyn_cast<LoadInst>(value);
  const MDNode* range = load != nullptr ? load->getMetadata(LLVMContext::MD_range) : nullptr;
  return range != nullptr ? getConstantRangeFromMetadata(*range) : ConstantRange::getFull(width);
}

}  // namespace hit::compiler
