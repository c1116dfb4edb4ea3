#include "Candidates.h"

#include "Rewrite/Widening.h"
#include "Uses/Hidden.h"
#include "Worth.h"

#include "warpfit/Layout/Search.h"
#include "warpfit/Vet/RowSurvey.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/Parallel.h"

namespace warpfit {
namespace {

std::optional<Refusal> decidedOff(const PassInput &Input, const Subgroup &Subject) {
  for (const Instance &Each : Subject.Instances) {
    const auto &Chosen = Input.tuned(*Each.Kernel->Subject).Arrays;
    if (auto Own = Chosen.find(Each.label()); Own != Chosen.end() && Own->second == choice::Off)
      return tunedOff(Input.Parsed, *Each.Kernel->Subject);
  }
  return std::nullopt;
}

/// An annotation goes before a decision.
std::optional<Layout> dictatedLayout(const PassInput &Input, const Group &Owner,
                                     const Subgroup &Subject) {
  for (const SharedArray *Array : Owner.Arrays)
    if (const auto *Dictated = Input.Parsed.annotation<Layout>(*Array->Variable))
      return *Dictated;
  for (const Instance &Each : Subject.Instances)
    if (std::optional<Layout> Decided = Input.tuned(*Each.Kernel->Subject).layoutOf(Each.label());
        Decided && !decidedOff(Input, Subject))
      return Decided;
  return std::nullopt;
}

std::optional<Refusal> whyNotToCompile(const PassInput &Input, const Subgroup &Subject) {
  auto Kernels = llvm::map_to_vector(Subject.Instances,
                                     [](const Instance &Each) { return Each.Kernel->Subject; });
  for (const auto &Each : {decidedOff(Input, Subject), Input.Measured.dormancyOf(Kernels)})
    if (Each)
      return Each;
  return findFutility(Input, Subject);
}

bool fitsInPlace(const Shortlist &List, const Uses &Needs, const Layout &Arrangement) {
  return llvm::all_of(List.Subject->Instances, [&](const Instance &Each) {
    const SharedArray &Array = Each.array();
    if (Array.Kind == Storage::Dynamic)
      return Arrangement.traits().StaysInLine;
    // Granules count from the array's start, and vectors are aligned in the struct around it.
    auto IsInStep = [&](const Object &Wide) { return Array.Bytes.Offset % Wide.Alignment == 0; };
    if (!llvm::all_of(Needs.Whole, IsInStep))
      return false;
    unsigned Growth = List.storageUnder(Arrangement, Array.Bytes.Bytes) - Array.Bytes.Bytes;
    return Growth <= (Array.Kind == Storage::Declared ? Each.Kernel->Room : 0);
  });
}

SearchSpace spaceOf(const Subgroup &Subject, const Uses &Needs) {
  SearchSpace Space;
  for (const Instance &Each : Subject.Instances) {
    for (unsigned Stride : Each.array().Strides)
      if (!llvm::is_contained(Space.Strides, Stride))
        Space.Strides.push_back(Stride);
    for (const TracedScenario &Traced : Each.Kernel->Scenarios) {
      const RegionTrace &Trace = Traced.Trace.Regions[Each.Region];
      Space.Profiles.push_back(&Trace.Accesses);
      Space.HasDataAddresses |= Trace.HasSampledAccesses;
      Space.Bytes = std::max({Space.Bytes, Trace.End, Each.array().Bytes.Bytes});
    }
  }
  llvm::append_range(Space.Strides, Needs.TilePitches);
  if (!Needs.TilePitches.empty())
    Space.Widest = TileAlignment;
  return Space;
}

std::string widestObject(const Uses &Found) {
  if (!Found.TilePitches.empty())
    return " while rows stay aligned for wmma";
  unsigned Bytes = Found.Whole.empty() ? 0 : Found.Whole.rbegin()->Bytes;
  return Bytes > BankBytes && Bytes < UINT_MAX
             ? " while it keeps " + std::to_string(Bytes) + " bytes together"
             : "";
}

bool isLegal(const PassInput &Input, const Shortlist &List, const Layout &Arrangement) {
  return (!Input.Wanted ||
          Input.Wanted->Option.value_or(Arrangement.form()) == Arrangement.form()) &&
         List.allows(Arrangement);
}

/// The uses of a subgroup, with what the code does where the walk could not follow it.
std::optional<Uses> usesForAdvice(const Subgroup &Subject, const Refusal &Obstacle) {
  Uses All = Subject.Found;
  for (const Instance &Each : Subject.Instances) {
    const WholeAccesses &Whole = Each.Kernel->Whole[Each.Region];
    if (Whole.HasOpaqueUse || Obstacle.Why == Reason::Descriptor)
      return std::nullopt;
    for (auto [Bytes, Alignment] : Whole.Sizes)
      All.Whole.insert({Bytes, Alignment});
    All.TilePitches.insert(Whole.TilePitches.begin(), Whole.TilePitches.end());
  }
  return All;
}

/// Wider rows cost no instruction, so they go first unless another layout is clearly better.
void search(const PassInput &Input, Shortlist &List) {
  if (!List.Needs)
    return;
  SearchSpace Space = spaceOf(*List.Subject, *List.Needs);
  List.Candidates =
      searchLayouts(Space, [&](const Layout &Each) { return isLegal(Input, List, Each); });
  if (List.Rows.empty())
    return;
  for (unsigned Row : llvm::make_first_range(List.Rows))
    if (!llvm::is_contained(Space.Strides, Row))
      Space.Strides.push_back(Row);
  std::vector<Layout> Widened = searchLayouts(
      Space, [&](const Layout &Each) { return List.widens(Each) && isLegal(Input, List, Each); });
  std::erase_if(List.Candidates, [&](const Layout &Each) { return List.widens(Each); });
  if (!Widened.empty() && List.Obstacle) {
    List.TypeObstacle = std::exchange(List.Obstacle, std::nullopt);
    List.Candidates.clear();
  }
  for (const Layout &Each : Widened)
    List.Candidates.insert(llvm::find_if(List.Candidates,
                                         [&](const Layout &Other) {
                                           return !List.widens(Other) &&
                                                  isAsGood(List.wavefrontsUnder(Each),
                                                           List.wavefrontsUnder(Other));
                                         }),
                           Each);
}

void putCuresFirst(Shortlist &List) {
  std::multimap<bool, Layout> ByLeftover;
  for (const Layout &Each : List.Candidates)
    ByLeftover.emplace(
        llvm::any_of(List.Subject->Instances,
                     [&](const Instance &Seen) { return Seen.costUnder(Each).excess() > 0; }),
        Each);
  llvm::copy(llvm::make_second_range(ByLeftover), List.Candidates.begin());
}

void checkCandidates(const PassInput &Input, Shortlist &List) {
  clang::SourceLocation At = List.Subject->Instances.front().array().Variable->getLocation();
  std::optional<Layout> Dictated = dictatedLayout(Input, *List.Owner, *List.Subject);
  if (Dictated && List.widens(*Dictated))
    List.TypeObstacle = std::exchange(List.Obstacle, std::nullopt);
  if (List.Obstacle)
    return;
  if (Dictated) {
    if (Dictated->isValid() && isLegal(Input, List, *Dictated))
      List.Candidates = {*Dictated};
    else
      List.Obstacle = Input.Parsed.refusal(Reason::BadLayout, Dictated->spelling(), At);
  } else if (List.Candidates.empty()) {
    List.Obstacle = Input.Parsed.refusal(Reason::NoLayout, widestObject(List.Subject->Found), At);
  }

  std::vector<Layout> Editable;
  std::optional<Refusal> Obstacle;
  for (const Layout &Each : List.Candidates) {
    if (llvm::Error Failure = checkEdits(Input, assignmentOf(List, Each)))
      Obstacle = takeRefusal(std::move(Failure));
    else
      Editable.push_back(Each);
  }
  if (!Editable.empty())
    List.Candidates = Editable;
  else if (Obstacle)
    List.Obstacle = Obstacle;
  if (!List.Obstacle && !Dictated)
    List.Futility = whyNotToCompile(Input, *List.Subject);
}

/// The lengths that all instances can be taken to have. Instances of a group that may not change
/// as a whole have none.
std::set<unsigned> commonRows(const Unit &Parsed, const Shortlist &List) {
  const SharedArray &First = List.Subject->Instances.front().array();
  std::set<unsigned> Rows = rowsOf(Parsed, First);
  auto IsOther = [&](const SharedArray *Each) { return Each->Text != First.Text; };
  const std::optional<Refusal> &Blocked = List.Owner->Found.Blocked;
  if ((Blocked && Blocked->Why == Reason::Off) || llvm::any_of(List.Owner->Arrays, IsOther) ||
      !List.Subject->Found.TilePitches.empty())
    return {};
  for (const Instance &Each : List.Subject->Instances) {
    if (Each.Kernel->Blocked)
      return {};
    llvm::set_intersect(Rows, rowsOf(Parsed, Each.array()));
  }
  return Rows;
}

void surveyRows(const Unit &Parsed, llvm::ArrayRef<Shortlist *> Lists) {
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> Kernels;
  for (Shortlist *List : Lists)
    for (unsigned Row : commonRows(Parsed, *List)) {
      List->Rows[Row];
      for (const Instance &Each : List->Subject->Instances)
        Kernels.insert(Each.Kernel->Subject->Symbol);
    }
  if (Kernels.empty())
    return;
  RowSurvey Survey(Parsed, Kernels.getArrayRef());
  for (Shortlist *List : Lists) {
    for (auto &[Row, Strays] : List->Rows)
      for (const Instance &Each : List->Subject->Instances)
        Strays.merge(Survey.straysOf(Each.Kernel->Subject->Symbol, Each.array().Bytes.Symbol, Row));
    // Only a flat subscript can be divided instead.
    const SharedArray &Array = List->Subject->Instances.front().array();
    std::erase_if(List->Rows, [&](const auto &Each) {
      return Array.Strides.size() > 1 && !Each.second.empty();
    });
  }
}

bool fillsItsLines(const Subgroup &Subject, const Layout &Arrangement) {
  return !Arrangement.isPlain() && llvm::all_of(Subject.Instances, [&](const Instance &Each) {
    return Each.array().Kind == Storage::Dynamic &&
           llvm::all_of(Each.Kernel->Scenarios, [&](const TracedScenario &Traced) {
             std::optional<unsigned> Bytes = Traced.Launch.DynamicBytes;
             return Bytes && Arrangement.storage(*Bytes) == Bytes;
           });
  });
}

bool isWanted(const Shortlist &List) {
  return List.IsDictated || llvm::any_of(List.Subject->Instances, [](const Instance &Each) {
           return Each.costUnder(Layout()).excess() > 0;
         });
}

} // namespace

bool isAsGood(uint64_t Wavefronts, uint64_t Rivals) { return 10 * Wavefronts <= 11 * Rivals; }

bool Shortlist::widens(const Layout &Arrangement) const {
  const auto *Own = Arrangement.as<Padding>();
  return Own && Rows.contains(Own->Every) &&
         Own->By % Subject->Instances.front().array().Sizes.Element == 0;
}

bool Shortlist::allows(const Layout &Arrangement) const {
  return Needs && Needs->allows(Arrangement) && fitsInPlace(*this, *Needs, Arrangement);
}

uint64_t Shortlist::wavefrontsUnder(const Layout &Arrangement) const {
  uint64_t Sum = 0;
  for (const Instance &Each : Subject->Instances)
    Sum += Each.costUnder(Arrangement).Wavefronts;
  return Sum;
}

Assignment assignmentOf(llvm::ArrayRef<Shortlist> Lists, llvm::ArrayRef<Layout> Layouts,
                        bool MayWiden) {
  const Group &Owner = *Lists.front().Owner;
  Assignment Made{Owner.Arrays, &Owner.Found};
  for (auto [List, Arrangement] : llvm::zip(Lists, Layouts)) {
    Made.add(List.Subject->Sizes, Arrangement, List.Subject->Found);
    if (fillsItsLines(*List.Subject, Arrangement))
      Made.WholeLines.insert(List.Subject->Sizes);
    MayWiden &= Arrangement.isPlain() || List.widens(Arrangement);
    if (List.widens(Arrangement))
      llvm::set_union(Made.Strays, List.Rows.at(Arrangement.as<Padding>()->Every));
  }
  Made.Written = MayWiden ? Spelling::Widened : Spelling::Typed;
  return Made;
}

llvm::Error checkEdits(const PassInput &Input, const Assignment &Trial) {
  llvm::Expected<EditSet> Edits = rewrite(Input.Parsed, Trial);
  if (!Edits)
    return Edits.takeError();
  if (llvm::Error Failure = Input.checkEditable(*Edits))
    return Failure;
  return Edits->apply(Input.Parsed).takeError();
}

void forEachGroup(llvm::MutableArrayRef<Shortlist> Lists,
                  llvm::function_ref<void(llvm::MutableArrayRef<Shortlist>)> Visit) {
  for (size_t Count = 0; !Lists.empty(); Lists = Lists.drop_front(Count)) {
    Count = Lists.front().Owner->Subgroups.size();
    Visit(Lists.take_front(Count));
  }
}

std::vector<Shortlist> findCandidates(const PassInput &Input, const std::deque<Group> &Groups) {
  std::vector<Shortlist> Lists;
  for (const Group &Owner : Groups)
    for (const Subgroup &Subject : Owner.Subgroups)
      Lists.push_back({&Owner, &Subject, {}, dictatedLayout(Input, Owner, Subject).has_value()});

  std::vector<Shortlist *> Affected, Wanted;
  forEachGroup(Lists, [&](llvm::MutableArrayRef<Shortlist> Own) {
    if (llvm::none_of(Own, isWanted))
      return;
    const Group &Owner = *Own.front().Owner;
    std::optional<Refusal> Obstacle = Owner.Found.Blocked;
    if (!Obstacle)
      Obstacle = findHiddenUse(Input.Parsed, Owner.Arrays, Owner.Found);
    for (Shortlist &Each : Own) {
      Each.Needs = Obstacle ? usesForAdvice(*Each.Subject, *Obstacle) : Each.Subject->Found;
      Affected.push_back(&Each);
      if (isWanted(Each)) {
        Each.Obstacle = Obstacle;
        Wanted.push_back(&Each);
      }
    }
  });
  if (!Input.KeepsRows)
    surveyRows(Input.Parsed, Affected);

  // Of all this, only the search stays out of Clang, which is not safe across threads.
  llvm::parallelForEach(Wanted, [&](Shortlist *Each) {
    if (!Each->IsDictated)
      search(Input, *Each);
    if (Input.TakesAnyGain)
      putCuresFirst(*Each);
  });
  for (Shortlist *Each : Wanted)
    checkCandidates(Input, *Each);
  return Lists;
}

} // namespace warpfit
