#include "Decisions.h"

#include "Rewrite/Rewrite.h"

#include "warpfit/Vet/Vetter.h"

namespace warpfit {
namespace {

/// Below this, a widened loop may run as it was written, and only lose the warps that it displaced.
constexpr unsigned RepayingRounds = 16;

class PlanProposer final : public Proposer {
public:
  PlanProposer(const PassInput &Input, std::deque<Family> &Families)
      : Input(Input), Families(Families), Edits(Families.size()) {}

  std::vector<Proposal> propose() override {
    std::vector<Proposal> All;
    for (auto [Number, Each] : llvm::enumerate(Families)) {
      while (!Each.Plans.empty() && !prepare(Number))
        ;
      if (Each.Plans.empty())
        continue;
      All.push_back({Number});
      for (const Family::Member &Own : Each.Members)
        All.back().Kernels.push_back(Own.Traced.Subject.Symbol);
    }
    return All;
  }

  EditSet editsOf(llvm::ArrayRef<size_t> Numbers) const {
    EditSet All, Regrouped, Widened;
    for (size_t Each : Numbers) {
      const std::vector<Plan> &Plans = Families[Each].Plans;
      if (Plans.empty())
        continue;
      All.merge(Edits[Each]);
      if (!Plans.front().Dealt.isPlain())
        Regrouped.merge(Edits[Each]);
      if (Plans.front().BatchBytes != 0)
        Widened.merge(Edits[Each]);
    }
    All.include(Input.Parsed, "warpfit/regroup.h", Regrouped);
    All.include(Input.Parsed, "warpfit/walk.h", Widened);
    return All;
  }

  llvm::Expected<FileContents> textOf(llvm::ArrayRef<size_t> Numbers) override {
    return editsOf(Numbers).apply(Input.Parsed);
  }

  bool review(const Evidence &Found) override {
    bool Stays = true;
    for (Family &Each : Families)
      if (std::optional<Refusal> Cause =
              Each.Plans.empty() ? std::nullopt : objectionTo(Each, Found)) {
        giveUp(Each, *Cause, /*OnlyThisSize=*/Cause->Why != Reason::Rounding);
        Stays = false;
      }
    return Stays;
  }

  void withdraw(size_t Number, const Refusal &Cause) override {
    giveUp(Families[Number], Cause, /*OnlyThisSize=*/false);
  }

private:
  bool prepare(size_t Number) {
    llvm::Error Failure = rewrite(Input.Parsed, Families[Number]).moveInto(Edits[Number]);
    if (!Failure)
      Failure = Input.checkEditable(Edits[Number]);
    if (!Failure)
      return true;
    withdraw(Number, takeRefusal(std::move(Failure)));
    return false;
  }

  void giveUp(Family &Kernels, const Refusal &Cause, bool OnlyThisSize) const {
    Order Dealt = Kernels.Plans.front().Dealt;
    unsigned Bytes = Kernels.Plans.front().BatchBytes;
    if (Bytes != 0 && Cause.Why != Reason::Resources && planWithoutLoop(Input, Kernels, Cause))
      return;
    std::erase_if(Kernels.Plans, [&](const Plan &Each) {
      return Each.Dealt == Dealt &&
             (OnlyThisSize ? Each.BatchBytes == Bytes : (Each.BatchBytes == 0) == (Bytes == 0));
    });
    if (!Kernels.Declined)
      Kernels.Declined = Cause;
  }

  static bool displacesWarps(const Family::Member &Own, const BuildPair &Built) {
    return llvm::any_of(Own.Traced.Launches, [&](const TracedLaunch &Each) {
      auto Blocks = [&](const KernelResources &Used) {
        return Built.Gpu->residentBlocks(Each.Launch.Block.threads(), Used.Registers,
                                         Used.SharedBytes);
      };
      return Blocks(Built.New) < Blocks(Built.Old);
    });
  }

  /// Nothing for a family whose evidence is missing, since the vetter has dealt with that.
  std::optional<Refusal> objectionTo(const Family &Kernels, const Evidence &Found) const {
    const Plan &Tried = Kernels.Plans.front();
    std::vector<Times> Estimates;
    for (auto [Own, After] : llvm::zip(Kernels.Members, Tried.After)) {
      auto Known = Found.find(Own.Traced.Subject.Symbol);
      if (Known == Found.end())
        return std::nullopt;
      if (std::optional<Refusal> Objection = Known->second.objection())
        return Objection;
      for (const BuildPair &Built : Known->second.Builds) {
        if (!Kernels.TakesAnyGain && Tried.BatchBytes != 0 && displacesWarps(Own, Built) &&
            !hasRowsOf(Own, RepayingRounds))
          return Refusal{
              Reason::Resources, "fewer warps fit, which short rows would not repay", {}};
        Estimates.push_back(
            estimate(Own, After, *Built.Gpu,
                     {Built.Old.Registers, Built.New.Registers, Built.Old.SharedBytes}));
      }
    }
    if (Kernels.TakesAnyGain || Estimates.empty() ||
        isClearGain(Estimates, Input.Parsed.job().likelyGpu()))
      return std::nullopt;
    return noGain(Estimates);
  }

  const PassInput &Input;
  std::deque<Family> &Families;
  std::vector<EditSet> Edits;
};

} // namespace

llvm::Error decide(const PassInput &Input, std::deque<Family> &Families, EditSet &Edits) {
  PlanProposer Plans(Input, Families);
  if (!Input.Vet) {
    Plans.propose();
    return llvm::Error::success();
  }
  if (llvm::Error Failure = Input.Vet->settle(Plans))
    return Failure;
  Edits.merge(Plans.editsOf(llvm::to_vector(llvm::seq(Families.size()))));
  return llvm::Error::success();
}

} // namespace warpfit
