// Finds the arrays that are read at the same index. A wrong guess costs only time.
#include "Sites.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace warpfit {
namespace {

using llvm::Value;

constexpr unsigned MaxDepth = 12;

/// The innermost subscript on the way to an address that is not a constant. Null if there is none.
const Value *indexOf(const Value &Address) {
  const auto *Step = llvm::dyn_cast<llvm::GetElementPtrInst>(Address.stripPointerCasts());
  if (!Step)
    return nullptr;
  const Value *Last = Step->getOperand(Step->getNumOperands() - 1);
  return llvm::isa<llvm::Constant>(Last) ? indexOf(*Step->getPointerOperand()) : Last;
}

/// Nothing has merged repeated computations, as in `x[p[i]] + y[p[i]]`.
bool areAlike(const Value *Left, const Value *Right, unsigned Depth = 0) {
  const auto *A = llvm::dyn_cast<llvm::Instruction>(Left);
  const auto *B = llvm::dyn_cast<llvm::Instruction>(Right);
  if (Left == Right || !A || !B)
    return Left == Right;
  return Depth < MaxDepth && !llvm::isa<llvm::PHINode, llvm::AllocaInst>(A) &&
         A->isSameOperationAs(B) &&
         llvm::all_of(
             llvm::zip(A->operands(), B->operands()),
             [&](const auto &Each) {
               return areAlike(std::get<0>(Each), std::get<1>(Each), Depth + 1);
             });
}

} // namespace

std::vector<Access> addRecords(const FlatKernel &Flat, llvm::ArrayRef<Access> Servable,
                               Signature &Result) {
  std::vector<std::pair<Access, const Value *>> Indexed;
  for (const Access &Each : Servable)
    if (const Subscript &Read = *Flat.subscriptAt(*Each.Pointer);
        Read.ElementBytes == 4 || Read.ElementBytes == 8 || Read.ElementBytes == 16)
      if (const Value *Index = indexOf(*Read.Address))
        Indexed.emplace_back(Each, Index);

  std::vector<Field> Pointers;
  auto NumberOf = [&](const Field &Pointer) {
    if (!llvm::is_contained(Pointers, Pointer))
      Pointers.push_back(Pointer);
    return unsigned(llvm::find(Pointers, Pointer) - Pointers.begin()) + 1;
  };
  llvm::EquivalenceClasses<unsigned> Records;
  std::vector<Access> Paired, Lookups;
  for (const auto &[Own, Index] : Indexed) {
    bool IsPaired = false;
    for (const auto &[Other, OtherIndex] : Indexed)
      if (Own.Through != Other.Through && areAlike(Index, OtherIndex)) {
        unsigned First = NumberOf(Own.Through);
        Records.unionSets(First, NumberOf(Other.Through));
        IsPaired = true;
      }
    if (IsPaired)
      Paired.push_back(Own);
  }

  for (const Access &Each : Paired) {
    const SiteText &Where = Flat.subscriptAt(*Each.Pointer)->Where;
    if (!Result.Sites.contains(Where) && Result.Sites.size() >= MaxSites)
      continue;
    Site &Own = Result.Sites.try_emplace(Where, Role::Lookup, Each.Through).first->second;
    Own.Record = Records.getLeaderValue(NumberOf(Each.Through));
    if (Own.Does == Role::Lookup)
      Lookups.push_back(Each);
  }
  return Lookups;
}

} // namespace warpfit
