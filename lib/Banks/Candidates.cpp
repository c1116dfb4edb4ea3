// The layouts that are legal for a target, can be written down, and cut its wavefronts.
#include "Group.h"
#include "Hidden.h"

#include "warpfit/Layout/Search.h"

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

void findFor(const PassInput &Input, const Group &Owner, Target &Subject) {
  const Uses &Found = Subject.Found;
  auto IsLegal = [&](const Layout &Each) {
    bool IsSwizzle = Each.swizzle() != nullptr;
    return (!Input.Wanted || Input.Wanted->Swizzles.value_or(IsSwizzle) == IsSwizzle) &&
           Found.allows(Each) && fitsInPlace(Subject, Each);
  };
  clang::SourceLocation At = Subject.Instances.front().array().Variable->getLocation();
  SearchSpace Space = spaceOf(Subject);
  llvm::append_range(Space.Strides, Found.TilePitches);
  if (std::optional<Layout> Dictated = dictatedLayout(Input.Parsed, Owner)) {
    Subject.IsDictated = true;
    if (Dictated->isValid() && IsLegal(*Dictated))
      Subject.Candidates = {*Dictated};
    else
      Subject.Declined = Input.Parsed.refusal(Reason::BadLayout, Dictated->spelling(), At);
  } else if (Subject.Candidates = searchLayouts(Space, IsLegal); Subject.Candidates.empty()) {
    Subject.Declined = Input.Parsed.refusal(Reason::NoLayout, widestObject(Found), At);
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

void findCandidates(const PassInput &Input, Group &Arrays) {
  bool IsDictated = dictatedLayout(Input.Parsed, Arrays).has_value();
  auto NeedsWork = [&](const Target &Subject) {
    return IsDictated || llvm::any_of(Subject.Instances, [](const Instance &Each) {
             return Each.costUnder(Layout()).excess() > 0;
           });
  };
  if (!Arrays.Found.Blocked && llvm::any_of(Arrays.Targets, NeedsWork))
    Arrays.Found.Blocked = findHiddenUse(Input.Parsed, Arrays.Arrays, Arrays.Found);
  for (Target &Subject : Arrays.Targets)
    if (NeedsWork(Subject))
      findFor(Input, Arrays, Subject);
}

} // namespace warpfit
