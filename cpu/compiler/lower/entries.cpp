// Makes each kernel an abi::KernelRecord::run, and tells device code which thread it is.
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/lower/gangs/gang.h"
#include "compiler/lower/ir.h"
#include "compiler/lower/row_loop.h"
#include "compiler/lower/steps.h"

namespace hit::compiler {

using namespace llvm;

namespace {

static_assert(offsetof(abi::Thread, place) == 0, "a thread's address is also its place's");

Value* load_pointer(IRBuilderBase& builder, Value* base, size_t offset) {
  return builder.CreateLoad(builder.getPtrTy(), field_address(builder, base, offset));
}

void resolve_markers(Function& function, Value* thread, Value* block, Value* place) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    Value* meaning = is_call_to(instruction, kThreadMarker)  ? thread
                     : is_call_to(instruction, kBlockMarker) ? block
                     : is_call_to(instruction, kPlaceMarker) ? place
                                                             : nullptr;
    if (meaning == nullptr) continue;
    instruction.replaceAllUsesWith(meaning);
    instruction.eraseFromParent();
  }
}

// A function that wasn't inlined asks the executor.
void resolve_markers_at_run_time(Function& function) {
  const bool has_markers = any_of(instructions(function), [](const Instruction& i) {
    return is_call_to(i, kThreadMarker) || is_call_to(i, kBlockMarker) ||
           is_call_to(i, kPlaceMarker);
  });
  if (!has_markers) return;
  IRBuilder<> builder(&function.front().front());
  Value* thread = call_host(builder, offsetof(abi::Host, current_thread), builder.getPtrTy(), {});
  resolve_markers(function, thread, load_pointer(builder, thread, offsetof(abi::Thread, block)),
                  thread);
}

// True if code outside the kernel may ask which thread is running, or if running a thread twice to
// learn which one crashed would mislead.
bool must_track_place(const Function& kernel) {
  return any_of(instructions(kernel), [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (call == nullptr) return instruction.isAtomic();
    return !isa<IntrinsicInst>(call) && !call->onlyReadsMemory() && !call->onlyAccessesArgMemory();
  });
}

class EntryBuilder {
 public:
  explicit EntryBuilder(Kernel& kernel)
      : kernel_(kernel), builder_(kernel.function->getContext()) {}

  void build(const DataLayout& device_layout) {
    Function& old = *kernel_.function;
    const bool is_gang = kernel_.gang_size != 0;
    const bool loops = !is_gang && (kernel_.flags & abi::KernelRecord::kWaits) == 0;
    if (loops && must_track_place(old)) kernel_.flags |= abi::KernelRecord::kTracksPlace;
    const auto nest = loops ? find_restartable_nest(old) : std::vector<RestartableLoop>{};
    BasicBlock* body = &old.front();
    take_over(old);

    builder_.SetInsertPoint(BasicBlock::Create(builder_.getContext(), "", entry_, body));
    for (Instruction& instruction : make_early_inc_range(*body)) {
      const auto* variable = dyn_cast<AllocaInst>(&instruction);
      if (variable != nullptr && isa<Constant>(variable->getArraySize())) {
        instruction.moveBefore(entry_->front(), entry_->front().end());
      }
    }
    Value* block = load_pointer(builder_, thread(), offsetof(abi::Thread, block));
    Value* place = thread();
    if (!is_gang) {
      // Private copies can't alias the kernel's stores, so they end up in registers.
      block = copy(block, sizeof(abi::Block));
      place = copy(place, sizeof(abi::Place));
    }
    unpack_arguments(old, load_pointer(builder_, block, offsetof(abi::Block, arguments)),
                     device_layout);
    if (is_gang) {
      for (Instruction& instruction : entry_->front()) {
        if (auto* load = dyn_cast<LoadInst>(&instruction)) mark_invariant(*load);
      }
    }
    if (loops) {
      const bool tracks = kernel_.flags & abi::KernelRecord::kTracksPlace;
      loop_over_row(builder_, {body, entry_->getArg(1), place, tracks ? thread() : nullptr, nest});
    } else {
      builder_.CreateBr(body);
    }
    resolve_markers(*entry_, thread(), block, place);
    old.eraseFromParent();
    kernel_.function = entry_;
  }

 private:
  Value* thread() const { return entry_->getArg(0); }

  void take_over(Function& old) {
    auto* type = FunctionType::get(builder_.getVoidTy(),
                                   {builder_.getPtrTy(), builder_.getInt32Ty()}, false);
    entry_ = Function::Create(type, old.getLinkage(), "", old.getParent());
    entry_->takeName(&old);
    entry_->setVisibility(old.getVisibility());
    entry_->addFnAttrs(AttrBuilder(old.getContext(), old.getAttributes().getFnAttrs()));
    entry_->setSubprogram(old.getSubprogram());
    move_body(old, *entry_);
    old.replaceAllUsesWith(entry_);
  }

  Value* copy(Value* source, size_t size) {
    AllocaInst* local = builder_.CreateAlloca(ArrayType::get(builder_.getInt8Ty(), size));
    local->setAlignment(Align(8));
    builder_.CreateMemCpy(local, Align(8), source, Align(8), size);
    return local;
  }

  // A struct arrives by reference to its bytes among the arguments.
  void unpack_arguments(Function& old, Value* arguments, const DataLayout& layout) {
    uint64_t offset = 0;
    for (Argument& argument : old.args()) {
      const bool by_reference = argument.hasByRefAttr();
      Type* type = by_reference ? argument.getParamByRefType() : argument.getType();
      const Align alignment = layout.getValueOrABITypeAlignment(
          by_reference ? argument.getParamAlign() : MaybeAlign(), type);
      offset = alignTo(offset, alignment);
      Value* address = field_address(builder_, arguments, offset);
      argument.replaceAllUsesWith(
          by_reference ? address : builder_.CreateAlignedLoad(type, address, alignment));
      const uint64_t size = layout.getTypeAllocSize(type);
      kernel_.argument_layout.insert(kernel_.argument_layout.end(), {offset, size});
      offset += size;
    }
  }

  Kernel& kernel_;
  IRBuilder<> builder_;
  Function* entry_ = nullptr;
};

}  // namespace

void make_entries(Module& module, std::vector<Kernel>& kernels, const DataLayout& device_layout) {
  for (Function& function : module) {
    if (!is_kernel(function)) resolve_markers_at_run_time(function);
  }
  for (Kernel& kernel : kernels) EntryBuilder(kernel).build(device_layout);
}

}  // namespace hit::compiler
