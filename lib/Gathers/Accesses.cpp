#include "Accesses.h"

#include "warpfit/Frontend/DeviceIR.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"

namespace warpfit {
namespace {

using namespace llvm;

SmallVector<const Value *> objectsOf(const Value &Address) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(&Address, Objects, nullptr, /*MaxLookup=*/0);
  return Objects;
}

bool isIn(unsigned Space, const Value &Object) {
  return Object.getType()->getPointerAddressSpace() == Space;
}

/// No pointer that a launch gives can lead there and be written through.
bool isApart(const Value &Object) {
  const auto *Parameter = dyn_cast<Argument>(&Object);
  const auto *Variable = dyn_cast<GlobalVariable>(&Object);
  return isa<AllocaInst, ConstantPointerNull, UndefValue>(Object) ||
         (Parameter && Parameter->hasByValAttr()) || (Variable && Variable->isConstant()) ||
         isIn(NVPTXAS::ADDRESS_SPACE_SHARED, Object) || isIn(NVPTXAS::ADDRESS_SPACE_CONST, Object);
}

/// Returns false for a write that could hit anything.
bool add(Access Made, Accesses &Found) {
  if (std::optional<Field> Pointer = pointerOf(Made.address())) {
    Made.Through = *Pointer;
    Found.All.push_back(Made);
    if (Made.Writes)
      Found.Written.try_emplace(*Pointer, &Made.by());
    return true;
  }
  for (const Value *Object : objectsOf(Made.address())) {
    if (std::optional<Field> Pointer = pointerOf(*Object)) {
      Found.Ambiguous.insert(*Pointer);
      if (Made.Writes)
        Found.Written.try_emplace(*Pointer, &Made.by());
    } else if (!isApart(*Object)) {
      if (Made.Writes)
        return false;
      Found.HasUnknownRead = true;
      if (Object == getUnderlyingObject(&Made.address(), 0) && isa<GlobalVariable>(Object))
        Found.OfGlobals.push_back(Made);
    }
  }
  return true;
}

/// The same, for what a call does apart from its pointer arguments.
bool addHiddenAccesses(const CallBase &Call, Accesses &Found) {
  if (Call.isInlineAsm()) {
    Found.HasUnknownRead |= effectOfAssembly(Call) == AssemblyEffect::Reads;
    if (readsTexture(Call))
      Found.Fetches.push_back(&Call);
    return effectOfAssembly(Call) != AssemblyEffect::Anything;
  }
  if (leavesMemoryAlone(Call) || Call.onlyAccessesInaccessibleMemOrArgMem())
    return true;
  Found.HasUnknownRead = true;
  return Call.onlyReadsMemory();
}

} // namespace

Accesses::Accesses(const Unit &Parsed, const Function &Kernel) {
  for (const Instruction &Each : instructions(Kernel)) {
    auto NoteUnknown = [&](const char *What) {
      if (!UnknownWrite)
        UnknownWrite = Refusal{Reason::UnknownEffect, What, locate(Parsed, Each)};
    };
    if (const auto *Call = dyn_cast<CallBase>(&Each); Call && !addHiddenAccesses(*Call, *this))
      NoteUnknown("it has inline assembly, or a call that is out of sight");
    for (const Use &Operand : Each.operands())
      if (std::optional<Access> Made = accessThrough(Operand); Made && !add(*Made, *this))
        NoteUnknown("a store derives from no pointer parameter");
  }
}

bool isShared(const Value &Address) {
  return all_of(objectsOf(Address),
                [](const Value *Each) { return isIn(NVPTXAS::ADDRESS_SPACE_SHARED, *Each); });
}

} // namespace warpfit
