#include "warpfit/Gpu/Intrinsics.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Regex.h"

namespace warpfit {

using namespace llvm;
using protocol::Mobility;

AssemblyEffect effectOfAssembly(const CallBase &Call) {
  static const Regex Read(R"(^[[:space:]]*(tex|tld4|ld\.global)\.[^;]*;[[:space:]]*$)");
  static const Regex Unusual(R"(%[a-z]|\.sync|bar|shfl|vote|activemask|fence|volatile|acquire)");
  StringRef Text = cast<InlineAsm>(Call.getCalledOperand())->getAsmString();
  if (Text.contains('[') || Text.contains("call") || Text.contains("exit"))
    return Read.match(Text) && !Unusual.match(Text) ? AssemblyEffect::Reads
                                                    : AssemblyEffect::Anything;
  return Unusual.match(Text) ? AssemblyEffect::Cooperates : AssemblyEffect::None;
}

bool leavesMemoryAlone(const CallBase &Call) {
  static const Regex Names(
      R"(^(llvm\.nvvm\.(bar|membar|shfl|vote|match|redux)|llvm\.trap|vprintf$|__assertfail$))");
  const auto *Intrinsic = dyn_cast<IntrinsicInst>(&Call);
  return Call.onlyAccessesInaccessibleMemory() ||
         (Intrinsic && Intrinsic->isAssumeLikeIntrinsic()) ||
         Names.match(Call.getCalledOperand()->getName());
}

bool isRepeatable(const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  if (Name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return is_contained({"tid", "ntid", "ctaid", "nctaid", "laneid", "warpsize"},
                        Name.split('.').first);
  return Call.doesNotAccessMemory() && !Call.isInlineAsm() &&
         (callsDeviceLibrary(Call) || !Call.isConvergent());
}

/// The text of inline PTX, or the callee's name. Both spell an instruction alike.
static StringRef spellingOf(const CallBase &Call) {
  const auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand());
  return Assembly ? StringRef(Assembly->getAsmString()) : Call.getCalledOperand()->getName();
}

bool ordersMemoryBeyondBlock(const Instruction &Step) {
  static const Regex Fence(R"((membar|fence(\.[a-z_]+)*)\.(gl|gpu|sys|cluster)|griddepcontrol)");
  const auto *Call = dyn_cast<CallBase>(&Step);
  return Call ? Fence.match(spellingOf(*Call)) : isa<FenceInst>(Step);
}

bool readsPastCaches(const CallBase &Call) {
  static const Regex Load(R"(ld(\.[a-z]+)*\.(cv|volatile|relaxed|acquire|mmio)\.)");
  return Load.match(spellingOf(Call));
}

bool readsTexture(const CallBase &Call) { return spellingOf(Call).starts_with("tex."); }

bool sleeps(const CallBase &Call) { return spellingOf(Call).contains("nanosleep"); }

bool readsActiveLanes(const CallBase &Call) { return spellingOf(Call).contains("activemask"); }

bool isAtomicUpdate(const Instruction &Step) {
  const auto *Call = dyn_cast<CallBase>(&Step);
  return Call ? Call->getCalledOperand()->getName().starts_with("llvm.nvvm.atomic.")
              : isa<AtomicRMWInst, AtomicCmpXchgInst>(Step);
}

bool isOrderless(const Instruction &Atomic) {
  using Update = AtomicRMWInst;
  const auto *Own = dyn_cast<Update>(&Atomic);
  return Own && Own->use_empty() &&
         is_contained({Update::Add, Update::Sub, Update::And, Update::Or, Update::Xor, Update::Min,
                       Update::Max, Update::UMin, Update::UMax},
                      Own->getOperation());
}

bool isBlockBarrier(const Instruction &Step) {
  const auto *Call = dyn_cast<CallBase>(&Step);
  StringRef Name = Call ? Call->getCalledOperand()->getName() : "";
  return Name.starts_with("llvm.nvvm.barrier0") ||
         (Name.starts_with("llvm.nvvm.barrier.cta.") && Name.ends_with(".all"));
}

bool callsDeviceLibrary(const CallBase &Call) {
  return Call.getCalledOperand()->getName().starts_with("__nv_");
}

std::optional<HardwareId> hardwareIdOf(const Value &Read) {
  const auto *Call = dyn_cast<CallBase>(&Read);
  StringRef Name = Call ? Call->getCalledOperand()->getName() : "";
  if (!Name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return std::nullopt;
  auto [Register, Dimension] = Name.split('.');
  auto Is = StringSwitch<std::optional<HardwareId::Kind>>(Register)
                .Case("tid", HardwareId::Kind::ThreadIndex)
                .Case("ctaid", HardwareId::Kind::BlockIndex)
                .Case("ntid", HardwareId::Kind::BlockSize)
                .Default(std::nullopt);
  size_t Position = StringRef("xyz").find(Dimension);
  if (!Is || Position == StringRef::npos)
    return std::nullopt;
  return HardwareId{*Is, unsigned(Position)};
}

Mobility mobilityOf(const CallBase &Call) {
  static const Regex InWarp(
      R"(^llvm\.nvvm\.(shfl|vote|match|redux|bar\.warp|activemask|read\.ptx\.sreg\.lane))");
  static const Regex Constant(R"(^llvm\.nvvm\.read\.ptx\.sreg\.(ntid|nctaid|warpsize))");
  StringRef Name = Call.getCalledOperand()->getName();
  if (Call.isInlineAsm())
    return effectOfAssembly(Call) <= AssemblyEffect::Reads ? Mobility::Threads : Mobility::Nothing;
  if (InWarp.match(Name))
    return Mobility::Warps;
  if (Name.starts_with("llvm.nvvm.read.ptx.sreg.tid") ||
      (Name.starts_with("llvm.nvvm.bar") && !Name.contains("cluster")))
    return Mobility::Blocks;
  bool IsPure = Name.contains(".sreg.") ? Constant.match(Name)
                                        : callsDeviceLibrary(Call) || Name == "__assertfail" ||
                                              (Name.starts_with("llvm.") && !Call.isConvergent() &&
                                               !Name.contains("membar") && !Name.contains("fence"));
  return IsPure ? Mobility::Threads : Mobility::Nothing;
}

} // namespace warpfit
