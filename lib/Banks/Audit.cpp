#include "Audit.h"

#include "warpfit/Nvcc/DeviceBuild.h"
#include "warpfit/Trace/MemoryAccess.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/KnownBits.h"

#include <set>

namespace warpfit {
namespace {

using namespace llvm;

bool onlyCompared(const User &Value) {
  return all_of(Value.users(), [](const User *Each) { return isa<ICmpInst>(Each); });
}

bool passesOn(const User &Next, const Value &From) {
  if (const auto *Expression = dyn_cast<ConstantExpr>(&Next))
    return Expression->isCast();
  const auto *Operation = dyn_cast<Instruction>(&Next);
  return isa<PHINode, SelectInst, ExtractValueInst>(Next) ||
         (isa<InsertValueInst>(Next) && !From.getType()->isIntegerTy()) ||
         (Operation && convertedAddress(*Operation) == &From);
}

bool isHarmless(const User &Next) {
  const auto *Intrinsic = dyn_cast<IntrinsicInst>(&Next);
  // An address goes into a struct only as a pointer, so an integer that comes out is not it.
  return isa<ICmpInst>(Next) || (isa<ExtractValueInst>(Next) && Next.getType()->isIntegerTy()) ||
         (Intrinsic && (Intrinsic->isAssumeLikeIntrinsic() ||
                        Intrinsic->getCalledFunction()->getName().contains("isspacep")));
}

class Auditor {
public:
  Auditor(const Function &Kernel, const Region &Array, const Layout &Arrangement)
      : Kernel(Kernel), Data(Kernel.getDataLayout()), Array(Array), Arrangement(Arrangement) {}

  std::optional<AuditFailure> run() {
    for (const GlobalVariable &Variable : Kernel.getParent()->globals()) {
      bool IsDynamic = Data.getTypeAllocSize(Variable.getValueType()) == 0;
      if (Variable.getAddressSpace() == SharedAddressSpace &&
          (Array.Symbol.empty() ? IsDynamic : Variable.getName() == Array.Symbol))
        followUnplaced(Variable, 0);
    }
    // Whatever runs out of sight can name dynamic shared memory too.
    for (const Instruction &Each : instructions(Kernel))
      if (const auto *Call = dyn_cast<CallBase>(&Each);
          Call && Array.Symbol.empty() && isOutOfSight(*Call))
        fail(Each, "a function that is not inlined may use dynamic shared memory");
    return Failure;
  }

private:
  static bool isOutOfSight(const CallBase &Call) {
    const Function *Callee = Call.getCalledFunction();
    if (!Callee)
      return !Call.isInlineAsm();
    return !Callee->isDeclaration() || (Callee->getName().starts_with("_Z") && !isLocate(Call));
  }

  static bool isLocate(const CallBase &Call) {
    return demangledName(Call.getCalledOperand()->getName()) == LocateFunction;
  }

  void fail(const User &At, StringRef What) {
    if (!Failure)
      Failure = AuditFailure{dyn_cast<Instruction>(&At), What.str()};
  }

  bool isElsewhere(const User &Next) const {
    const auto *Operation = dyn_cast<Instruction>(&Next);
    return Operation && Operation->getFunction() != &Kernel;
  }

  /// The constant part of a step. Leaves `Span` at the bytes that a variable index can reach.
  int64_t offsetOf(const GEPOperator &Step, std::optional<uint64_t> &Span) const {
    int64_t Offset = 0;
    Type *Container = nullptr;
    for (auto Index = gep_type_begin(Step); Index != gep_type_end(Step); ++Index) {
      const auto *Fixed = dyn_cast<ConstantInt>(Index.getOperand());
      if (!Fixed) {
        Span = Container ? uint64_t(Data.getTypeAllocSize(Container)) : UINT_MAX;
        break;
      }
      Offset += Index.isStruct()
                    ? int64_t(Data.getStructLayout(Index.getStructType())
                                  ->getElementOffset(Fixed->getZExtValue()))
                    : Fixed->getSExtValue() * int64_t(Index.getSequentialElementStride(Data));
      Container = Index.getIndexedType();
    }
    return Offset;
  }

  bool isInside(int64_t Offset) const {
    return Array.Symbol.empty() || (Offset >= Array.Offset && Offset < Array.Offset + Array.Bytes);
  }

  /// `From` is the variable's address plus `Offset`, before the layout.
  void followUnplaced(const Value &From, int64_t Offset) {
    if (!Unplaced.emplace(&From, Offset).second)
      return;
    for (const User *Next : From.users()) {
      const auto *Call = dyn_cast<CallBase>(Next);
      const auto *Operation = dyn_cast<Operator>(Next);
      if (isElsewhere(*Next) || isHarmless(*Next))
        continue;
      if (const auto *Step = dyn_cast<GEPOperator>(Next)) {
        std::optional<uint64_t> Span;
        int64_t Moved = Offset + offsetOf(*Step, Span);
        // A subscript of another member stays in that member.
        if (Span && isInside(Moved))
          fail(*Next, "an address bypasses the layout");
        else if (!Span && Unplaced.size() < MaxVisits)
          followUnplaced(*Next, Moved);
        else if (!Span)
          fail(*Next, "an address moves without bound");
      } else if (passesOn(*Next, From)) {
        followUnplaced(*Next, Offset);
      } else if (!isInside(Offset) || (Operation && Operation->getOpcode() == Instruction::Sub)) {
        continue;
      } else if (Call && isLocate(*Call) && Offset == Array.Offset) {
        followPlaced(*Call, 0);
      } else {
        fail(*Next, "an address bypasses the layout");
      }
    }
  }

