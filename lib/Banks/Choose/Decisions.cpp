// Turns the chooser's picks into proposals, and the evidence on those into its judgements.
#include "Decisions.h"

#include "Storable.h"

#include "Assessment.h"
#include "Rewrite/Rewrite.h"

#include "warpfit/Frontend/DeviceIR.h"
#include "warpfit/Vet/Vetter.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace warpfit {
namespace {

/// No estimate makes up for this.
constexpr double DecisivePenalty = 1000;

std::vector<std::vector<size_t>> outdoneIn(const Shortlist &List) {
  std::vector<std::vector<size_t>> All(List.Candidates.size());
  for (auto [First, Own] : llvm::enumerate(List.Candidates))
    for (auto [Second, Other] : llvm::enumerate(List.Candidates))
      if (First < Second && Own.form() == Other.form() && List.widens(Own) == List.widens(Other) &&
          List.wavefrontsUnder(Own) <= List.wavefrontsUnder(Other))
        All[First].push_back(Second);
  return All;
}

class LayoutProposer final : public Proposer {
public:
  LayoutProposer(const PassInput &Input, llvm::ArrayRef<Shortlist> Lists, const EditSet &Earlier)
      : Input(Input), Lists(Lists), Earlier(Earlier), Choice(contenders()),
        Decisions(Lists.size()) {}

  llvm::Error run(Vetter &Vet) {
    if (llvm::Error Failure = Vet.settle(*this))
      return Failure;
    bool Retries = false;
    // Further unrolling may be what made every layout of a group lose.
    for (auto [Number, Own] : llvm::enumerate(Groups))
      Retries |= !Choice.changes(Number) && Own.Loops.stopGoingFurther() && Choice.restart(Number);
    Retries |= Choice.retryAlone();
    return Retries ? Vet.settle(*this) : llvm::Error::success();
  }

  std::vector<Decision> decisions() {
    for (auto [Number, Own] : llvm::enumerate(Decisions)) {
      Own.Chosen = layoutOf(Number);
      Own.Declined = Lists[Number].objection() ? Lists[Number].objection()
                                               : Choice.objectionTo(ContenderOf[Number]);
    }
    return Decisions;
  }

  std::vector<size_t> active() const {
    std::vector<size_t> Numbers;
    llvm::copy_if(llvm::seq(Groups.size()), std::back_inserter(Numbers),
                  [&](size_t Each) { return Choice.changes(Each); });
    return Numbers;
  }

  llvm::Expected<EditSet> editsOf(llvm::ArrayRef<size_t> Numbers) const {
    std::vector<Assignment> Assignments;
    for (size_t Number : Numbers) {
      Assignments.push_back(assignmentFor(Groups[Number]));
      if (std::optional<Refusal> Obstacle = typeObstacleOf(Groups[Number]);
          Obstacle && Assignments.back().Written == Spelling::Typed)
        return refuse(*Obstacle);
    }
    llvm::Expected<EditSet> Edits = rewrite(Input.Parsed, Assignments);
    if (Edits)
      Edits->merge(Earlier);
    return Edits;
  }

  std::vector<Proposal> propose() override {
    std::vector<Proposal> All;
    Round.clear();
    for (size_t Number : active()) {
      All.push_back({Number});
      for (size_t List : Groups[Number].Lists)
        for (const Instance &Each : Lists[List].Subject->Instances) {
          All.back().Kernels.push_back(Each.Kernel->Subject->Symbol);
          // A kernel whose arrays stay plain changes too, if it shares their text.
          KernelChange &Own = Round[Each.Kernel];
          Own.IsTyped |= assignmentFor(Groups[Number]).Written != Spelling::Widened;
          if (Choice.choiceOf(ContenderOf[List]))
            Own.Layouts[Each.Region] = layoutOf(List);
        }
    }
    return All;
  }

  llvm::Expected<FileContents> textOf(llvm::ArrayRef<size_t> Numbers) override {
    llvm::Expected<EditSet> Edits = editsOf(Numbers);
    return Edits ? Edits->apply(Input.Parsed) : Edits.takeError();
  }

