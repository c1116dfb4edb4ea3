#include "Group.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace warpfit {

std::string Instance::label() const {
  auto Earlier =
      llvm::count_if(llvm::ArrayRef(Kernel->Arrays).take_front(Region),
                     [&](const auto &Each) { return Each.front()->Name == array().Name; });
  return array().Name + (Earlier == 0 ? "" : "#" + std::to_string(Earlier + 1));
}

Cost Instance::costUnder(const Layout &Arrangement) const {
  Cost Total;
  for (const TracedScenario &Each : Kernel->Scenarios)
    Total.add(costOf(Each.Trace.Regions[Region].Accesses, Arrangement));
  return Total;
}

/// Choosing by shape is safe only where one declaration makes the choice for all pointers.
static bool choosesByShape(const Group &Owner) {
  llvm::ArrayRef<const SharedArray *> Arrays = Owner.Arrays;
  if (llvm::is_contained(llvm::map_range(Owner.Found.Changes, std::mem_fn(&Change::Kind)),
                         ChangeKind::Output))
    return false;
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
classesOf(const std::deque<SharedArray> &Arrays, const std::deque<TracedKernel> &Kernels,
          llvm::DenseMap<const SharedArray *, Uses> &Found) {
  llvm::EquivalenceClasses<const SharedArray *> Classes;
  std::map<decltype(SharedArray::Text), const SharedArray *> ByText;
  llvm::DenseMap<std::pair<const void *, const clang::CallExpr *>, const SharedArray *>
      ByMergePoint;
  for (const SharedArray &Array : Arrays) {
    Classes.unionSets(ByText.try_emplace(Array.Text, &Array).first->second, &Array);
    for (auto Point : Found[&Array].MergePoints)
      Classes.unionSets(ByMergePoint.try_emplace(Point, &Array).first->second, &Array);
  }
  for (const TracedKernel &Measured : Kernels)
    for (const auto &Sharing : Measured.Arrays)
      for (const SharedArray *Array : Sharing)
        Classes.unionSets(Sharing.front(), Array);
  return Classes;
}

/// An `off` on one of the accesses outweighs any other obstacle.
static void noteObstacle(const Unit &Parsed, const Instance &Seen, std::optional<Refusal> &Known) {
  if (!Known)
    Known = Seen.Kernel->Blocked;
  for (const auto &[Where, Writes] : llvm::make_first_range(Seen.Kernel->Sites[Seen.Region]))
    if (Parsed.annotation<OffAnnotation>(Where))
      Known = Refusal{Reason::Off, Seen.array().quotedName(), Where};
}

std::deque<Group> formGroups(const Unit &Parsed, const std::deque<SharedArray> &Arrays,
                             const std::deque<TracedKernel> &Kernels) {
  llvm::DenseMap<const SharedArray *, Uses> Found;
  for (const SharedArray &Array : Arrays)
    Found[&Array] = findUses(Parsed, Array);
  llvm::EquivalenceClasses<const SharedArray *> Classes = classesOf(Arrays, Kernels, Found);

  std::deque<Group> Groups;
  llvm::DenseMap<const SharedArray *, Group *> ByLeader;
  for (const SharedArray &Array : Arrays) {
    Group *&Owner = ByLeader[Classes.getLeaderValue(&Array)];
    if (!Owner)
      Owner = &Groups.emplace_back();
    Owner->Arrays.push_back(&Array);
    Owner->Found.merge(Found[&Array]);
  }

  for (const TracedKernel &Measured : Kernels)
    for (size_t Region = 0; Region < Measured.Regions.size(); ++Region) {
      Instance Seen{&Measured, Region};
      Group &Owner = *ByLeader[Classes.getLeaderValue(&Seen.array())];
      Shape Sizes = choosesByShape(Owner) ? Seen.array().Sizes : Shape();
      auto Existing =
          llvm::find_if(Owner.Subgroups, [&](const Subgroup &Each) { return Each.Sizes == Sizes; });
      (Existing == Owner.Subgroups.end() ? Owner.Subgroups.emplace_back(Sizes) : *Existing)
          .Instances.push_back(Seen);
      noteObstacle(Parsed, Seen, Owner.Found.Blocked);
    }
  for (Group &Owner : Groups)
    for (Subgroup &Subject : Owner.Subgroups)
      for (const SharedArray *Array : Owner.Arrays)
        if (Subject.Sizes == Shape() || Subject.Sizes == Array->Sizes)
          Subject.Found.merge(Found[Array]);
  return Groups;
}

} // namespace warpfit
