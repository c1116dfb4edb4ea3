#include "Group.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace warpfit {

Cost Instance::costUnder(const Layout &Arrangement) const {
  Cost Total;
  for (const TracedScenario &Each : Survey->Scenarios)
    Total.add(costOf(Each.Trace.Regions[Region].Accesses, Arrangement));
  return Total;
}

std::optional<Assignment> Group::assignment() const {
  Assignment Result{Arrays, &Found};
  for (const Target &Each : Targets)
    Result.add(Each.Sizes, Each.Chosen, Each.Found);
  auto IsPlain = [](const Target &Each) { return Each.Chosen.isPlain(); };
  return llvm::all_of(Targets, IsPlain) ? std::nullopt : std::optional(Result);
}

void Group::decline(const Refusal &Cause) {
  for (Target &Each : Targets) {
    Each.Chosen = Layout();
    Each.Declined = Cause;
  }
}

/// Choosing by shape is safe only where one declaration makes the choice for all pointers.
static bool choosesByShape(llvm::ArrayRef<const SharedArray *> Arrays) {
  const SharedArray &First = *Arrays.front();
  auto SameText = [&](const SharedArray *Each) { return Each->Text == First.Text; };
  auto SameShape = [&](const SharedArray *Each) { return Each->Sizes == First.Sizes; };
  auto IsInstantiated = [](const clang::FunctionDecl *User) {
    return &writtenFormOf(*User) != User;
  };
  llvm::DenseSet<const clang::FunctionDecl *> Users;
  for (const SharedArray *Each : Arrays)
    if (Each->Kind == Storage::Dynamic && !Users.insert(Each->Users.front()).second)
      return false;
  bool InTemplate = First.Variable->isLocalVarDecl() && llvm::any_of(First.Users, IsInstantiated);
  return llvm::all_of(Arrays, SameText) && (InTemplate || !llvm::all_of(Arrays, SameShape));
}

/// Arrays go together if they share their text, a pointer or their memory.
static llvm::EquivalenceClasses<const SharedArray *>
classesOf(const std::deque<SharedArray> &Arrays, const std::deque<KernelSurvey> &Surveys,
          llvm::DenseMap<const SharedArray *, Uses> &Found) {
  llvm::EquivalenceClasses<const SharedArray *> Classes;
  std::map<decltype(SharedArray::Text), const SharedArray *> ByText;
  llvm::DenseMap<std::pair<const void *, const clang::CallExpr *>, const SharedArray *> ByMeeting;
  for (const SharedArray &Array : Arrays) {
    Classes.unionSets(ByText.try_emplace(Array.Text, &Array).first->second, &Array);
    for (auto Meeting : Found[&Array].Meetings)
      Classes.unionSets(ByMeeting.try_emplace(Meeting, &Array).first->second, &Array);
  }
  for (const KernelSurvey &Survey : Surveys)
    for (const auto &Sharing : Survey.Arrays)
      for (const SharedArray *Array : Sharing)
        Classes.unionSets(Sharing.front(), Array);
  return Classes;
}

std::deque<Group> formGroups(const Unit &Parsed, const std::deque<SharedArray> &Arrays,
                             const std::deque<KernelSurvey> &Surveys) {
  llvm::DenseMap<const SharedArray *, Uses> Found;
  for (const SharedArray &Array : Arrays)
    Found[&Array] = findUses(Parsed, Array);
  llvm::EquivalenceClasses<const SharedArray *> Classes = classesOf(Arrays, Surveys, Found);

  std::deque<Group> Groups;
  llvm::DenseMap<const SharedArray *, Group *> ByLeader;
  for (const SharedArray &Array : Arrays) {
    Group *&Owner = ByLeader[Classes.getLeaderValue(&Array)];
    if (!Owner)
      Owner = &Groups.emplace_back();
    Owner->Arrays.push_back(&Array);
    Owner->Found.merge(Found[&Array]);
  }

  for (const KernelSurvey &Survey : Surveys)
    for (size_t Region = 0; Region < Survey.Regions.size(); ++Region) {
      Instance Seen{&Survey, Region};
      Group &Owner = *ByLeader[Classes.getLeaderValue(&Seen.array())];
      Shape Sizes = choosesByShape(Owner.Arrays) ? Seen.array().Sizes : Shape();
      auto Existing =
          llvm::find_if(Owner.Targets, [&](const Target &Each) { return Each.Sizes == Sizes; });
      (Existing == Owner.Targets.end() ? Owner.Targets.emplace_back(Sizes) : *Existing)
          .Instances.push_back(Seen);
      if (!Owner.Found.Blocked)
        Owner.Found.Blocked = Survey.Blocked;
    }
  for (Group &Owner : Groups)
    for (Target &Subject : Owner.Targets)
      for (const SharedArray *Array : Owner.Arrays)
        if (Subject.Sizes == Shape() || Subject.Sizes == Array->Sizes)
          Subject.Found.merge(Found[Array]);
  return Groups;
}

} // namespace warpfit
