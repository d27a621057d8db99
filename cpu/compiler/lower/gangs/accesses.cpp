// A gang's loads and stores: one vector where its threads' addresses lie close and evenly spaced, else
// a gather or a scatter, else one thread after another.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>

#include "compiler/lower/gangs/lanes.h"
#include "compiler/lower/ir.h"

namespace hit::compiler {

using namespace llvm;

namespace {

// From this many elements apart, a gather is as quick as picking them out of whole vectors.
constexpr int64_t kMaxElementsApart = 4;
// x86 faults on a thread's vector of this size unless it is aligned, and reports rely on that.
constexpr uint64_t kVectorAlignment = 16;

class GangAccess {
 public:
  GangAccess(ActiveLanes& lanes, Instruction& access)
      : lanes_(lanes),
        builder_(lanes.builder),
        values_(lanes.values),
        access_(access),
        store_(dyn_cast<StoreInst>(&access)),
        address_(getLoadStorePointerOperand(&access)),
        type_(getLoadStoreType(&access)),
        layout_(access.getModule()->getDataLayout()),
        leaves_(leaves_of(type_, layout_)),
        element_(leaves_.front().type),
        element_bytes_(layout_.getTypeStoreSize(element_)) {}

  Leaves emit() {
    // A vector access can't be volatile, so it might be split, or dropped if nothing uses it.
    const bool is_unused = store_ == nullptr && access_.use_empty();
    const bool must_be_whole =
        access_.isAtomic() || (access_.isVolatile() && (leaves_.size() > 1 || is_unused));
    if (must_be_whole || type_->isAggregateType() || element_->isIntegerTy(1)) {
      return lanes_.one_by_one(access_);
    }
    lanes_.note_active();
    const Shape shape = values_.shape(address_);
    const auto otherwise = [&] { return anywhere(); };
    if (shape.kind == Shape::kVarying) return anywhere();
    if (shape.stride == 0) {
      return lanes_.choose(
          values_.holds(address_), [&] { return at_one_place(); }, otherwise);
    }
    const int64_t apart = shape.stride / element_bytes_;
    const bool has_gaps = apart != static_cast<int64_t>(leaves_.size());
    if (shape.stride % element_bytes_ != 0 || apart < static_cast<int64_t>(leaves_.size()) ||
        apart > kMaxElementsApart || (has_gaps && !has_cheap_masks())) {
      return anywhere();
    }
    Value* is_usual = values_.holds(address_);
    if (needs_alignment()) {
      Value* bits = builder_.CreateOr(as_number(values_.first(address_)), shape.stride);
      is_usual = builder_.CreateAnd(builder_.CreateIsNull(misalignment(bits)), is_usual);
    }
    if (!has_cheap_masks()) {
      is_usual = builder_.CreateAnd(builder_.CreateAndReduce(lanes_.mask), is_usual);
    }
    return lanes_.choose(
        is_usual, [&] { return evenly_spaced(apart); }, otherwise);
  }

 private:
  // AVX2 masks only words and has no scatter, and some processors make a masked store very slowly.
  bool has_cheap_masks() const {
    return lanes_.target.has_avx512 || (store_ == nullptr && element_bytes_ >= 4);
  }

  bool needs_alignment() const {
    return getLoadStoreAlignment(&access_).value() >= kVectorAlignment &&
           layout_.getTypeStoreSize(type_) >= kVectorAlignment;
  }

  Value* as_number(Value* address) {
    return builder_.CreatePtrToInt(address, layout_.getIntPtrType(address->getType()));
  }

  Value* misalignment(Value* number) { return builder_.CreateAnd(number, kVectorAlignment - 1); }

  // Of the threads that store to one place, the last has its way.
  Leaves at_one_place() {
    Instruction* copy = access_.clone();
    copy->dropUnknownNonDebugMetadata();
    copy->setOperand(copy->getNumOperands() - 1, values_.first(address_));
    Leaves leaves;
    if (store_ != nullptr) {
      Value* zeros = builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, lanes_.bits(lanes_.mask),
                                                    builder_.getTrue());
      Value* last = builder_.CreateXor(zeros, 63);
      for (Value* leaf : values_.leaves(store_->getValueOperand())) {
        leaves.push_back(builder_.CreateExtractElement(leaf, last));
      }
      copy->setOperand(0, put_together(builder_, type_, leaves));
      builder_.Insert(copy);
      return {};
    }
    for (Value* leaf : take_apart(builder_, builder_.Insert(copy))) {
      leaves.push_back(values_.splat(leaf));
    }
    return leaves;
  }

