#include "Parameters.h"

#include "Accesses.h"

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"

namespace warpfit {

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

std::optional<Field> fieldOf(const llvm::Value &Given) {
  if (const auto *Parameter = llvm::dyn_cast<llvm::Argument>(&Given))
    return Parameter->hasByValAttr() ? std::nullopt : std::optional(Field{Parameter->getArgNo()});
  const auto *Load = llvm::dyn_cast<llvm::LoadInst>(&Given);
  const auto *Struct =
      Load ? llvm::dyn_cast<llvm::Argument>(llvm::getUnderlyingObject(Load->getPointerOperand(), 0))
           : nullptr;
  if (!Struct || !Struct->hasByValAttr() ||
      !isOnlyAccessed(*Struct, [](const Access &Each) { return !Each.Writes; }))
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

std::string nameOf(const clang::FunctionDecl &Kernel, const Field &Pointer) {
  const clang::ASTContext &Context = Kernel.getASTContext();
  const clang::ValueDecl *Part = Kernel.getParamDecl(Pointer.Argument);
  std::string Name = Part->getNameAsString();
  uint64_t Bit = Context.toBits(clang::CharUnits::fromQuantity(Pointer.Offset));
  while (const clang::RecordDecl *Record = Part->getType()->getAsRecordDecl()) {
    auto Holder = llvm::find_if(Record->fields(), [&](const clang::FieldDecl *Each) {
      return Bit - Context.getFieldOffset(Each) < Context.getTypeSize(Each->getType());
    });
    if (Holder == Record->field_end())
      break;
    Part = *Holder;
    Bit -= Context.getFieldOffset(Part);
    Name += "." + Part->getNameAsString();
  }
  return Name;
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
