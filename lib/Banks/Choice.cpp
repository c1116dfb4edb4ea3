// Tries the candidates in rounds, all groups at once, since a compile costs far more than a search.
#include "Trial.h"

#include "llvm/ADT/MapVector.h"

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

using KernelSet = llvm::SetVector<const KernelSurvey *>;

void addKernels(const Target &Subject, KernelSet &Kernels) {
  for (const Instance &Each : Subject.Instances)
    Kernels.insert(Each.Survey);
}

bool isInAny(const Target &Subject, const KernelSet &Kernels) {
  return llvm::any_of(Subject.Instances,
                      [&](const Instance &Each) { return Kernels.contains(Each.Survey); });
}

/// A dictated layout need not pay, only work.
Verdict verdictOn(const Target &Subject, const Verdicts &ByKernel) {
  Verdict Sum;
  for (const Instance &Each : Subject.Instances) {
    Verdict Own = ByKernel.lookup(Each.Survey);
    if (!Sum.Veto)
      Sum.Veto = Own.Veto || Subject.IsDictated ? Own.Veto : Own.Loss;
    Sum.Time += Own.Time * (Each.costUnder(Subject.Chosen).excess() > 0 ? LeftoverPenalty : 1);
    Sum.IsGood &= Own.IsGood;
  }
  return Sum;
}

void recordTrial(Target &Subject, const Verdicts &ByKernel) {
  std::string Veto;
  if (std::optional<Refusal> Cause = verdictOn(Subject, ByKernel).Veto)
    Veto = Cause->Why == Reason::Resources ? Cause->Subject
                                           : Refusal{Cause->Why, Cause->Subject, {}}.message();
  for (Instance &Each : Subject.Instances) {
    Verdict Own = ByKernel.lookup(Each.Survey);
    Each.Trials.emplace_back(Subject.Chosen,
                             Trial{Own.RegistersBefore, Own.Registers, Own.Time, Veto});
  }
}

class Chooser {
public:
  Chooser(const PassInput &Input, std::deque<Group> &Groups)
      : Parsed(Input.Parsed), Compiler(Input), Groups(Groups) {
    for (Group &Owner : Groups)
      for (Target &Subject : Owner.Targets)
        if (!Subject.Declined && !Subject.Candidates.empty())
          Targets.push_back({&Owner, &Subject});
  }

  llvm::Error run() {
    if (llvm::Error Failure = settle())
      return Failure;
    bool Retries = retryRolled();
    Retries |= retryAlone();
    return Retries ? settle() : llvm::Error::success();
  }

private:
  /// Further unrolling may be what made every layout of a group lose.
  bool retryRolled() {
    bool Retries = false;
    for (Group &Owner : Groups) {
      if (Owner.assignment() || !Owner.stopVenturing())
        continue;
      Retries = true;
      for (Progress &Each : Targets)
        if (Each.Owner == &Owner) {
          Each = {Each.Owner, Each.Subject};
          Each.Subject->Declined.reset();
        }
    }
    return Retries;
  }

  /// A kernel is judged as a whole, so one array can spoil it for another. Of those that were
  /// vetoed together, the one with the most to gain gets a second chance.
  bool retryAlone() {
    llvm::MapVector<const KernelSurvey *, llvm::SmallVector<std::pair<uint64_t, Progress *>>>
        Vetoed;
    for (Progress &Each : Targets)
      if (const Target &Subject = *Each.Subject;
          Each.Tried > 0 && Subject.Declined && !Subject.IsDictated)
        Vetoed[Subject.Instances.front().Survey].emplace_back(
            Subject.Instances.front().costUnder(Layout()).excess(), &Each);
    bool Retries = false;
    for (const auto &Together : llvm::make_second_range(Vetoed))
      if (Together.size() > 1) {
        Progress &Best = *llvm::max_element(Together, llvm::less_first())->second;
        Best = {Best.Owner, Best.Subject};
        Retries = true;
      }
    return Retries;
  }

  /// Ends with a round in which every target keeps its layout, or with nothing left to change.
  llvm::Error settle() {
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
      KernelSet Outdated = unrollLoops(Active, *Outcome);
      IsStable = advanceAll(*Outcome, Outdated) && Outdated.empty() &&
                 sparesPlainInstances(Active, *Outcome);
    }
    return llvm::Error::success();
  }

  /// Returns the kernels that have to be compiled again with the same layouts.
  KernelSet unrollLoops(llvm::ArrayRef<Group *> Active, const Verdicts &ByKernel) const {
    KernelSet Outdated;
    for (Group *Owner : Active) {
      KernelSet Own;
      for (const Target &Subject : Owner->Targets)
        addKernels(Subject, Own);
      bool Changes = false;
      for (const KernelSurvey *Kernel : Own) {
        Verdict Judged = ByKernel.lookup(Kernel);
        // Further unrolling is the first suspect for spills and for long code.
        Changes |= Judged.Veto && Owner->stopVenturing();
        Changes |= Owner->unroll(Parsed, Judged.Loops);
      }
      if (Changes)
        Outdated.set_union(Own);
    }
    return Outdated;
  }

  /// Returns whether every target stays with the layout that was just tried.
  bool advanceAll(const Verdicts &ByKernel, const KernelSet &Outdated) {
    KernelSet Unsettled;
    for (const Progress &Each : Targets)
      if (!Each.IsSettled)
        addKernels(*Each.Subject, Unsettled);

    bool Stays = true;
    for (Progress &Each : Targets) {
      Target &Subject = *Each.Subject;
      if (Subject.Chosen.isPlain() || isInAny(Subject, Outdated))
        continue;
      Verdict Judged = verdictOn(Subject, ByKernel);
      // A chosen layout is not to blame for what another array of its kernel is still trying.
      if (Each.IsSettled && isInAny(Subject, Unsettled)) {
        Stays &= !Judged.Veto;
        continue;
      }
      recordTrial(Subject, ByKernel);
      Stays &= advance(Each, Judged);
    }
    return Stays;
  }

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

  /// An instantiation that keeps its layout still gets the new text, and must not suffer from it.
  bool sparesPlainInstances(llvm::ArrayRef<Group *> Active, const Verdicts &ByKernel) {
    bool Spares = true;
    for (Group *Owner : Active)
      for (const Target &Subject : Owner->Targets)
        if (std::optional<Refusal> Harm = verdictOn(Subject, ByKernel).Veto;
            Harm && Owner->assignment()) {
          drop(*Owner, *Harm);
          Spares = false;
        }
    return Spares;
  }

  void drop(Group &Owner, const Refusal &Cause) {
    for (Progress &Each : Targets)
      if (Each.Owner == &Owner)
        Each = {.Owner = Each.Owner, .Subject = Each.Subject, .IsSettled = true};
    Owner.decline(Cause);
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

    drop(*Suspects.back(), Cause);
    return llvm::Error::success();
  }

  const Unit &Parsed;
  Trials Compiler;
  std::deque<Group> &Groups;
  std::vector<Progress> Targets;
};

} // namespace

llvm::Error chooseLayouts(const PassInput &Input, std::deque<Group> &Groups) {
  return Chooser(Input, Groups).run();
}

} // namespace warpfit
