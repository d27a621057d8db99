// The waits of a kernel that is to run as gangs, and its reads of what the lanes brought to them.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "compiler/lower/gangs/gang.h"
#include "compiler/lower/ir.h"

namespace hit::compiler {

using namespace llvm;

namespace {

bool is_cross_lane(const Value& value) {
  const auto* instruction = dyn_cast<Instruction>(&value);
  return instruction != nullptr && wait_kind(*instruction) == abi::Wait::kCrossLane;
}

// An address as a base, some constant bytes, and some that are computed unless that is null.
struct AddressParts {
  Value* base;
  uint64_t constant = 0;
  Value* computed = nullptr;
};

// Versions of LLVM spell one address with different chains of types.
AddressParts parts_of_address(IRBuilderBase& builder, LoadInst& load) {
  const DataLayout& layout = load.getModule()->getDataLayout();
  AddressParts parts{load.getPointerOperand()};
  while (auto* address = dyn_cast<GetElementPtrInst>(parts.base)) {
    for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
      const auto* index = dyn_cast<ConstantInt>(step.getOperand());
      const uint64_t size = layout.getTypeAllocSize(step.getIndexedType());
      if (StructType* record = step.getStructTypeOrNull()) {
        parts.constant += layout.getStructLayout(record)->getElementOffset(index->getZExtValue());
      } else if (index != nullptr) {
        parts.constant += index->getSExtValue() * size;
      } else {
        Value* bytes =
            builder.CreateMul(builder.CreateSExtOrTrunc(step.getOperand(), builder.getInt32Ty()),
                              builder.getInt32(size));
        parts.computed =
            parts.computed != nullptr ? builder.CreateAdd(parts.computed, bytes) : bytes;
      }
    }
    parts.base = address->getPointerOperand();
  }
  return parts;
}

// Replaces the load by a call of kReadMarker, unless it is unclear which member it reads.
void name_read(LoadInst& load) {
  IRBuilder<> builder(&load);
  const AddressParts address = parts_of_address(builder, load);
  if (!is_cross_lane(*address.base)) return;
  const auto replace = [&](size_t member, Value* lane) {
    const FunctionCallee marker = load.getModule()->getOrInsertFunction(
        kReadMarker, builder.getInt64Ty(), builder.getPtrTy(), lane->getType(), lane->getType());
    CallInst* read = builder.CreateCall(marker, {address.base, builder.getInt32(member), lane});
    read->setConvergent();
    read->addFnAttr(Attribute::NoMerge);
    load.replaceAllUsesWith(builder.CreateTrunc(read, load.getType()));
    load.eraseFromParent();
  };
  for (const size_t table : {offsetof(abi::Exchange, low), offsetof(abi::Exchange, high)}) {
    const uint64_t bytes = address.constant - table;
    const bool is_within =
        address.computed != nullptr ? bytes == 0 : bytes < abi::kMaxWaveSize * sizeof(uint32_t);
    if (!is_within || !load.getType()->isIntegerTy(32)) continue;
    Value* offset = address.computed != nullptr ? address.computed : builder.getInt32(bytes);
    return replace(table, builder.CreateUDiv(offset, builder.getInt32(sizeof(uint32_t))));
  }
  for (const size_t mask : {offsetof(abi::Exchange, active), offsetof(abi::Exchange, nonzero)}) {
    if (address.constant == mask && address.computed == nullptr &&
        load.getType()->isIntegerTy(64)) {
      return replace(mask, builder.getInt32(0));
    }
  }
}

}  // namespace

void pin_waits(Function& kernel) {
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    if (wait_kind(instruction) == abi::Wait::kStride) {
      instruction.eraseFromParent();  // Which loops are left is known only afterwards.
    } else if (wait_kind(instruction)) {
      cast<CallInst>(instruction).setConvergent();
      cast<CallInst>(instruction).addFnAttr(Attribute::NoMerge);
    } else if (auto* load = dyn_cast<LoadInst>(&instruction); load && wait_read_by(*load)) {
      load->setVolatile(true);
      name_read(*load);
    }
  }
}

const Value* wait_read_by(const Instruction& instruction) {
  if (is_call_to(instruction, kReadMarker)) return instruction.getOperand(0);
  const auto* load = dyn_cast<LoadInst>(&instruction);
  if (load == nullptr) return nullptr;
  const Value* record = getUnderlyingObject(load->getPointerOperand(), /*MaxLookup=*/0);
  return is_call_to(*record, kWaitMarker) ? record : nullptr;
}

bool waits_within_wave(Function& kernel) {
  return any_of(instructions(kernel), [](const Instruction& instruction) {
    return is_cross_lane(instruction) || wait_kind(instruction) == abi::Wait::kLockStep;
  });
}

void give_way_in_loops(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    const BasicBlock* latch = loop->getLoopLatch();
    bool waits = false, meets_other_waves = false;
    for (const BasicBlock* block : loop->blocks()) {
      if (loops.getLoopFor(block) != loop) continue;
      for (const Instruction& instruction : *block) {
        const std::optional<abi::Wait> wait = wait_kind(instruction);
        if (!wait) continue;
        waits = true;
        meets_other_waves |= (is_barrier(*wait) || wait == abi::Wait::kStride) &&
                             latch != nullptr && dominators.dominates(block, latch);
      }
    }
    if (waits && !meets_other_waves) {
      insert_wait(&*loop->getHeader()->getFirstInsertionPt(), abi::Wait::kStride);
    }
  }
}

bool names_all_reads(Function& kernel) {
  return all_of(instructions(kernel), [](const Instruction& instruction) {
    return !is_cross_lane(instruction) || all_of(instruction.users(), [](const User* user) {
      return is_call_to(*user, kReadMarker);
    });
  });
}

}  // namespace hit::compiler
