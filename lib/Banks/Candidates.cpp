// The layouts that are legal for a target, can be written down, and cut its wavefronts.
#include "Group.h"
#include "Hidden.h"

#include "warpfit/Layout/Search.h"

#include "llvm/Support/Parallel.h"

namespace warpfit {
namespace {

std::optional<Layout> dictatedLayout(const Unit &Parsed, const Group &Owner) {
  for (const SharedArray *Array : Owner.Arrays) {
    if (const Annotation *Pad = Parsed.annotation(AnnotationKind::Padding, *Array->Variable))
      return Padding{Pad->Numbers[0], Pad->Numbers[1]};
    if (const Annotation *Xor = Parsed.annotation(AnnotationKind::Swizzle, *Array->Variable)) {
      Swizzle Dictated{.Mirrors = Xor->Names.front() == "mirror"};
      for (size_t At = 0; At < Xor->Numbers.size(); At += 3)
        Dictated.Fields.push_back({Xor->Numbers[At], Xor->Numbers[At + 1], Xor->Numbers[At + 2]});
      return Dictated;
    }
  }
  return std::nullopt;
}

bool fitsInPlace(const Target &Subject, const Layout &Arrangement) {
  return llvm::all_of(Subject.Instances, [&](const Instance &Each) {
    const SharedArray &Array = Each.array();
    if (Array.Kind == Storage::Dynamic)
      return Arrangement.swizzle() != nullptr;
    // Granules count from the array's start, and vectors are aligned in the struct around it.
    auto IsInStep = [&](const Object &Wide) { return Array.Bytes.Offset % Wide.Alignment == 0; };
    if (!llvm::all_of(Subject.Found.Whole, IsInStep))
      return false;
    unsigned Growth = Arrangement.storage(Array.Bytes.Bytes) - Array.Bytes.Bytes;
    return Growth <= (Array.Kind == Storage::Declared ? Each.Survey->Room : 0);
  });
}

SearchSpace spaceOf(const Target &Subject) {
  SearchSpace Space;
  for (const Instance &Each : Subject.Instances) {
    for (unsigned Stride : Each.array().Strides)
      if (!llvm::is_contained(Space.Strides, Stride))
        Space.Strides.push_back(Stride);
    for (const TracedScenario &Traced : Each.Survey->Scenarios) {
      const RegionTrace &Trace = Traced.Trace.Regions[Each.Region];
      Space.Profiles.push_back(&Trace.Accesses);
      Space.Bytes = std::max({Space.Bytes, Trace.End, Each.array().Bytes.Bytes});
    }
  }
  llvm::append_range(Space.Strides, Subject.Found.TilePitches);
  if (!Subject.Found.TilePitches.empty())
    Space.Widest = TileAlignment;
  return Space;
}

llvm::Error checkEdits(const PassInput &Input, const Group &Owner, const Target &Subject,
                       const Layout &Arrangement) {
  Assignment Trial{Owner.Arrays, &Owner.Found};
  Trial.add(Subject.Sizes, Arrangement, Subject.Found);
  llvm::Expected<EditSet> Edits = rewrite(Input.Parsed, Trial);
  if (!Edits)
    return Edits.takeError();
  if (llvm::Error Failure = Input.checkEditable(*Edits))
    return Failure;
  return Edits->apply(Input.Parsed).takeError();
}

std::string widestObject(const Uses &Found) {
  if (!Found.TilePitches.empty())
    return " while rows stay aligned for wmma";
  unsigned Bytes = Found.Whole.empty() ? 0 : Found.Whole.rbegin()->Bytes;
  return Bytes > BankBytes && Bytes < UINT_MAX
             ? " while it keeps " + std::to_string(Bytes) + " bytes together"
             : "";
}

bool isLegal(const PassInput &Input, const Target &Subject, const Layout &Arrangement) {
  bool IsSwizzle = Arrangement.swizzle() != nullptr;
  return (!Input.Wanted || Input.Wanted->Swizzles.value_or(IsSwizzle) == IsSwizzle) &&
         Subject.Found.allows(Arrangement) && fitsInPlace(Subject, Arrangement);
}

void checkCandidates(const PassInput &Input, const Group &Owner, Target &Subject) {
  clang::SourceLocation At = Subject.Instances.front().array().Variable->getLocation();
  if (std::optional<Layout> Dictated = dictatedLayout(Input.Parsed, Owner)) {
    Subject.IsDictated = true;
    if (Dictated->isValid() && isLegal(Input, Subject, *Dictated))
      Subject.Candidates = {*Dictated};
    else
      Subject.Declined = Input.Parsed.refusal(Reason::BadLayout, Dictated->spelling(), At);
  } else if (Subject.Candidates.empty()) {
    Subject.Declined = Input.Parsed.refusal(Reason::NoLayout, widestObject(Subject.Found), At);
  }
  if (Owner.Found.Blocked) {
    Subject.Declined = Owner.Found.Blocked;
    return;
  }

  std::vector<Layout> Editable;
  std::optional<Refusal> Obstacle;
  for (const Layout &Each : Subject.Candidates) {
    if (llvm::Error Failure = checkEdits(Input, Owner, Subject, Each))
      Obstacle = takeRefusal(std::move(Failure));
    else
      Editable.push_back(Each);
  }
  if (!Editable.empty())
    Subject.Candidates = Editable;
  else if (Obstacle)
    Subject.Declined = Obstacle;
}

} // namespace

void findCandidates(const PassInput &Input, std::deque<Group> &Groups) {
  auto HasConflict = [](const Instance &Each) { return Each.costUnder(Layout()).excess() > 0; };
  std::vector<std::pair<const Group *, Target *>> Wanted;
  std::vector<Target *> Searched;
  for (Group &Owner : Groups) {
    bool IsDictated = dictatedLayout(Input.Parsed, Owner).has_value();
    for (Target &Subject : Owner.Targets)
      if (IsDictated || llvm::any_of(Subject.Instances, HasConflict)) {
        Wanted.emplace_back(&Owner, &Subject);
        if (!IsDictated)
          Searched.push_back(&Subject);
      }
    if (!Owner.Found.Blocked && !Wanted.empty() && Wanted.back().first == &Owner)
      Owner.Found.Blocked = findHiddenUse(Input.Parsed, Owner.Arrays, Owner.Found);
  }
  // Of all this, only the search stays out of Clang, which is not safe across threads.
  llvm::parallelForEach(Searched, [&](Target *Subject) {
    Subject->Candidates = searchLayouts(
        spaceOf(*Subject), [&](const Layout &Each) { return isLegal(Input, *Subject, Each); });
  });
  for (auto [Owner, Subject] : Wanted)
    checkCandidates(Input, *Owner, *Subject);
}

} // namespace warpfit