  bool fits(int64_t Offset, uint64_t Bytes) const {
    if (const Padding *Pad = Arrangement.padding())
      return Offset >= 0 && Offset + Bytes <= Pad->Every;
    return Offset >= 0 && Bytes < UINT_MAX &&
           Arrangement.keepsWhole(PowerOf2Ceil(Offset + Bytes), 1);
  }

  bool isAccessWithin(const Instruction &Next, const Value &From, int64_t Offset) const {
    if (const auto *Call = dyn_cast<CallBase>(&Next);
        Call && Call->getCalledOperand()->getName().starts_with("__nv_"))
      return Call->onlyAccessesArgMemory();
    size_t Checked = count_if(accessesOf(Next), [&](const MemoryAccess &Access) {
      return Access.Address == &From && fits(Offset, Access.TotalBytes) &&
             (!Access.Stride || Arrangement.padding());
    });
    return Checked == size_t(count(Next.operand_values(), &From));
  }

  /// `From` is an address that the layout gave, plus `Offset`.
  void followPlaced(const Value &From, int64_t Offset) {
    if (!Placed.emplace(&From, Offset).second)
      return;
    for (const User *Next : From.users()) {
      const auto &Operation = *cast<Instruction>(Next);
      // An alignment check sees the same low bits in every layout.
      bool ChecksAlignment = (Operation.getOpcode() == Instruction::And ||
                              Operation.getOpcode() == Instruction::URem) &&
                             onlyCompared(Operation);
      if (isHarmless(Operation) || ChecksAlignment)
        continue;
      if (const auto *Step = dyn_cast<GEPOperator>(Next)) {
        std::optional<uint64_t> Span;
        int64_t Moved = Offset + offsetOf(*Step, Span);
        if (fits(Moved, Span.value_or(1)))
          followPlaced(*Next, Moved);
        else
          fail(*Next, "an address leaves its granule");
      } else if (passesOn(*Next, From)) {
        followPlaced(*Next, Offset);
      } else if (!isAccessWithin(Operation, From, Offset)) {
        fail(*Next, "an access may leave its granule");
      }
    }
  }

  static constexpr size_t MaxVisits = 1 << 14;

  const Function &Kernel;
  const DataLayout &Data;
  const Region &Array;
  const Layout &Arrangement;
  std::set<std::pair<const Value *, int64_t>> Unplaced;
  std::set<std::pair<const Value *, int64_t>> Placed;
  std::optional<AuditFailure> Failure;
};

bool isAligned(const Value *Address, const DataLayout &Data, unsigned Alignment) {
  while (const auto *Step = dyn_cast<GEPOperator>(Address = Address->stripPointerCasts())) {
    unsigned Bits = Data.getIndexTypeSizeInBits(Step->getType());
    SmallMapVector<Value *, APInt, 4> Terms;
    APInt Offset(Bits, 0);
    auto IsMultiple = [&](const std::pair<Value *, APInt> &Term) {
      return computeKnownBits(Term.first, Data).countMinTrailingZeros() +
                 Term.second.countr_zero() >=
             Log2_32(Alignment);
    };
    if (!Step->collectOffset(Data, Bits, Terms, Offset) || Offset.urem(Alignment) != 0 ||
        !all_of(Terms, IsMultiple))
      return false;
    Address = Step->getPointerOperand();
  }
  return isa<GlobalVariable>(Address);
}

} // namespace

const Instruction *findUnalignedTile(const Function &Kernel, const Region &Array,
                                     unsigned Alignment) {
  auto MayBeArray = [&](const Value *Object) {
    // The audit has shown that the array's address is never stored, so it cannot be loaded.
    return !isa<Argument, GlobalVariable, LoadInst>(Object) || Object->getName() == Array.Symbol;
  };
  for (const Instruction &Each : instructions(Kernel))
    for (const MemoryAccess &Access : accessesOf(Each)) {
      SmallVector<const Value *> Objects;
      if (Access.Stride)
        getUnderlyingObjects(Access.Address, Objects, nullptr, /*MaxLookup=*/0);
      if (any_of(Objects, MayBeArray) &&
          !isAligned(Access.Address, Kernel.getDataLayout(), Alignment))
        return &Each;
    }
  return nullptr;
}

std::optional<AuditFailure> audit(const Function &Kernel, const Region &Array,
                                  const Layout &Arrangement) {
  return Auditor(Kernel, Array, Arrangement).run();
}

} // namespace warpfit
