// Makes a module that was compiled for amdgcn one for the host.
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"

namespace hit::compiler {

using namespace llvm;

namespace {

// Moves every pointer to address space 0.
class AddressSpaceFlattener final : public ValueMapTypeRemapper, public ValueMaterializer {
 public:
  void flatten(Module& module) {
    const std::vector<GlobalVariable*> variables = recreate_variables(module);
    for (Function& function : make_early_inc_range(module)) recreate_function(function);
    for (GlobalVariable* old : variables) {
      if (old->hasInitializer()) {
        cast<GlobalVariable>(values_[old])
            ->setInitializer(mapper_.mapConstant(*old->getInitializer()));
      }
    }
    for (Function& function : module) {
      mapper_.remapFunction(function);
      remove_casts(function);
    }
    values_.clear();
    for (GlobalVariable* old : variables) old->dropAllReferences();
    for (GlobalVariable* old : variables) {
      old->removeDeadConstantUsers();
      old->eraseFromParent();
    }
    rename_intrinsics(module);
  }

  Type* remapType(Type* type) override {
    if (type->isPointerTy()) return PointerType::get(type->getContext(), 0);
    if (Type* known = types_.lookup(type)) return known;
    SmallVector<Type*> parts;
    for (Type* part : type->subtypes()) parts.push_back(remapType(part));
    Type* flat = equal(parts, type->subtypes()) ? type : rebuild(type, parts);
    return types_[type] = flat;
  }

  Value* materialize(Value* value) override {
    auto* expression = dyn_cast<ConstantExpr>(value);
    if (expression == nullptr || expression->getOpcode() != Instruction::AddrSpaceCast)
      return nullptr;
    return MapValue(expression->getOperand(0), values_, kFlags, this, this);
  }

 private:
  static constexpr auto kFlags =
      static_cast<RemapFlags>(unsigned{RF_NoModuleLevelChanges} | unsigned{RF_IgnoreMissingLocals});

  static Type* rebuild(Type* type, ArrayRef<Type*> parts) {
    if (auto* array = dyn_cast<ArrayType>(type))
      return ArrayType::get(parts[0], array->getNumElements());
    if (auto* vector = dyn_cast<VectorType>(type))
      return VectorType::get(parts[0], vector->getElementCount());
    if (auto* function = dyn_cast<FunctionType>(type)) {
      return FunctionType::get(parts[0], parts.drop_front(), function->isVarArg());
    }
    return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
  }

  // Returns the old ones.
  std::vector<GlobalVariable*> recreate_variables(Module& module) {
    std::vector<GlobalVariable*> variables;
    for (GlobalVariable& variable : module.globals()) variables.push_back(&variable);
    for (GlobalVariable* old : variables) {
      auto* flat = new GlobalVariable(module, remapType(old->getValueType()), old->isConstant(),
                                      old->getLinkage(), nullptr, "", nullptr,
                                      GlobalValue::NotThreadLocal, 0);
      flat->copyAttributesFrom(old);
      flat->copyMetadata(old, 0);
      flat->takeName(old);
      values_[old] = flat;
    }
    return variables;
  }

  void recreate_function(Function& old) {
    auto* type = cast<FunctionType>(remapType(old.getFunctionType()));
    if (type == old.getFunctionType()) return;
    const std::string name = old.getName().str();
    old.setName("");
    Function* flat = Function::Create(type, old.getLinkage(), name, old.getParent());
    flat->copyAttributesFrom(&old);
    flat->copyMetadata(&old, 0);
    flat->stealArgumentListFrom(old);
    move_body(old, *flat);
    old.replaceAllUsesWith(flat);
    old.eraseFromParent();
  }

  static void remove_casts(Function& function) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (!isa<AddrSpaceCastInst>(instruction)) continue;
      instruction.replaceAllUsesWith(instruction.getOperand(0));
      instruction.eraseFromParent();
    }
  }

  // Their names spell out their pointers' address spaces.
  static void rename_intrinsics(Module& module) {
    for (Function& function : make_early_inc_range(module)) {
      if (function.getIntrinsicID() == Intrinsic::not_intrinsic) continue;
      if (const auto renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
        function.replaceAllUsesWith(*renamed);
        function.eraseFromParent();
      }
    }
  }

  DenseMap<Type*, Type*> types_;
  ValueToValueMapTy values_;
  ValueMapper mapper_{values_, kFlags, this, this};
};

// A GPU takes a shift's count modulo the width. So does x86, but not in vectorised code.
void wrap_shift_count(Instruction& instruction) {
  const unsigned width = instruction.getType()->getScalarSizeInBits();
  if (!instruction.isShift() || (width != 32 && width != 64)) return;
  instruction.setOperand(1,
                         IRBuilder<>(&instruction).CreateAnd(instruction.getOperand(1), width - 1));
}

// On a GPU, a number too large for an int converts to the largest int, and NaN to 0. LLVM has
// intrinsics for that, but LLVM 22's vectoriser mixes up those from float and from double.
void saturate_conversion(Instruction& instruction) {
  if (!isa<FPToSIInst, FPToUIInst>(instruction)) return;
  Value* source = instruction.getOperand(0);
  Type *from = source->getType(), *to = instruction.getType();
  const bool is_wide = from->getScalarType()->isFloatTy() || from->getScalarType()->isDoubleTy();
  if (!is_wide || !to->isIntOrIntVectorTy(32)) return;

  IRBuilder<> builder(&instruction);
  Value* result = builder.Insert(instruction.clone());
  const auto give = [&](uint32_t bits, CmpInst::Predicate when, double limit) {
    Value* applies = builder.CreateFCmp(when, source, ConstantFP::get(from, limit));
    result = builder.CreateSelect(applies, ConstantInt::get(to, bits), result);
  };
  if (isa<FPToSIInst>(instruction)) {
    give(0x7fffffff, CmpInst::FCMP_OGE, 0x1p31);
    give(0x80000000, CmpInst::FCMP_OLE, -0x1p31);
    give(0, CmpInst::FCMP_UNO, 0);
  } else {
    give(0xffffffff, CmpInst::FCMP_OGE, 0x1p32);
    give(0, CmpInst::FCMP_ULE, 0);
  }
  instruction.replaceAllUsesWith(result);
  instruction.eraseFromParent();
}

}  // namespace

void retarget(Module& module, const HostTarget& target) {
  target.claim(module);
  AddressSpaceFlattener().flatten(module);

  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (is_kernel(function)) function.setCallingConv(CallingConv::C);
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    function.removeFnAttr("prefer-vector-width");
    function.addFnAttr("probe-stack", "inline-asm");  // a large frame can't jump the stack's guard
    function.addFnAttr(Attribute::NullPointerIsValid);  // so an access to it stays, and faults
    function.setUWTableKind(UWTableKind::Default);
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      wrap_shift_count(instruction);
      saturate_conversion(instruction);
    }
  }
}

}  // namespace hit::compiler
