#include "warpfit/Gpu/MemoryAccess.h"

#include "warpfit/Gpu/Assembly.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

namespace warpfit {
namespace {

using namespace llvm;
using Accesses = SmallVector<MemoryAccess, 2>;

MemoryAccess block(const Value *Address, AccessKind Kind, unsigned Total, Align Alignment) {
  auto Bytes =
      unsigned(std::min<uint64_t>(commonAlignment(Alignment, Total).value(), WidestAccess));
  return {.Address = Address,
          .Kind = Kind,
          .Writes = Kind != AccessKind::Load,
          .Bytes = Bytes,
          .TotalBytes = Total,
          .Mergeable = true};
}

Accesses ofBlockCopy(const MemIntrinsic &Copy) {
  const auto *Length = dyn_cast<ConstantInt>(Copy.getLength());
  if (!Length || Length->isZero())
    return {};
  auto Total = unsigned(Length->getLimitedValue(UINT_MAX));
  // A volatile copy stands for an asynchronous one, which is as wide as its size allows.
  auto Aligned = [&](MaybeAlign Stated) {
    return Copy.isVolatile() ? Align(WidestAccess) : Stated.valueOrOne();
  };
  Accesses Result = {
      block(Copy.getRawDest(), AccessKind::Store, Total, Aligned(Copy.getDestAlign()))};
  if (const auto *Transfer = dyn_cast<MemTransferInst>(&Copy))
    Result.push_back(block(Transfer->getRawSource(), AccessKind::Load, Total,
                           Aligned(Transfer->getSourceAlign())));
  for (MemoryAccess &Each : Result)
    Each.Mergeable = !Copy.isVolatile();
  return Result;
}

Accesses ofAssembly(const CallBase &Call, const InlineAsm &Assembly) {
  std::optional<AssemblyAccess> Found = sharedAccessIn(Assembly.getAsmString());
  unsigned Outputs =
      count_if(Assembly.ParseConstraints(), [](const InlineAsm::ConstraintInfo &Each) {
        return Each.Type == InlineAsm::isOutput && !Each.isIndirect;
      });
  if (!Found || Found->Operand < Outputs)
    return {};
  unsigned Bytes = Found->Bytes;
  if (std::optional<unsigned> Operand = Found->BytesOperand; Operand && *Operand >= Outputs)
    if (const auto *Size = dyn_cast<ConstantInt>(Call.getArgOperand(*Operand - Outputs)))
      Bytes = Size->getLimitedValue(WidestAccess);
  return {{.Address = Call.getArgOperand(Found->Operand - Outputs),
           .Kind = Found->Kind,
           .Writes = Found->Writes,
           .Bytes = Bytes,
           .TotalBytes = Bytes,
           .Lanes = Found->Lanes}};
}

/// The hardware moves a wmma tile in rows of 16 bytes, as it does for ldmatrix.
Accesses ofTile(const CallBase &Call, StringRef Name) {
  // Such as llvm.nvvm.wmma.m16n16k16.load.a.row.stride.f16.p0
  SmallVector<StringRef> Parts(drop_begin(split(Name, '.'), 3));
  unsigned M = 0, N = 0, K = 0, Bits = 0;
  auto Takes = [&](StringRef Letter, unsigned &Size) {
    return Parts[0].consume_front(Letter) && !Parts[0].consumeInteger(10, Size);
  };
  if (Parts.size() < 6 || Parts[4] != "stride" || !Takes("m", M) || !Takes("n", N) ||
      !Takes("k", K) || !to_integer(Parts[5].drop_while(isAlpha), Bits) || Bits < 8)
    return {};
  unsigned Rows = Parts[2] == "b" ? K : M, Columns = Parts[2] == "a" ? K : N;
  if (Parts[3] == "col")
    std::swap(Rows, Columns);
  return {{.Address = Call.getArgOperand(0),
           .Kind = AccessKind::Matrix,
           .Writes = Parts[1] == "store",
           .Bytes = WidestAccess,
           .TotalBytes = Columns * Bits / 8,
           .Stride = Call.getArgOperand(Call.arg_size() - 1),
           .ElementBytes = Bits / 8,
           .Rows = Rows}};
}

Space spaceOfObject(const Value *Object) {
  if (const auto *Parameter = dyn_cast<Argument>(Object)) {
    if (Parameter->getParent()->getCallingConv() != CallingConv::PTX_Kernel)
      return Space::Unknown;
    return Parameter->hasByValAttr() ? Space::Private : Space::Global;
  }
  if (const auto *Variable = dyn_cast<GlobalVariable>(Object)) {
    if (Variable->getAddressSpace() == SharedAddressSpace)
      return Space::Shared;
    return Variable->getAddressSpace() == NVPTXAS::ADDRESS_SPACE_GLOBAL ? Space::Global
                                                                        : Space::Private;
  }
  return isa<AllocaInst>(Object) ? Space::Private : Space::Unknown;
}

} // namespace

Space spaceOf(const Value &Address) {
  SmallVector<const Value *> Objects;
  if (Address.getType()->isPointerTy())
    getUnderlyingObjects(&Address, Objects, nullptr, /*MaxLookup=*/0);
  auto Spaces = map_range(Objects, spaceOfObject);
  return !Objects.empty() && all_equal(Spaces) ? *Spaces.begin() : Space::Unknown;
}

Accesses accessesOf(const Instruction &Instruction) {
  auto Typed = [&](const Value *Address, AccessKind Kind, Type *Moved, bool Mergeable) {
    auto Total = unsigned(Instruction.getDataLayout().getTypeStoreSize(Moved));
    MemoryAccess Access = block(Address, Kind, Total, Align(WidestAccess));
    Access.Mergeable = Mergeable && Access.Bytes == Total;
    return Accesses{Access};
  };
  if (const auto *Load = dyn_cast<LoadInst>(&Instruction))
    return Typed(Load->getPointerOperand(), AccessKind::Load, Load->getType(), Load->isSimple());
  if (const auto *Store = dyn_cast<StoreInst>(&Instruction))
    return Typed(Store->getPointerOperand(), AccessKind::Store, Store->getValueOperand()->getType(),
                 Store->isSimple());
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(Instruction))
    return Typed(Instruction.getOperand(0), AccessKind::Atomic,
                 Instruction.getOperand(1)->getType(), false);
  if (const auto *Copy = dyn_cast<MemIntrinsic>(&Instruction))
    return ofBlockCopy(*Copy);

  const auto *Call = dyn_cast<CallBase>(&Instruction);
  if (!Call)
    return {};
  if (const auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand()))
    return ofAssembly(*Call, *Assembly);
  StringRef Name = Call->getCalledOperand()->getName();
  if (Name.starts_with("llvm.nvvm.atomic."))
    return Typed(Call->getArgOperand(0), AccessKind::Atomic, Call->getType(), false);
  return Name.starts_with("llvm.nvvm.wmma.") ? ofTile(*Call, Name) : Accesses();
}

const Value *convertedAddress(const Instruction &Instruction) {
  if (isa<AddrSpaceCastInst, BitCastInst, PtrToIntInst, IntToPtrInst, TruncInst, ZExtInst,
          FreezeInst>(Instruction))
    return Instruction.getOperand(0);
  const auto *Call = dyn_cast<CallBase>(&Instruction);
  const auto *Assembly = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
  return Assembly && convertsAddress(Assembly->getAsmString()) ? Call->getArgOperand(0) : nullptr;
}

} // namespace warpfit