  Inspection inspection() override {
    std::string Question = std::to_string(Input.StepLimit);
    for (const TracedKernel *Kernel : llvm::make_first_range(Round))
      for (const TracedScenario &Each : Kernel->Scenarios)
        Question += " " + Kernel->Subject->Symbol + " " + Each.Launch.text();
    return {Question, std::bind_front(&LayoutProposer::measure, this)};
  }

  bool review(const Evidence &Found) override {
    std::map<const TracedKernel *, Assessment> Assessed;
    for (auto &[Kernel, Own] : Round)
      if (auto Known = Found.find(Kernel->Subject->Symbol); Known != Found.end()) {
        Own.AddedOperations = Known->second.Measured;
        Own.AddedOperations.resize(Kernel->Scenarios.size());
        Assessed[Kernel] = assess(Input, *Kernel, Own, Known->second);
      }
    for (const TracedKernel *Each : adjustLoops(Assessed))
      Assessed.erase(Each);
    auto Verdicts = [&](size_t Kernel) {
      auto Known = Assessed.find(Kernels[Kernel]);
      return Known == Assessed.end() ? std::nullopt : std::optional(Known->second.Judged);
    };
    return Choice.advance(Verdicts, [&](const Chooser::Attempt &Made) { record(Made, Assessed); });
  }

  /// What fails with wider rows may still work in the array's type.
  void withdraw(size_t Number, const Refusal &Cause) override {
    GroupState &Own = Groups[Number];
    if (Input.Stores || typeObstacleOf(Own) || assignmentFor(Own).Written != Spelling::Widened)
      return Choice.drop(Number, typeObstacleOf(Own).value_or(Cause));
    Own.MayWiden = false;
    Choice.restart(Number);
  }

private:
  struct GroupState {
    const Group *Subject;
    std::vector<size_t> Lists;
    Unrolling Loops;
    bool MayWiden = true;
  };

  std::map<std::string, std::vector<double>> measure(const Unit &Rewritten) const {
    OptimizedKernels IR(Rewritten, llvm::map_to_vector(Round, [](const auto &Each) {
                          return Each.first->Subject->Symbol;
                        }));
    std::map<std::string, std::vector<double>> Added;
    for (const TracedKernel *Each : llvm::make_first_range(Round))
      if (llvm::Function *Code = IR.find(Each->Subject->Symbol))
        Added[Each->Subject->Symbol] = addedOperations(*Each, Tracer(*Code), Input.StepLimit);
    return Added;
  }

  Assignment assignmentFor(const GroupState &Own) const {
    llvm::ArrayRef<Shortlist> OwnLists = Lists.slice(Own.Lists.front(), Own.Lists.size());
    auto Layouts = llvm::map_to_vector(Own.Lists, [&](size_t Each) { return layoutOf(Each); });
    if (Input.Stores)
      return storedAssignmentOf(OwnLists, Layouts);
    Assignment Made = assignmentOf(OwnLists, Layouts, Own.MayWiden);
    Made.Loops = Own.Loops.changes();
    return Made;
  }

  std::optional<Refusal> typeObstacleOf(const GroupState &Own) const {
    for (size_t Each : Own.Lists)
      if (Lists[Each].TypeObstacle)
        return Lists[Each].TypeObstacle;
    return std::nullopt;
  }

  /// Numbers the groups and the kernels on its way.
  std::vector<Contender> contenders() {
    std::vector<Contender> All;
    for (auto [Number, List] : llvm::enumerate(Lists)) {
      if (Groups.empty() || Groups.back().Subject != List.Owner)
        Groups.push_back({List.Owner});
      Groups.back().Lists.push_back(Number);
      // What is stored is one text for all instantiations, so they try their candidates together.
      if (!Input.Stores || Groups.back().Lists.size() == 1)
        All.push_back({.Group = Groups.size() - 1, .IsDictated = List.IsDictated});
      ContenderOf.push_back(All.size() - 1);
      Contender &Own = All.back();
      if (Input.TakesAnyGain)
        Own.LeftoverPenalty = DecisivePenalty;
      Own.Excess += List.Subject->Instances.front().costUnder(Layout()).excess();
      if (!List.objection())
        Own.LeavesConflict.resize(List.Candidates.size());
      if (!Input.Stores)
        Own.Outdoes = outdoneIn(List);
      for (const Instance &Each : List.Subject->Instances) {
        Kernels.insert(Each.Kernel);
        Own.Kernels.push_back(llvm::find(Kernels, Each.Kernel) - Kernels.begin());
        for (auto [Leaves, Candidate] : llvm::zip(Own.LeavesConflict, List.Candidates))
          Leaves.push_back(Each.costUnder(Candidate).excess() > 0);
      }
    }
    return All;
  }

