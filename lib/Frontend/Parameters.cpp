#include "warpfit/Frontend/Parameters.h"

#include "warpfit/Gpu/Intrinsics.h"

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"

namespace warpfit {

std::optional<Access> accessThrough(const llvm::Use &Pointer) {
  using namespace llvm;
  const auto &By = *cast<Instruction>(Pointer.getUser());
  auto Sized = [&](const Value &Moved, bool Writes) {
    return Access{&Pointer, By.getDataLayout().getTypeStoreSize(Moved.getType()), Writes,
                  !By.isAtomic() && !By.isVolatile()};
  };
  unsigned Position = Pointer.getOperandNo();
  if (isa<LoadInst>(By))
    return Sized(By, false);
  if (isa<StoreInst>(By) ? Position == 1
                         : isa<AtomicRMWInst, AtomicCmpXchgInst>(By) && Position == 0)
    return Sized(*By.getOperand(1 - Position), true);
  const auto *Call = dyn_cast<CallBase>(&By);
  if (!Call || !Call->isArgOperand(&Pointer) || !Pointer->getType()->isPointerTy() ||
      Call->isInlineAsm() || leavesMemoryAlone(*Call))
    return std::nullopt;
  const auto *Copy = dyn_cast<MemIntrinsic>(Call);
  const auto *Length = Copy ? dyn_cast<ConstantInt>(Copy->getLength()) : nullptr;
  return Access{&Pointer, Length ? Length->getZExtValue() : 0, !Call->onlyReadsMemory(Position),
                Copy && !Copy->isVolatile()};
}

/// Whether every use of a pointer, and of those that derive from it, is an access that `Allows`.
static bool isOnlyAccessed(const llvm::Value &Pointer,
                           llvm::function_ref<bool(const Access &)> Allows) {
  llvm::SetVector<const llvm::Value *> Derived;
  Derived.insert(&Pointer);
  for (size_t Next = 0; Next < Derived.size(); ++Next)
    for (const llvm::Use &Each : Derived[Next]->uses()) {
      if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst, llvm::PHINode,
                    llvm::SelectInst>(Each.getUser()))
        Derived.insert(Each.getUser());
      else if (std::optional<Access> Made = accessThrough(Each); !Made || !Allows(*Made))
        return false;
    }
  return true;
}

bool isOnlyOffset(const llvm::Value &Pointer) {
  return isOnlyAccessed(Pointer, [](const Access &) { return true; });
}

static bool isLeftAsGiven(const llvm::Value &Object) {
  const auto *Struct = llvm::dyn_cast<llvm::Argument>(&Object);
  return Struct && Struct->hasByValAttr() &&
         isOnlyAccessed(*Struct, [](const Access &Each) { return !Each.Writes; });
}

bool readsFixedValue(const llvm::LoadInst &Load) {
  const llvm::Value &Object = *llvm::getUnderlyingObject(Load.getPointerOperand(), 0);
  const auto *Variable = llvm::dyn_cast<llvm::GlobalVariable>(&Object);
  return Load.isSimple() &&
         (Variable ? Variable->getAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_CONST
                   : isLeftAsGiven(Object));
}

std::optional<Field> fieldOf(const llvm::Value &Given) {
  if (const auto *Parameter = llvm::dyn_cast<llvm::Argument>(&Given))
    return Parameter->hasByValAttr() ? std::nullopt : std::optional(Field{Parameter->getArgNo()});
  const auto *Load = llvm::dyn_cast<llvm::LoadInst>(&Given);
  const auto *Struct =
      Load ? llvm::dyn_cast<llvm::Argument>(llvm::getUnderlyingObject(Load->getPointerOperand(), 0))
           : nullptr;
  if (!Struct || !isLeftAsGiven(*Struct))
    return std::nullopt;
  int64_t Offset = 0;
  const llvm::DataLayout &Data = Load->getDataLayout();
  if (llvm::GetPointerBaseWithConstantOffset(Load->getPointerOperand(), Offset, Data) != Struct)
    return Field{Struct->getArgNo()};
  return Field{Struct->getArgNo(), unsigned(Offset),
               unsigned(Data.getTypeStoreSize(Load->getType()))};
}

std::optional<Field> pointerOf(const llvm::Value &Address) {
  llvm::SmallVector<const llvm::Value *> Objects;
  llvm::getUnderlyingObjects(&Address, Objects, nullptr, /*MaxLookup=*/0);
  std::optional<Field> Common;
  for (const llvm::Value *Object : Objects) {
    std::optional<Field> Own = fieldOf(*Object);
    bool IsOnePointer = Own && (llvm::isa<llvm::Argument>(Object) || Own->Bytes != 0);
    if (!IsOnePointer || (Common && Common != Own))
      return std::nullopt;
    Common = Own;
  }
  return Common;
}

/// A lambda's members go by the names that it captured.
static std::string memberName(const clang::FieldDecl *Member) {
  const auto *Closure = llvm::dyn_cast<clang::CXXRecordDecl>(Member->getParent());
  if (!Closure || !Closure->isLambda())
    return Member->getNameAsString();
  const clang::LambdaCapture &Captured = Closure->captures_begin()[Member->getFieldIndex()];
  return Captured.capturesVariable() ? Captured.getCapturedVar()->getNameAsString() : "this";
}

std::string memberAt(clang::QualType Whole, uint64_t Offset) {
  const clang::RecordDecl *Record = Whole->getAsRecordDecl();
  if (!Record)
    return "";
  const clang::ASTContext &Context = Record->getASTContext();
  for (const clang::FieldDecl *Each : Record->fields())
    if (uint64_t Within = Offset - (Context.getFieldOffset(Each) / Context.getCharWidth());
        Within < uint64_t(Context.getTypeSizeInChars(Each->getType()).getQuantity()))
      return "." + memberName(Each) + memberAt(Each->getType(), Within);
  return "";
}

std::string nameOf(const clang::FunctionDecl &Kernel, const Field &Pointer) {
  const clang::ParmVarDecl &Parameter = *Kernel.getParamDecl(Pointer.Argument);
  return Parameter.getNameAsString() + memberAt(Parameter.getType(), Pointer.Offset);
}

static bool holdsName(const clang::ValueDecl &Declared, llvm::StringRef Name) {
  const clang::RecordDecl *Record = Declared.getType()->getAsRecordDecl();
  return Declared.getName() == Name ||
         (Record && llvm::any_of(Record->fields(), [&](const clang::FieldDecl *Each) {
            return holdsName(*Each, Name);
          }));
}

bool hasParameterOrMember(const clang::FunctionDecl &Kernel, llvm::StringRef Name) {
  return llvm::any_of(Kernel.parameters(),
                      [&](const clang::ParmVarDecl *Each) { return holdsName(*Each, Name); });
}

} // namespace warpfit
