#include "Widened.h"

#include "Audit.h"
#include "Granules.h"
#include "NormalForm.h"
#include "Rows.h"

#include "warpfit/Frontend/DeviceIR.h"
#include "warpfit/Gpu/AddressFlow.h"
#include "warpfit/Layout/Wavefronts.h"

#include "llvm/IR/IRBuilder.h"

namespace warpfit {
namespace {

using namespace llvm;

std::vector<const Use *> accessesTo(const GlobalVariable &Array, const Reach &Reached) {
  std::vector<const Use *> All;
  forEachFinalUse(Array, Reached.Functions, [&](const Use &Each) { All.push_back(&Each); });
  return All;
}

/// The model is this proof's own copy of the code.
void moveBack(const Use &Address, const Row &Own, unsigned Pad) {
  IRBuilder<> Builder(cast<Instruction>(Address.getUser()));
  Value *Rows = Builder.getInt64(Own.Fixed);
  for (auto [Term, Factor] : Own.Terms)
    Rows = Builder.CreateAdd(Rows,
                             Builder.CreateMul(Builder.CreateSExtOrTrunc(const_cast<Value *>(Term),
                                                                         Builder.getInt64Ty()),
                                               Builder.getInt64(Factor)));
  Value *Bytes = Builder.CreateMul(Rows, Builder.getInt64(-int64_t(Pad)));
  const_cast<Use &>(Address).set(
      Address->getType()->isPointerTy()
          ? Builder.CreatePtrAdd(Address, Bytes)
          : Builder.CreateAdd(Address, Builder.CreateSExtOrTrunc(Bytes, Address->getType())));
}

/// Where an array's own name is cast, nvcc takes the new type's alignment, and Clang's IR keeps the
/// array's. This is the greatest of those types'.
unsigned alignmentOfCasts(const Unit &Parsed, const GlobalVariable &Array) {
  unsigned Greatest = 1;
  for (const clang::VarDecl *Variable : Parsed.index().sharedVariables())
    for (const Reference &Use : Parsed.symbolOf(*Variable) == Array.getName()
                                    ? Parsed.index().referencesTo(*Variable)
                                    : ArrayRef<Reference>())
      for (const clang::Expr *At = Use.Expression;
           At && (At->isGLValue() || At->getType()->isPointerType());
           At = dyn_cast_or_null<clang::Expr>(Parsed.index().bodyOf(*Use.Function).parentOf(*At)))
        if (clang::QualType Type =
                At->isGLValue() ? At->getType() : At->getType()->getPointeeType();
            isa<clang::ExplicitCastExpr>(At) && !Type->isIncompleteType())
          Greatest = std::max<unsigned>(Greatest,
                                        Parsed.context().getTypeAlignInChars(Type).getQuantity());
  return Greatest;
}

/// Code that casts to a vector may rely on where an array happens to start.
const Instruction *findLuckyAlignment(const Unit &Parsed, const Reach &Reached) {
  for (const GlobalVariable *Each :
       make_filter_range(Reached.Shared, std::not_fn(isDynamicMemory))) {
    unsigned Casts = alignmentOfCasts(Parsed, *Each);
    for (const Use *Address : accessesTo(*Each, Reached))
      if (Each->getAlign().valueOrOne() <
          std::max(Casts, extentOf(*Address).value_or(Extent()).Alignment))
        return cast<Instruction>(Address->getUser());
  }
  return nullptr;
}

/// The sizes of a flat array leave open how many rows it has.
std::vector<Padding> readingsOf(const LaidOutArray &Array) {
  uint64_t Declared = 0, Growth = bytesOf(*Array.Variable) - Array.Bytes;
  for (Type *Part = Array.Variable->getValueType();
       Part->isArrayTy() && Part->getArrayElementType()->isArrayTy();
       Part = Part->getArrayElementType())
    Declared = std::max<uint64_t>(Declared, 1) * Part->getArrayNumElements();
  std::vector<Padding> All;
  for (uint64_t Most = std::gcd(Array.Bytes, Growth), Count = Most; Count > 0; --Count)
    if (Most % Count == 0 && (Declared == 0 || Count == Declared))
      All.push_back({unsigned(Array.Bytes / Count), unsigned(Growth / Count)});
  return All;
}

/// Returns the access that stands in the way, or null.
const Instruction *narrow(const Unit &Parsed, const Function &Kernel, const Reach &Reached,
                          LaidOutArray &Array, const LaunchSizes &Launches) {
  std::vector<const Use *> Accesses = accessesTo(*Array.Variable, Reached);
  RowFinder Finder(Kernel, *Array.Variable, Launches);
  unsigned Casts = alignmentOfCasts(Parsed, *Array.Variable);
  size_t Furthest = 0;
  for (const Padding &Rows : readingsOf(Array)) {
    std::vector<Row> Found;
    for (const Use *Each : Accesses) {
      std::optional<Row> Own = cast<Instruction>(Each->getUser())->getFunction() == &Kernel
                                   ? Finder.rowOf(*Each, Rows)
                                   : std::nullopt;
      if (!Own || Rows.By % Casts != 0)
        break;
      Found.push_back(*Own);
    }
    if (Found.size() == Accesses.size()) {
      for (auto [Address, Own] : zip(Accesses, Found))
        moveBack(*Address, Own, Rows.By);
      Array.Arrangement = Rows;
      return (bytesOf(*Array.Variable) - Array.Bytes) % WidestAccess == 0
                 ? nullptr
                 : findLuckyAlignment(Parsed, Reached);
    }
    Furthest = std::max(Furthest, Found.size());
  }
  return Accesses.empty() ? nullptr : cast<Instruction>(Accesses[Furthest]->getUser());
}

} // namespace

Narrowed narrowRows(const Unit &Rewritten, const Function &Old, Function &New,
                    ArrayRef<LaidOutArray> Typed, const LaunchSizes &Launches) {
  Narrowed Result;
  Reach Before(Old), After(New);
  for (auto [Partner, Each] : partnersOf(Before, After))
    if (Partner && bytesOf(*Partner) < bytesOf(*Each) &&
        none_of(Typed, [&](const LaidOutArray &Own) { return Own.liesIn(*Each); }))
      Result.Arrays.push_back({.Variable = Each, .Bytes = bytesOf(*Partner), .IsWidened = true});
  if (Result.Arrays.empty())
    return Result;
  Result.Objection = auditHidden(Rewritten, New, Result.Arrays);
  mergePureRepeats(New);
  for (LaidOutArray &Each : Result.Arrays)
    if (const Instruction *Stray = narrow(Rewritten, New, After, Each, Launches))
      Result.Objection = {Reason::Audit, "an access may leave its row, or lose its alignment",
                          locate(Rewritten, *Stray)};
  return Result;
}

} // namespace warpfit