  Layout layoutOf(size_t List) const {
    std::optional<size_t> Candidate = Choice.choiceOf(ContenderOf[List]);
    return Candidate ? Lists[List].Candidates[*Candidate] : Layout();
  }

  /// Returns the kernels that have to be compiled again with the same layouts.
  std::vector<const TracedKernel *>
  adjustLoops(const std::map<const TracedKernel *, Assessment> &Assessed) {
    std::vector<const TracedKernel *> Outdated;
    for (size_t Number : active()) {
      GroupState &Own = Groups[Number];
      if (assignmentFor(Own).Written != Spelling::Typed)
        continue;
      llvm::SetVector<const TracedKernel *> Users;
      for (const Subgroup &Part : Own.Subject->Subgroups)
        Users.insert_range(llvm::map_range(Part.Instances, std::mem_fn(&Instance::Kernel)));
      bool Changes = false;
      for (const TracedKernel *Kernel : Users)
        if (auto Known = Assessed.find(Kernel); Known != Assessed.end()) {
          // Further unrolling is the first suspect for spills and for long code.
          Changes |= Known->second.Judged.Veto && Own.Loops.stopGoingFurther();
          Changes |= Own.Loops.add(Input.Parsed, Own.Subject->Found, Known->second.Loops);
        }
      if (Changes)
        llvm::append_range(Outdated, Users);
    }
    return Outdated;
  }

  void record(const Chooser::Attempt &Made,
              const std::map<const TracedKernel *, Assessment> &Assessed) {
    std::string Veto;
    if (const std::optional<Refusal> &Cause = Made.Objection)
      Veto = Cause->Why == Reason::Resources ? Cause->Subject : Cause->withoutPlace();
    for (auto [List, Result, Contender] : llvm::zip(Lists, Decisions, ContenderOf))
      if (Contender == Made.Contender)
        for (const Instance &Each : List.Subject->Instances) {
          const Assessment &Own = Assessed.at(Each.Kernel);
          Result.Trials[{Made.Candidate, Each.Kernel}] = {Own.RegistersBefore, Own.Registers,
                                                          Own.Judged.Time, Veto};
        }
  }

  const PassInput &Input;
  llvm::ArrayRef<Shortlist> Lists;
  const EditSet &Earlier;
  std::vector<GroupState> Groups;
  llvm::SetVector<const TracedKernel *> Kernels;
  /// For each list.
  std::vector<size_t> ContenderOf;
  Chooser Choice;
  std::vector<Decision> Decisions;
  /// The kernels that the current round changes.
  llvm::MapVector<const TracedKernel *, KernelChange> Round;
};

} // namespace

llvm::Expected<std::vector<Decision>> decide(const PassInput &Input,
                                             llvm::ArrayRef<Shortlist> Lists, EditSet &Edits) {
  LayoutProposer Layouts(Input, Lists, Edits);
  if (llvm::Error Failure = Layouts.run(*Input.Vet))
    return Failure;
  if (llvm::Error Failure = Layouts.editsOf(Layouts.active()).moveInto(Edits))
    return Failure;
  return Layouts.decisions();
}

std::vector<Decision> forecast(llvm::ArrayRef<Shortlist> Lists) {
  std::vector<Decision> All;
  for (const Shortlist &Each : Lists)
    All.push_back({Each.objection() || Each.Candidates.empty() ? Layout() : Each.Candidates.front(),
                   Each.objection()});
  return All;
}

} // namespace warpfit
