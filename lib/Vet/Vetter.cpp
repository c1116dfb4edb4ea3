// The rounds in which proposals are tried, and withdrawn.
#include "warpfit/Vet/Vetter.h"

#include "warpfit/Vet/Blame.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include <set>

namespace warpfit {

std::optional<Refusal> KernelEvidence::objection(llvm::function_ref<bool(Reason)> Counts) const {
  llvm::SmallVector<Verdict> All = {Judged};
  llvm::append_range(All, llvm::make_second_range(Copies));
  for (const Verdict &Each : All)
    if (std::optional<Refusal> Own = Each.objection(); Own && (!Counts || Counts(Own->Why)))
      return Own;
  return std::nullopt;
}

bool leavesChoices(Reason Why) {
  return Why == Reason::Audit || Why == Reason::Rounding || Why == Reason::Resources;
}

class Vetter::Round {
public:
  Round(Vetter &Checks, Proposer &Pass) : Checks(Checks), Pass(Pass), Standing(Pass.propose()) {}

  /// Returns whether it was the last.
  llvm::Expected<bool> run() {
    if (Standing.empty()) {
      Checks.Proved = Checks.Earlier;
      return true;
    }
    if (Checks.Original.job().OptimizesAtLink) {
      for (const Proposal &Each : Standing)
        Pass.withdraw(Each.Number, {Reason::Unknown, "its machine code is made at link time", {}});
      return false;
    }
    if (withdrawPastLimit())
      return false;
    llvm::Expected<FileContents> Text = Pass.textOf(suspectsFor(""));
    llvm::Expected<Evidence> Found =
        Text ? Checks.examine(*Text, Pass.inspection()) : Text.takeError();
    if (llvm::Error Failure = Found ? judge(*Found) : blameText(Found.takeError()))
      return Failure;
    if (IsLast)
      Checks.Proved = std::move(*Text);
    return IsLast;
  }

private:
  /// Past the limit there is one more trial, of the proposals that the last one has left as they were.
  bool withdrawPastLimit() {
    if (2 * (Checks.Trials + 1) < Checks.allowedTrials())
      return false;
    bool IsPast = Checks.Trials >= Checks.allowedTrials(), Withdraws = false;
    std::set<FileContents> Texts;
    for (const Proposal &Each : Standing) {
      std::optional<FileContents> Own = llvm::expectedToOptional(Pass.textOf(Each.Number));
      if (IsPast && !(Own && Checks.LastTried.contains(*Own))) {
        Pass.withdraw(Each.Number, {Reason::WorkLimit, "", {}});
        Withdraws = true;
      } else if (Own && !IsPast) {
        Texts.insert(std::move(*Own));
      }
    }
    if (!Withdraws)
      Checks.LastTried = std::move(Texts);
    return Withdraws;
  }

  llvm::Error judge(Evidence &Found) {
    for (const Proposal &Each : Standing)
      for (const std::string &Symbol : Each.Kernels)
        Found.try_emplace(Symbol);
    if (llvm::Error Failure = blameKernels(Found, std::not_fn(leavesChoices)))
      return Failure;
    if (!Pass.review(Found) || !Culprits.empty())
      return llvm::Error::success();
    // The pass has had its chance with what is left, and does not get the last word.
    llvm::Error Failure = blameKernels(Found, {});
    IsLast = Culprits.empty();
    return Failure;
  }

  /// Those that name the kernel or, if none does, all.
  llvm::SmallVector<size_t> suspectsFor(llvm::StringRef Kernel) const {
    auto Naming = llvm::filter_to_vector(
        Standing, [&](const Proposal &Each) { return llvm::is_contained(Each.Kernels, Kernel); });
    return llvm::map_to_vector(Naming.empty() ? llvm::ArrayRef(Standing) : llvm::ArrayRef(Naming),
                               std::mem_fn(&Proposal::Number));
  }

  /// Without `Kernel`, only an objection to the whole text counts.
  llvm::Error blame(llvm::StringRef Kernel, const Refusal &Cause,
                    llvm::function_ref<bool(Reason)> Counts) {
    auto Try = [&](llvm::ArrayRef<size_t> Numbers) -> llvm::Error {
      llvm::Expected<FileContents> Text = Pass.textOf(Numbers);
      llvm::Expected<Evidence> Found = Text ? Checks.examine(*Text) : Text.takeError();
      if (!Found || Kernel.empty())
        return Found.takeError();
      std::optional<Refusal> Objection = (*Found)[Kernel.str()].objection(Counts);
      return Objection ? refuse(*Objection) : llvm::Error::success();
    };
    llvm::Expected<Blame> Found = findCulprit(suspectsFor(Kernel), Cause, Try);
    if (!Found)
      return Found.takeError();
    Culprits.insert(Found->Culprit);
    Pass.withdraw(Found->Culprit, Found->Cause);
    return llvm::Error::success();
  }

  llvm::Error blameText(llvm::Error Failure) {
    return Failure.isA<RefusalError>() ? blame("", takeRefusal(std::move(Failure)), {})
                                       : std::move(Failure);
  }

  /// Takes the kernels out of `Found` whose evidence has gone stale by that.
  llvm::Error blameKernels(Evidence &Found, llvm::function_ref<bool(Reason)> Counts) {
    auto IsCulprit = [&](size_t Number) { return Culprits.contains(Number); };
    for (const auto &[Symbol, Own] : Found)
      if (std::optional<Refusal> Cause = Own.objection(Counts);
          Cause && llvm::none_of(suspectsFor(Symbol), IsCulprit))
        if (llvm::Error Failure = blame(Symbol, *Cause, Counts))
          return Failure;
    for (const Proposal &Each : Standing)
      if (IsCulprit(Each.Number))
        for (const std::string &Symbol : Each.Kernels)
          Found.erase(Symbol);
    return llvm::Error::success();
  }

  Vetter &Checks;
  Proposer &Pass;
  std::vector<Proposal> Standing;
  std::set<size_t> Culprits;
  bool IsLast = false;
};

uint64_t Vetter::allowedTrials() const {
  // What nvcc spends on the headers that every source has.
  uint64_t Work = 20'000;
  for (const llvm::Function &Each : Original.module())
    Work += Each.getInstructionCount();
  return std::max<uint64_t>(WorkLimit / Work, 1);
}

llvm::Error Vetter::settle(Proposer &Pass) {
  for (bool IsDone = false; !IsDone;)
    if (llvm::Error Failure = Round(*this, Pass).run().moveInto(IsDone))
      return Failure;
  return llvm::Error::success();
}

} // namespace warpfit
