#include "Subscripts.h"

#include "llvm/IR/DebugInfoMetadata.h"

namespace warpfit {
namespace {

clang::QualType elementOf(const clang::Expr &Access) {
  return llvm::isa<clang::BinaryOperator>(Access) ? Access.getType()->getPointeeType()
                                                  : Access.getType();
}

/// Whether all that derives from `Address`, which is `Offset` into an element, is plain loads of
/// that element. `Loads` gets those that are.
bool collectLoads(const llvm::Value &Address, int64_t Offset, uint64_t Bytes,
                  const llvm::DataLayout &Data,
                  llvm::SmallVectorImpl<const llvm::LoadInst *> &Loads) {
  bool OnlyLoads = true;
  for (const llvm::User *Next : Address.users()) {
    const auto *Load = llvm::dyn_cast<llvm::LoadInst>(Next);
    const auto *Step = llvm::dyn_cast<llvm::GetElementPtrInst>(Next);
    llvm::APInt Moved(Data.getIndexTypeSizeInBits(Address.getType()), 0);
    if (Load && Load->isSimple() && Offset >= 0 &&
        Offset + Data.getTypeStoreSize(Load->getType()) <= Bytes)
      Loads.push_back(Load);
    else if (llvm::isa<llvm::AddrSpaceCastInst>(Next) ||
             (Step && Step->accumulateConstantOffset(Data, Moved)))
      OnlyLoads &= collectLoads(*Next, Offset + Moved.getSExtValue(), Bytes, Data, Loads);
    else
      OnlyLoads = false;
  }
  return OnlyLoads;
}

} // namespace

Subscripts::Subscripts(const Unit &Parsed, const clang::FunctionDecl &Kernel) : Parsed(Parsed) {
  forEachStatement(*Kernel.getBody(), [&](const clang::Stmt &Each) {
    const auto *Sum = llvm::dyn_cast<clang::BinaryOperator>(&Each);
    if (!llvm::isa<clang::ArraySubscriptExpr>(Each) &&
        !(Sum && Sum->isAdditiveOp() && Sum->getType()->isPointerType()))
      return;
    // All of a macro's expansion has one place, so nothing in it can be told apart.
    const auto &Access = llvm::cast<clang::Expr>(Each);
    if (Location At = Parsed.locate(Access.getExprLoc()); Access.getExprLoc().isFileID())
      ByPlace.emplace(std::pair(At.Line, At.Column), &Access);
  });
}

const clang::Expr *Subscripts::expressionOf(const llvm::GetElementPtrInst &Address) const {
  const llvm::DILocation *At = Address.getDebugLoc();
  if (!At || At->getInlinedAt() || Address.getNumIndices() != 1 ||
      ByPlace.count({At->getLine(), At->getColumn()}) != 1)
    return nullptr;
  const clang::Expr *Access = ByPlace.find({At->getLine(), At->getColumn()})->second;
  auto Bytes = Parsed.context().getTypeSizeInCharsIfKnown(elementOf(*Access));
  bool Agrees = Bytes && uint64_t(Bytes->getQuantity()) == Address.getDataLayout().getTypeAllocSize(
                                                               Address.getSourceElementType());
  return Agrees ? Access : nullptr;
}

std::optional<Subscript> Subscripts::of(const llvm::LoadInst &Load) const {
  for (const llvm::Value *Step = Load.getPointerOperand();
       llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(Step);
       Step = llvm::cast<llvm::Instruction>(Step)->getOperand(0)) {
    const auto *Address = llvm::dyn_cast<llvm::GetElementPtrInst>(Step);
    const clang::Expr *Access = Address ? expressionOf(*Address) : nullptr;
    if (!Access)
      continue;
    const llvm::DataLayout &Data = Load.getDataLayout();
    llvm::SmallVector<const llvm::LoadInst *> Loads;
    bool IsOnlyRead = collectLoads(
        *Address, 0, Data.getTypeAllocSize(Address->getSourceElementType()), Data, Loads);
    std::optional<Span> Text =
        llvm::expectedToOptional(spanOf(Parsed, Access->getSourceRange(), ""));
    if (!Text || !llvm::is_contained(Loads, &Load))
      break;
    return Subscript{*Text, llvm::isa<clang::BinaryOperator>(Access), Address, IsOnlyRead};
  }
  return std::nullopt;
}

} // namespace warpfit
