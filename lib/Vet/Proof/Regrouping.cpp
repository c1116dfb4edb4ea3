#include "Regrouping.h"

#include "Model.h"
#include "Reach.h"

#include "warpfit/Gpu/Intrinsics.h"
#include "warpfit/Gpu/LaneOrder.h"

#include "llvm/IR/InstIterator.h"

namespace warpfit {

std::optional<Refusal> checkRegrouping(const Unit &Parsed, llvm::Function &Root) {
  auto IsDealt = [](const llvm::Value *Each) { return markerOf(*Each) == Marker::Dealt; };
  std::vector<const llvm::Instruction *> Dealt;
  const llvm::Instruction *Bare = nullptr;
  for (const llvm::Function *Each : Reach(Root).Functions)
    for (const llvm::Instruction &Step : llvm::instructions(*Each)) {
      std::optional<HardwareId> Id = hardwareIdOf(Step);
      if (IsDealt(&Step))
        Dealt.push_back(&Step);
      else if (Id && Id->Is == HardwareId::Kind::ThreadIndex &&
               !llvm::all_of(Step.users(), IsDealt))
        Bare = &Step;
    }
  if (Dealt.empty())
    return std::nullopt;
  auto Differs = [&](const char *What, const llvm::Instruction &At) {
    return Refusal{Reason::Different, What, locate(Parsed, At)};
  };
  if (Root.getCallingConv() != llvm::CallingConv::PTX_Kernel)
    return Differs("another source can call a function that has new ids", *Dealt.front());
  if (Bare)
    return Differs("a regrouped kernel reads an id in the old order", *Bare);
  for (const llvm::Instruction *Each : Dealt)
    if (layoutOf(*llvm::cast<llvm::CallBase>(Each)) !=
        layoutOf(*llvm::cast<llvm::CallBase>(Dealt.front())))
      return Differs("a kernel has ids in two orders", *Each);
  if (std::optional<Obstacle> Found = findLaneDependence(Root))
    return Refusal{Reason::Lanes, Found->What, locate(Parsed, *Found->Where)};
  return std::nullopt;
}

} // namespace warpfit
