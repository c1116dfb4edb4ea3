#include "Effects.h"

#include "warpfit/Frontend/DeviceIR.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Support/Regex.h"

namespace warpfit {
namespace {

using namespace llvm;

/// These count as writes only so that the optimizer moves nothing across them.
bool leavesMemoryAlone(const CallBase &Call) {
  static const Regex Names(
      R"(^(llvm\.nvvm\.(bar|membar|shfl|vote|match|redux)|llvm\.trap|vprintf$|__assertfail$))");
  const auto *Intrinsic = dyn_cast<IntrinsicInst>(&Call);
  return Call.onlyAccessesInaccessibleMemory() ||
         (Intrinsic && Intrinsic->isAssumeLikeIntrinsic()) ||
         Names.match(Call.getCalledOperand()->getName());
}

/// Gives nothing if the instruction may write anywhere.
std::optional<SmallVector<const Value *>> writtenAddresses(const Instruction &Write) {
  if (const auto *Store = dyn_cast<StoreInst>(&Write))
    return {{Store->getPointerOperand()}};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(Write))
    return {{Write.getOperand(0)}};
  const auto *Call = dyn_cast<CallBase>(&Write);
  SmallVector<const Value *> Addresses;
  if (!Call || leavesMemoryAlone(*Call))
    return Addresses;
  if (!Call->onlyAccessesInaccessibleMemOrArgMem())
    return std::nullopt;
  for (const Use &Operand : Call->args())
    if (Operand->getType()->isPointerTy() && !Call->onlyReadsMemory(Operand.getOperandNo()))
      Addresses.push_back(Operand);
  return Addresses;
}

bool isOwnMemory(const Value &Object) {
  const auto *Parameter = dyn_cast<Argument>(&Object);
  return isa<AllocaInst, ConstantPointerNull, UndefValue>(Object) ||
         (Parameter && Parameter->hasByValAttr()) ||
         Object.getType()->getPointerAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
}

} // namespace

Effects effectsOf(const Unit &Parsed, const Function &Kernel) {
  Effects Found;
  for (const Instruction &Each : instructions(Kernel)) {
    if (!Each.mayWriteToMemory())
      continue;
    auto NoteUnknown = [&](const char *What) {
      if (!Found.Unknown)
        Found.Unknown = Refusal{Reason::UnknownEffect, What, locate(Parsed, Each)};
    };
    std::optional<SmallVector<const Value *>> Addresses = writtenAddresses(Each);
    if (!Addresses) {
      NoteUnknown("it has inline assembly, or a call that is out of sight");
      continue;
    }
    SmallVector<const Value *> Objects;
    for (const Value *Address : *Addresses)
      getUnderlyingObjects(Address, Objects, nullptr, /*MaxLookup=*/0);
    for (const Value *Object : Objects) {
      if (isOwnMemory(*Object))
        continue;
      if (const auto *Parameter = dyn_cast<Argument>(Object))
        Found.Written.try_emplace(Parameter->getArgNo(), &Each);
      else
        NoteUnknown("a store derives from no pointer parameter");
    }
  }
  return Found;
}

} // namespace warpfit
