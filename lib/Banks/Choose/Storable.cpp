#include "Storable.h"

#include "Rewrite/Swizzled.h"
#include "Uses/Hidden.h"

#include "warpfit/Layout/Search.h"

namespace warpfit {
namespace {

/// A layout for each list of a group.
using Choice = std::vector<Layout>;

struct Storable {
  /// Best first.
  std::vector<Choice> Choices;
  /// Why there is none.
  std::string Cause;
};

const SharedArray &arrayOf(const Shortlist &List) {
  return List.Subject->Instances.front().array();
}

/// Empty if nothing does.
std::string whatForbidsStoring(const PassInput &Input, llvm::ArrayRef<Shortlist> Lists) {
  const Group &Owner = *Lists.front().Owner;
  const SharedArray &First = *Owner.Arrays.front();
  if (First.Kind != Storage::Declared)
    return "a later use of the same memory could bypass the layout";
  if (First.HasStoredPadding)
    return "the array has a stored layout already";
  if (!Input.CanStore(std::get<llvm::StringRef>(First.Text)))
    return "other sources may include this file, and only 'rewrite -p' knows them";
  for (const Shortlist &Each : Lists)
    if (const auto &Obstacle = Each.Obstacle ? Each.Obstacle : Each.TypeObstacle;
        Obstacle && Obstacle->Why != Reason::NoLayout)
      return Obstacle->withoutPlace();
  if (auto Skipped = findSkippedUse(Input.Parsed, First, Owner.Found, Input.Parsed.log().Skipped))
    return Skipped->withoutPlace();
  if (std::optional<Refusal> Unseen = findUninstantiatedUse(Input.Parsed, Owner.Found))
    return Unseen->withoutPlace();
  auto IsSubscript = [](const Change &Each) {
    return llvm::is_contained({ChangeKind::SplitIndex, ChangeKind::Member, ChangeKind::Measure},
                              Each.Kind);
  };
  auto HasSameText = [&](const SharedArray *Each) { return Each->Text == First.Text; };
  return llvm::all_of(Owner.Found.Changes, IsSubscript) && llvm::all_of(Owner.Arrays, HasSameText)
             ? ""
             : "the code takes pointers into the array";
}

/// The proof has not seen such a use, and another flag may bring it to life.
bool isInDeadBranch(const Unit &Parsed, const Occurrence<clang::Expr> &Use) {
  const Body &Links = Parsed.index().bodyOf(*Use.Function);
  for (const clang::Stmt *Inside = Use.Expression;
       const clang::Stmt *Around = Links.parentOf(*Inside); Inside = Around)
    if (const auto *Branch = llvm::dyn_cast<clang::IfStmt>(Around); Branch && Branch->getCond())
      if (bool Holds = false;
          Branch->getCond()->EvaluateAsBooleanCondition(Holds, Parsed.context()) &&
          Inside == (Holds ? Branch->getElse() : Branch->getThen()))
        return true;
  return false;
}

/// What the text that gives `From` a layout gives to all lists. Empty if it does not suit one.
Choice spread(const Unit &Parsed, llvm::ArrayRef<Shortlist> Lists, const Shortlist &From,
              const Layout &Arrangement) {
  auto IsMeasured = [](const Change &Each) { return Each.Kind == ChangeKind::Measure; };
  bool Widens =
      From.widens(Arrangement) && arrayOf(From).Strides.size() > 1 &&
      llvm::none_of(From.Owner->Found.Changes, IsMeasured) && From.Owner->Found.Measures.empty() &&
      llvm::none_of(arrayOf(From).Roots, std::bind_front(isInDeadBranch, std::cref(Parsed)));
  Choice Layouts;
  for (const Shortlist &Each : Lists) {
    const SharedArray &Array = arrayOf(Each);
    Layout Own = Arrangement;
    if (Widens)
      Own = Padding{Array.Strides.end()[-2], Arrangement.as<Padding>()->By /
                                                 arrayOf(From).Sizes.Element * Array.Sizes.Element};
    if (!(Widens ? Each.widens(Own) : suitsSwizzled(Own, Array.Sizes)) || !Each.allows(Own) ||
        (!Each.IsDictated && Each.wavefrontsUnder(Own) > Each.wavefrontsUnder(Layout())))
      return {};
    Layouts.push_back(Own);
  }
  return Layouts;
}

uint64_t wavefrontsOf(llvm::ArrayRef<Shortlist> Lists, const Choice &Layouts) {
  uint64_t Sum = 0;
  for (auto [List, Arrangement] : llvm::zip(Lists, Layouts))
    Sum += List.wavefrontsUnder(Arrangement);
  return Sum;
}

Storable storableOf(const PassInput &Input, llvm::ArrayRef<Shortlist> Lists) {
  if (std::string Cause = whatForbidsStoring(Input, Lists); !Cause.empty())
    return {{}, Cause};
  Storable Found{{}, "no layout that suits the array can be written in a safe form"};
  for (const Shortlist &From : Lists)
    for (const Layout &Each : From.Candidates) {
      Choice Layouts = spread(Input.Parsed, Lists, From, Each);
      if (Layouts.empty() || llvm::is_contained(Found.Choices, Layouts))
        continue;
      if (llvm::Error Failure = checkEdits(Input, storedAssignmentOf(Lists, Layouts)))
        Found.Cause = takeRefusal(std::move(Failure)).withoutPlace();
      else
        Found.Choices.push_back(Layouts);
    }
  uint64_t Fewest = UINT64_MAX;
  for (const Choice &Each : Found.Choices)
    Fewest = std::min(Fewest, wavefrontsOf(Lists, Each));
  std::multimap<std::pair<uint64_t, uint64_t>, Choice> Ranked;
  for (const Choice &Each : Found.Choices) {
    uint64_t Own = wavefrontsOf(Lists, Each);
    bool IsPreferred = Each.front().as<Padding>() && isAsGood(Own, Fewest);
    // The candidates of one list are in order already.
    Ranked.emplace(std::pair(IsPreferred ? 0 : Own, Lists.size() > 1 ? Own : 0), Each);
  }
  llvm::copy(llvm::make_second_range(Ranked), Found.Choices.begin());
  return Found;
}

/// What the accesses to a typed array would be without its layout.
Profile asDeclared(Profile Accesses, const StoredType &Stored) {
  llvm::DenseMap<uint32_t, uint32_t> Origins;
  for (uint32_t Offset = 0; Offset < Stored.DeclaredBytes; ++Offset)
    Origins[Stored.Arrangement.place(Offset)] = Offset;
  for (ProfiledAccess &Each : Accesses)
    for (uint32_t &Offset : Each.Access.Offsets)
      Offset = Origins.lookup(Offset);
  return Accesses;
}

bool isOutgrown(const Shortlist &List, const StoredType &Stored) {
  std::deque<Profile> Declared;
  SearchSpace Space{Stored.DeclaredBytes};
  unsigned Widest = Stored.ElementBytes;
  for (const Instance &Each : List.Subject->Instances)
    for (const TracedScenario &Traced : Each.Kernel->Scenarios)
      Space.Profiles.push_back(
          &Declared.emplace_back(asDeclared(Traced.Trace.Regions[Each.Region].Accesses, Stored)));
  for (const Profile &Accesses : Declared)
    for (const ProfiledAccess &Each : Accesses)
      Widest = std::max(Widest, Each.PartBytes);
  std::vector<Layout> Rivals = searchLayouts(Space, [&](const Layout &Each) {
    return suitsSwizzled(Each, {.Element = Widest, .Total = Stored.DeclaredBytes});
  });
  Rivals.emplace_back();
  return llvm::any_of(Rivals, [&](const Layout &Rival) {
    uint64_t Sum = 0;
    for (const Profile &Accesses : Declared)
      Sum += costOf(Accesses, Rival).Wavefronts;
    return !isAsGood(List.wavefrontsUnder(Layout()), Sum);
  });
}

} // namespace

Assignment storedAssignmentOf(llvm::ArrayRef<Shortlist> Lists, llvm::ArrayRef<Layout> Layouts) {
  Assignment Made = assignmentOf(Lists, Layouts);
  if (Made.Written == Spelling::Typed)
    Made.Written = Spelling::Swizzled;
  return Made;
}

void markStorable(const PassInput &Input, llvm::MutableArrayRef<Shortlist> Lists) {
  if (llvm::all_of(Lists, [](const Shortlist &Each) { return Each.Candidates.empty(); }))
    return;
  Storable Found = storableOf(Input, Lists);
  bool MayPay = llvm::any_of(
      Lists, [](const Shortlist &Each) { return !Each.Candidates.empty() && !Each.Futility; });
  for (auto [Number, List] : llvm::enumerate(Lists)) {
    for (const Choice &Each : Found.Choices)
      List.Storable.push_back(Each[Number]);
    List.BuildOnly = Found.Choices.empty() ? Found.Cause : "";
    if (Input.Stores) {
      List.Candidates = List.Storable;
      List.Obstacle.reset();
      // One text serves all instantiations.
      if (MayPay)
        List.Futility.reset();
    }
  }
}

bool isOutgrown(const Shortlist &List) {
  const SharedArray &Array = arrayOf(List);
  auto HasConflict = [](const Instance &Each) { return Each.costUnder(Layout()).excess() > 0; };
  if (llvm::none_of(List.Subject->Instances, HasConflict))
    return false;
  if (Array.Stored)
    return isOutgrown(List, *Array.Stored);
  return Array.HasStoredPadding && llvm::any_of(List.Candidates, [&](const Layout &Each) {
           return !isAsGood(List.wavefrontsUnder(Layout()), List.wavefrontsUnder(Each));
         });
}

} // namespace warpfit
