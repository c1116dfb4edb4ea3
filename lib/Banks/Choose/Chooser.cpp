#include "Chooser.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace warpfit {

Chooser::Chooser(std::vector<Contender> Given) : Contenders(std::move(Given)) {
  for (const Contender &Each : Contenders)
    States.push_back({.IsSettled = Each.LeavesConflict.empty()});
}

std::optional<size_t> Chooser::choiceOf(size_t Contender) const {
  const Progress &Own = States[Contender];
  return Own.IsSettled ? Own.Best : Own.Tried;
}

const std::optional<Refusal> &Chooser::objectionTo(size_t Contender) const {
  return States[Contender].Objection;
}

bool Chooser::changes(size_t Group) const {
  return llvm::any_of(llvm::seq(Contenders.size()), [&](size_t Each) {
    return Contenders[Each].Group == Group && choiceOf(Each);
  });
}

/// Sums up its kernels, with any loss as a veto.
std::optional<Judgement> Chooser::judge(size_t Contender, Judge Verdicts) const {
  const auto &Own = Contenders[Contender];
  std::optional<size_t> Candidate = choiceOf(Contender);
  Judgement Sum{.IsTypical = true};
  for (auto [Position, Kernel] : llvm::enumerate(Own.Kernels)) {
    std::optional<Judgement> Part = Verdicts(Kernel);
    if (!Part)
      return std::nullopt;
    if (!Sum.Veto)
      Sum.Veto = Part->Veto || Own.IsDictated ? Part->Veto : Part->Loss;
    Sum.Time += Part->Time *
                (Candidate && Own.LeavesConflict[*Candidate][Position] ? Own.LeftoverPenalty : 1);
    Sum.IsGood &= Part->IsGood;
    Sum.IsTypical &= Part->IsTypical;
  }
  return Sum;
}

/// Returns whether the contender stays with the candidate that was just tried.
bool Chooser::moveOn(size_t Contender, size_t Candidate, const Judgement &Judged) {
  Progress &Own = States[Contender];
  if (Judged.Veto && (Own.IsSettled || (!Own.Best && !Own.Objection))) {
    Own.Best.reset();
    Own.Objection = Judged.Veto;
  } else if (!Judged.Veto && (!Own.Best || Judged.Time < Own.BestTime)) {
    Own.Best = Candidate;
    Own.BestTime = Judged.Time;
    Own.Objection.reset();
  }
  if (const auto &Outdoes = Contenders[Contender].Outdoes;
      Judged.Veto && Judged.IsTypical && !Outdoes.empty())
    Own.Outdone.insert(Outdoes[Candidate].begin(), Outdoes[Candidate].end());
  bool Suffices = !Judged.Veto && Judged.IsGood;
  while (!Suffices && Own.Outdone.contains(++Own.Tried))
    continue;
  Own.IsSettled |= Suffices || Own.Tried >= Contenders[Contender].LeavesConflict.size();
  return Own.IsSettled && Own.Best == Candidate;
}

bool Chooser::advance(Judge Verdicts, llvm::function_ref<void(const Attempt &)> Record) {
  std::set<size_t> Unsettled;
  for (auto [Each, State] : llvm::zip(Contenders, States))
    if (!State.IsSettled)
      Unsettled.insert(Each.Kernels.begin(), Each.Kernels.end());

  bool Stays = true;
  for (size_t Each : llvm::seq(Contenders.size())) {
    std::optional<size_t> Candidate = choiceOf(Each);
    std::optional<Judgement> Judged = Candidate ? judge(Each, Verdicts) : std::nullopt;
    if (!Candidate || !Judged) {
      Stays &= !Candidate;
    } else if (States[Each].IsSettled && llvm::any_of(Contenders[Each].Kernels, [&](size_t Kernel) {
                 return Unsettled.contains(Kernel);
               })) {
      // A chosen layout is not to blame for what another array of its kernel is still trying.
      Stays &= !Judged->Veto;
    } else {
      if (Record)
        Record({Each, *Candidate, Judged->Veto});
      Stays &= moveOn(Each, *Candidate, *Judged);
    }
  }
  return Stays && sparesPlainContenders(Verdicts);
}

/// An instantiation that keeps its layout still gets the new text, and must not suffer from it.
bool Chooser::sparesPlainContenders(Judge Verdicts) {
  bool Spares = true;
  for (auto [Number, Each] : llvm::enumerate(Contenders)) {
    if (!changes(Each.Group))
      continue;
    std::optional<Judgement> Judged = judge(Number, Verdicts);
    Spares &= Judged && !Judged->Veto;
    if (Judged && Judged->Veto)
      drop(Each.Group, *Judged->Veto);
  }
  return Spares;
}

void Chooser::drop(size_t Group, const Refusal &Cause) {
  for (auto [Each, State] : llvm::zip(Contenders, States))
    if (Each.Group == Group)
      State = {.IsSettled = true, .IsDropped = true, .Objection = Cause};
}

bool Chooser::restart(size_t Group) {
  for (auto [Each, State] : llvm::zip(Contenders, States))
    if (Each.Group == Group && !State.IsDropped && !Each.LeavesConflict.empty())
      State = {};
  return changes(Group);
}

bool Chooser::retryAlone() {
  llvm::MapVector<size_t, std::vector<size_t>> ByKernel;
  for (auto [Number, Each, State] : llvm::enumerate(Contenders, States))
    if (State.Tried > 0 && State.Objection && !Each.IsDictated)
      ByKernel[Each.Kernels.front()].push_back(Number);
  bool Retries = false;
  for (const std::vector<size_t> &Together : llvm::make_second_range(ByKernel))
    if (Together.size() > 1) {
      Progress &Best = States[std::ranges::max(
          Together, {}, [&](size_t Each) { return Contenders[Each].Excess; })];
      Best = {.Objection = Best.Objection};
      Retries = true;
    }
  return Retries;
}

} // namespace warpfit