  // Stores miss the cache one after another, since the gang's own bookkeeping lies between them.
  void prefetch(Value* address) {
    Value *to_write = builder_.getInt32(1), *nearest = builder_.getInt32(3), *data = to_write;
    builder_.CreateIntrinsic(Intrinsic::prefetch, {address->getType()},
                             {address, to_write, nearest, data});
  }

  Leaves evenly_spaced(unsigned apart) {
    const unsigned size = lanes_.target.size, count = leaves_.size();
    Value* start = values_.first(address_);
    const uint64_t distance = uint64_t{apart} * element_bytes_ << abi::Gang::kDistanceShift;
    lanes_.note(offsetof(abi::Gang, spaced),
                builder_.CreateAdd(as_number(start), builder_.getInt64(distance)));

    // For each element in memory: its lane, and its place among the leaves if they lay end to end.
    SmallVector<int> lane_of, source_of;
    for (unsigned i = 0; i < size * apart; ++i) {
      lane_of.push_back(i % apart < count ? i / apart : size);
      source_of.push_back(i % apart < count ? i % apart * size + i / apart : 0);
    }
    Value* none = Constant::getNullValue(lanes_.mask->getType());
    Value* mask =
        apart == 1 ? lanes_.mask : builder_.CreateShuffleVector(lanes_.mask, none, lane_of);
    if (store_ != nullptr) {
      const Leaves stored = values_.leaves(store_->getValueOperand());
      Value* whole = count == 1 ? stored.front() : concatenateVectors(builder_, stored);
      if (apart != 1) whole = builder_.CreateShuffleVector(whole, source_of);
      if (isa<Argument>(getUnderlyingObject(address_))) prefetch(start);
      if (has_cheap_masks()) {
        builder_.CreateMaskedStore(whole, start, Align(1), mask);
      } else {
        builder_.CreateAlignedStore(whole, start, Align(1));
      }
      return {};
    }
    Type* type = FixedVectorType::get(element_, size * apart);
    Value* whole = nullptr;
    if (has_cheap_masks()) {
      whole = builder_.CreateMaskedLoad(type, start, Align(1), mask, Constant::getNullValue(type));
    } else {
      whole = builder_.CreateAlignedLoad(type, start, Align(1));
    }
    Leaves loaded;
    for (unsigned leaf = 0; leaf < count; ++leaf) {
      loaded.push_back(builder_.CreateShuffleVector(whole, createStrideMask(leaf, apart, size)));
    }
    return loaded;
  }

  Leaves anywhere() {
    if (!has_cheap_masks() || element_bytes_ < 4 || needs_alignment()) {
      // The code generator would otherwise split a vector up, and miss that it is misaligned.
      return lanes_.one_by_one(access_, [&](Instruction& copy) {
        if (!needs_alignment()) return;
        if (auto* load = dyn_cast<LoadInst>(&copy)) load->setVolatile(true);
        if (auto* store = dyn_cast<StoreInst>(&copy)) store->setVolatile(true);
      });
    }
    Value* addresses = values_.vector(address_);
    lanes_.note(offsetof(abi::Gang, scattered), addresses);
    lanes_.note(offsetof(abi::Gang, spaced), builder_.getInt64(0));
    const Leaves stored = store_ != nullptr ? values_.leaves(store_->getValueOperand()) : Leaves();
    const Align alignment(element_bytes_);  // LLVM wants that much, though x86 doesn't.
    Type* type = values_.vector_type(element_);
    Leaves loaded;
    for (size_t i = 0; i < leaves_.size(); ++i) {
      Value* own = builder_.CreateConstGEP1_64(builder_.getInt8Ty(), addresses, leaves_[i].offset);
      if (store_ != nullptr) {
        builder_.CreateMaskedScatter(stored[i], own, alignment, lanes_.mask);
      } else {
        loaded.push_back(builder_.CreateMaskedGather(type, own, alignment, lanes_.mask,
                                                     Constant::getNullValue(type)));
      }
    }
    return loaded;
  }

  ActiveLanes& lanes_;
  IRBuilderBase& builder_;
  GangValues& values_;
  Instruction& access_;
  StoreInst* store_;  // null for a load
  Value* address_;
  Type* type_;
  const DataLayout& layout_;
  SmallVector<Leaf, 4> leaves_;
  Type* element_;
  int64_t element_bytes_;
};

}  // namespace

Leaves access_memory(ActiveLanes& lanes, Instruction& access) {
  return GangAccess(lanes, access).emit();
}

}  // namespace hit::compiler
