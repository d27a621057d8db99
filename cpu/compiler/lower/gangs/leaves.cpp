#include "compiler/lower/gangs/leaves.h"

namespace hit::compiler {

using namespace llvm;

namespace {

constexpr size_t kMaxLeaves = 16;

bool is_compound(const Type* type) { return type->isAggregateType() || type->isVectorTy(); }

uint64_t member_count(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

Type* member_type(const Type* type, unsigned index) {
  return type->getContainedType(type->isStructTy() ? index : 0);
}

size_t leaf_count(const Type* type) {
  if (!is_compound(type)) return 1;
  if (!type->isStructTy()) return member_count(type) * leaf_count(member_type(type, 0));
  size_t count = 0;
  for (const Type* member : type->subtypes()) count += leaf_count(member);
  return count;
}

}  // namespace

bool has_leaves(Type* type) {
  if (is_compound(type)) {
    return leaf_count(type) - 1 < kMaxLeaves && all_of(type->subtypes(), has_leaves);
  }
  return type->isPointerTy() || type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() && is_contained({1U, 8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
}

SmallVector<Leaf, 4> leaves_of(Type* type, const DataLayout& layout) {
  if (!is_compound(type)) return {{type, 0}};
  SmallVector<Leaf, 4> leaves;
  for (unsigned i = 0; i < member_count(type); ++i) {
    Type* member = member_type(type, i);
    uint64_t offset = i * layout.getTypeAllocSize(member);
    if (auto* record = dyn_cast<StructType>(type)) {
      offset = layout.getStructLayout(record)->getElementOffset(i);
    }
    for (const Leaf& leaf : leaves_of(member, layout)) {
      leaves.push_back({leaf.type, offset + leaf.offset});
    }
  }
  return leaves;
}

size_t first_leaf(Type* type, ArrayRef<unsigned> indices) {
  size_t first = 0;
  for (const unsigned index : indices) {
    for (unsigned i = 0; i < index; ++i) first += leaf_count(member_type(type, i));
    type = member_type(type, index);
  }
  return first;
}

Leaves take_apart(IRBuilderBase& builder, Value* value) {
  const Type* type = value->getType();
  if (!is_compound(type)) return {value};
  Leaves leaves;
  for (unsigned i = 0; i < member_count(type); ++i) {
    append_range(leaves,
                 take_apart(builder, type->isVectorTy() ? builder.CreateExtractElement(value, i)
                                                        : builder.CreateExtractValue(value, i)));
  }
  return leaves;
}

Value* put_together(IRBuilderBase& builder, Type* type, ArrayRef<Value*> leaves) {
  if (!is_compound(type)) return leaves.front();
  Value* whole = PoisonValue::get(type);
  for (unsigned i = 0; i < member_count(type); ++i) {
    Value* member =
        put_together(builder, member_type(type, i), leaves.drop_front(first_leaf(type, i)));
    whole = type->isVectorTy() ? builder.CreateInsertElement(whole, member, i)
                               : builder.CreateInsertValue(whole, member, i);
  }
  return whole;
}

}  // namespace hit::compiler
