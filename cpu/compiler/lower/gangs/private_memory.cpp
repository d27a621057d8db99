// The variables that remain in memory, mostly arrays, get a place in the gang's frame.
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/lower/gangs/gang.h"
#include "compiler/lower/ir.h"

namespace hit::compiler {

using namespace llvm;

namespace {

// A thread with more is better off alone in the cache, and on a stack that has a guard.
constexpr uint64_t kMaxPrivateBytes = 4096;

// Adds the loads and stores through this address. False if it has any other use.
bool collect_accesses(Value& address, SmallVectorImpl<Instruction*>& accesses) {
  return all_of(address.uses(), [&](const Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst>(user)) return collect_accesses(*user, accesses);
    accesses.push_back(user);
    return isa<LoadInst>(user) ||
           (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex());
  });
}

// The size of the elements that all of these access, or 0 if there is none.
uint64_t element_size(ArrayRef<Instruction*> accesses, const DataLayout& layout) {
  uint64_t common = 0;
  for (Instruction* access : accesses) {
    Type* type = getLoadStoreType(access);
    const uint64_t size = layout.getTypeStoreSize(type);
    if (type->isVectorTy() || type->isAggregateType() || (common != 0 && size != common) ||
        getLoadStoreAlignment(access).value() < size) {
      return 0;
    }
    common = size;
  }
  return common;
}

// The threads' elements of one index lie side by side, so a gang accesses them as one vector.
void interleave(ArrayRef<Instruction*> accesses, uint64_t element, Value* start, Value* lane,
                unsigned gang_size) {
  for (Instruction* access : accesses) {
    IRBuilder<> builder(access);
    Use& address = access->getOperandUse(access->getNumOperands() - 1);
    Value* offset = builder.CreatePtrDiff(builder.getInt8Ty(), address, start);
    Value* row = builder.CreateGEP(builder.getInt8Ty(), start,
                                   builder.CreateMul(offset, builder.getInt64(gang_size)));
    address = builder.CreateGEP(builder.getIntNTy(8 * element), row, lane);
    if (auto* load = dyn_cast<LoadInst>(access)) load->setAlignment(Align(element));
    if (auto* store = dyn_cast<StoreInst>(access)) store->setAlignment(Align(element));
  }
}

}  // namespace

bool move_variables_to_frame(Function& kernel, const GangTarget& target, uint64_t& frame_bytes) {
  const DataLayout& layout = kernel.getParent()->getDataLayout();
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
    if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
  }
  uint64_t private_bytes = 0;
  for (AllocaInst* variable : variables) {
    if (!variable->isStaticAlloca() || variable->isArrayAllocation() ||
        variable->getAlign() > Align(alignof(abi::Gang))) {
      return false;
    }
    const uint64_t size =
        alignTo(layout.getTypeAllocSize(variable->getAllocatedType()), variable->getAlign());
    if ((private_bytes += size) > kMaxPrivateBytes) return false;

    IRBuilder<> builder(variable);
    frame_bytes = alignTo(frame_bytes, alignof(abi::Gang));
    Value* start = field_address(builder, load_frame(builder, call_marker(builder, kThreadMarker)),
                                 frame_bytes);
    frame_bytes += size * target.size;
    Value* lane = builder.CreateZExt(call_lane_marker(builder, target), builder.getInt64Ty());
    SmallVector<Instruction*> accesses;
    const uint64_t element =
        collect_accesses(*variable, accesses) ? element_size(accesses, layout) : 0;
    if (element != 0) {
      interleave(accesses, element, start, lane, target.size);
    } else {
      start = builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), size), start, lane);
    }
    variable->replaceAllUsesWith(start);
    variable->eraseFromParent();
  }
  return true;
}

}  // namespace hit::compiler
