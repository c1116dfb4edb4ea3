#include "Bounds.h"

#include "Granules.h"
#include "LaidOut.h"
#include "Model.h"
#include "Ranges.h"

#include "warpfit/Gpu/AddressFlow.h"

#include "llvm/IR/InstIterator.h"

namespace warpfit {
namespace {

using namespace llvm;

class BoundsChecker {
public:
  BoundsChecker(const Function &Kernel, const LaunchSizes &Launches)
      : Reached(Kernel), Launches(Launches) {}

  /// The first use that may cross a member's bounds, or null.
  const Instruction *run() {
    std::vector<LaidOutArray> Members;
    for (const Function *Each : Reached.Functions)
      for (const Instruction &Step : instructions(*Each))
        if (std::optional<LaidOutArray> Array = markerOf(Step) == Marker::Start
                                                    ? LaidOutArray::startedBy(cast<CallBase>(Step))
                                                    : std::nullopt;
            Array && Array->hasNeighbours()) {
          check(Step, spanOf(*Array));
          if (none_of(Members, [&](const LaidOutArray &Known) { return Known.isSameAs(*Array); }))
            Members.push_back(*Array);
        }
    for (const LaidOutArray &Each : Members)
      check(*Each.Variable, spanOf(Each).inverse());
    return Stray;
  }

private:
  static ConstantRange spanOf(const LaidOutArray &Array) {
    return {APInt(Ranges::OffsetBits, Array.Offset),
            APInt(Ranges::OffsetBits, Array.Offset + Array.Bytes)};
  }

  void check(const Value &Start, const ConstantRange &Allowed) {
    forEachFinalUse(Start, Reached.Functions, [&](const Use &Address) {
      const auto &By = *cast<Instruction>(Address.getUser());
      if (Stray || markerOf(By) == Marker::Start || onlyMeasures(Address))
        return;
      std::optional<Extent> Touched = extentOf(Address);
      const Ranges &Known =
          ByFunction.try_emplace(By.getFunction(), *By.getFunction(), Launches).first->second;
      if (!Touched || !Allowed.contains(Known.offsetOf(*Address, *By.getParent())
                                            .add({APInt::getZero(Ranges::OffsetBits),
                                                  APInt(Ranges::OffsetBits, Touched->Bytes)})))
        Stray = &By;
    });
  }

  Reach Reached;
  const LaunchSizes &Launches;
  std::map<const Function *, Ranges> ByFunction;
  const Instruction *Stray = nullptr;
};

} // namespace

std::optional<Refusal> checkBounds(const Unit &Parsed, StringRef Kernel,
                                   const LaunchSizes &Launches) {
  // A condition says something about a subscript only if the two share their values.
  Model Merged(Parsed, Kernel.str());
  Merged.mergeRepeats();
  const Instruction *Stray = BoundsChecker(Merged.function(Kernel), Launches).run();
  if (!Stray)
    return std::nullopt;
  return Refusal{Reason::Bounds, "the array in its struct", locate(Parsed, *Stray)};
}

} // namespace warpfit
