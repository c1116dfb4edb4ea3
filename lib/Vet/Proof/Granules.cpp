#include "Granules.h"

#include "Model.h"

#include "warpfit/Gpu/AddressFlow.h"
#include "warpfit/Gpu/Intrinsics.h"
#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

#include <set>

namespace warpfit {
namespace {

using namespace llvm;

/// Whether it tells no more than whether there is an address, its space or its alignment.
bool onlyTests(const Instruction &Step) {
  auto IsZeroTest = [](const User *Each) {
    const auto *Test = dyn_cast<ICmpInst>(Each);
    return Test && Test->isEquality() && any_of(Test->operand_values(), [](const Value *Side) {
             return isa<Constant>(Side) && cast<Constant>(Side)->isNullValue();
           });
  };
  const auto *Call = dyn_cast<CallBase>(&Step);
  if (Step.getOpcode() != Instruction::And && Step.getOpcode() != Instruction::URem)
    return IsZeroTest(&Step) || (Call && Call->getCalledOperand()->getName().contains("isspacep"));
  return all_of(Step.users(), IsZeroTest);
}

/// What an access takes its address to be a multiple of. The hardware demands it of the wide ones.
uint64_t alignmentOf(const Instruction &Step, const MemoryAccess &Access) {
  if (isa<LoadInst, StoreInst>(Step))
    return getLoadStoreAlignment(&Step).value();
  const auto *Copy = dyn_cast<MemIntrinsic>(&Step);
  if (!Copy || Copy->isVolatile())
    return Access.TotalBytes;
  return Copy->getParamAlign(Access.Writes ? 0 : 1).valueOrOne().value();
}

class Follower {
public:
  Follower(const CallBase &Place, const Layout &Arrangement)
      : Data(Place.getDataLayout()), Arrangement(Arrangement),
        Element(cast<ConstantInt>(Place.getArgOperand(1))->getZExtValue()) {
    follow(Place, 0);
  }

  PlacedUses result() {
    // Beyond its element, an address is good only as the start of a vector that is kept whole.
    uint64_t Vector = PowerOf2Ceil(Furthest);
    if (!Found.Stray && Furthest > Element &&
        (Vector > Alignment || !Arrangement.keepsWhole(Vector, Vector)))
      Found.Stray = FurthestUse;
    return Found;
  }

private:
  /// Returns whether it is still worth following.
  bool reach(const Instruction &Step, int64_t Offset, uint64_t Bytes) {
    if (Offset < 0 || Offset + Bytes > std::max<uint64_t>(Element, BankCount * BankBytes))
      return stray(Step);
    if (Offset + Bytes > Furthest) {
      Furthest = Offset + Bytes;
      FurthestUse = &Step;
    }
    return true;
  }

  bool stray(const Instruction &Step) {
    Found.Stray = Found.Stray ? Found.Stray : &Step;
    return false;
  }

  void followStep(const GetElementPtrInst &Step, int64_t Offset) {
    // A cast to a vector type shows only in the type that a member is taken from.
    if (Type *Whole = Step.getSourceElementType(); Offset == 0 && Whole->isStructTy())
      Alignment = std::max<uint64_t>(Alignment, Data.getTypeAllocSize(Whole));
    Type *Container = nullptr;
    uint64_t Span = 1;
    for (auto Index = gep_type_begin(Step); Index != gep_type_end(Step); ++Index) {
      const auto *Fixed = dyn_cast<ConstantInt>(Index.getOperand());
      // A subscript of an array inside the element stays in that array.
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
    if (reach(Step, Offset, Span))
      follow(Step, Offset);
  }

  void followAccess(const Instruction &Step, const Value &From, int64_t Offset) {
    // Such as sincosf, which stores one number through each pointer.
    if (const auto *Call = dyn_cast<CallBase>(&Step);
        Call && callsDeviceLibrary(*Call) && Call->onlyAccessesArgMemory())
      return;
    int64_t Unexplained = count(Step.operand_values(), &From);
    for (const MemoryAccess &Access : accessesOf(Step)) {
      if (Access.Address != &From || (Access.Stride && Offset != 0))
        continue;
      --Unexplained;
      if (Access.Stride)
        Found.Tiles.push_back(&Step);
      else if (reach(Step, Offset, Access.TotalBytes) && Offset == 0)
        Alignment = std::max(Alignment, alignmentOf(Step, Access));
    }
    if (Unexplained > 0)
      stray(Step);
  }

  /// `From` is the address that the layout gave, plus `Offset`.
  void follow(const Value &From, int64_t Offset) {
    if (!Visited.emplace(&From, Offset).second)
      return;
    for (const User *Next : From.users()) {
      const auto &Step = *cast<Instruction>(Next);
      if (const auto *Moved = dyn_cast<GetElementPtrInst>(Next))
        followStep(*Moved, Offset);
      else if (passesOn(Step, From))
        follow(Step, Offset);
      else if (!onlyTests(Step))
        followAccess(Step, From, Offset);
    }
  }

  const DataLayout &Data;
  const Layout &Arrangement;
  uint64_t Element;
  uint64_t Alignment = 1;
  /// The end of the bytes that are reached.
  uint64_t Furthest = 0;
  const Instruction *FurthestUse = nullptr;
  std::set<std::pair<const Value *, int64_t>> Visited;
  PlacedUses Found;
};

} // namespace

std::optional<Extent> extentOf(const Use &Address) {
  const auto &By = *cast<Instruction>(Address.getUser());
  if (markerOf(By) == Marker::Place)
    return Extent{cast<ConstantInt>(By.getOperand(1))->getZExtValue()};
  if (const auto *Call = dyn_cast<CallBase>(&By); Call && callsDeviceLibrary(*Call))
    return Call->onlyAccessesArgMemory() ? std::optional(Extent{sizeof(double)}) : std::nullopt;
  Extent Touched;
  int64_t Unexplained = count(By.operand_values(), Address.get());
  for (const MemoryAccess &Each : accessesOf(By))
    if (Each.Address == Address.get() && !Each.Stride) {
      Touched = {Each.TotalBytes, unsigned(MinAlign(alignmentOf(By, Each), WidestAccess))};
      --Unexplained;
    }
  return Unexplained <= 0 ? std::optional(Touched) : std::nullopt;
}

PlacedUses followPlaced(const CallBase &Place, const Layout &Arrangement) {
  return Follower(Place, Arrangement).result();
}

} // namespace warpfit
