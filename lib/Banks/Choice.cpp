// Tries the candidates in rounds, all groups at once, since a compile costs far more than a search.
#include "Trial.h"

namespace warpfit {
namespace {

/// Wavefronts are counted and instructions only estimated, so leaving a conflict has to pay clearly.
constexpr double LeftoverPenalty = 1.15;

struct Progress {
  Group *Owner;
  Target *Subject;
  size_t Tried = 0;
  Layout Best;
  double BestTime = 0;
  bool IsSettled = false;
};

/// A dictated layout need not pay, only work.
Verdict verdictOn(const Target &Subject, const Verdicts &ByKernel) {
  Verdict Sum{.Time = 0};
  for (const Instance &Each : Subject.Instances) {
    Verdict Own = ByKernel.lookup(Each.Survey);
    if (Own.Veto && !Sum.Veto && !(Subject.IsDictated && Own.Veto->Why == Reason::NoGain))
      Sum.Veto = Own.Veto;
    Sum.Time += Own.Time * (Each.costUnder(Subject.Chosen).excess() > 0 ? LeftoverPenalty : 1);
    Sum.IsGood &= Own.IsGood;
  }
  return Sum;
}

class Chooser {
public:
  Chooser(const PassInput &Input, std::deque<Group> &Groups) : Compiler(Input), Groups(Groups) {
    for (Group &Owner : Groups)
      for (Target &Subject : Owner.Targets)
        if (!Subject.Declined && !Subject.Candidates.empty())
          Targets.push_back({&Owner, &Subject});
  }

  /// Ends with a round in which every target keeps its layout, or with nothing left to change.
  llvm::Error run() {
    for (bool IsStable = false; !IsStable;) {
      for (Progress &Each : Targets)
        Each.Subject->Chosen = Each.IsSettled ? Each.Best : Each.Subject->Candidates[Each.Tried];
      std::vector<Group *> Active;
      for (Group &Owner : Groups)
        if (Owner.assignment())
          Active.push_back(&Owner);
      if (Active.empty())
        break;

      llvm::Expected<Verdicts> Outcome = Compiler.run(Active);
      if (!Outcome) {
        if (llvm::Error Failure = dropUncompilable(Active, Outcome.takeError()))
          return Failure;
        continue;
      }
      IsStable = true;
      for (Progress &Each : Targets)
        if (!Each.Subject->Chosen.isPlain())
          IsStable &= advance(Each, verdictOn(*Each.Subject, *Outcome));
    }
    return llvm::Error::success();
  }

private:
  /// Returns whether the target stays with the layout that was just tried.
  static bool advance(Progress &Each, const Verdict &Judged) {
    Target &Subject = *Each.Subject;
    if (Judged.Veto && (Each.IsSettled || (Each.Best.isPlain() && !Subject.Declined))) {
      Each.Best = Layout();
      Subject.Declined = Judged.Veto;
    } else if (!Judged.Veto && (Each.Best.isPlain() || Judged.Time < Each.BestTime)) {
      Each.Best = Subject.Chosen;
      Each.BestTime = Judged.Time;
      Subject.Declined.reset();
    }
    Each.IsSettled |= (!Judged.Veto && Judged.IsGood) || ++Each.Tried >= Subject.Candidates.size();
    return Each.IsSettled && Each.Best == Subject.Chosen;
  }

  /// Halves a set of groups that does not compile until it finds one to blame.
  llvm::Error dropUncompilable(llvm::ArrayRef<Group *> Suspects, llvm::Error Failure) {
    if (!Failure.isA<RefusalError>())
      return Failure;
    Refusal Cause = takeRefusal(std::move(Failure));
    if (Suspects.size() > 1)
      for (auto Half :
           {Suspects.take_front(Suspects.size() / 2), Suspects.drop_front(Suspects.size() / 2)})
        if (llvm::Error Narrower = Compiler.run(Half).takeError())
          return dropUncompilable(Half, std::move(Narrower));

    for (Progress &Each : Targets)
      if (Each.Owner == Suspects.back())
        Each = {.Owner = Each.Owner, .Subject = Each.Subject, .IsSettled = true};
    Suspects.back()->decline(Cause);
    return llvm::Error::success();
  }

  Trials Compiler;
  std::deque<Group> &Groups;
  std::vector<Progress> Targets;
};

} // namespace

llvm::Error chooseLayouts(const PassInput &Input, std::deque<Group> &Groups) {
  return Chooser(Input, Groups).run();
}

} // namespace warpfit
