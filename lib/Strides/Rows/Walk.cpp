#include "Source.h"

#include "warpfit/Frontend/CountedLoop.h"
#include "warpfit/Frontend/DeviceIR.h"
#include "warpfit/Frontend/Parameters.h"

#include "llvm/Analysis/ValueTracking.h"

namespace warpfit {
namespace {

using namespace llvm;

/// Each round of a batch is a copy of the body.
constexpr size_t MaxBodyInstructions = 200;

struct Draft : Stream {
  const Value *Address = nullptr, *Trailed = nullptr;
  size_t Array = 0;
  std::optional<int64_t> Step;
  bool IsStrided = false;
  /// The reads, and the writes.
  std::array<ElementUses, 2> Covered;

  bool isInRegisters() const { return Is != Kind::Range; }
};

class StreamFinder {
public:
  StreamFinder(const Instance &Kernel, const Tally &Plain, const Loop &Traced,
               const CountedLoop &Counted, const LoopSource &Source)
      : Kernel(Kernel), Plain(Plain), Traced(Traced), Counted(Counted), Source(Source) {}

  Expected<std::vector<Stream>> run() {
    for (const BasicBlock *Block : Traced.blocks())
      for (const Instruction &Step : *Block)
        for (const Use &Operand : Step.operands())
          if (std::optional<Access> Made = accessThrough(Operand); Made && !describe(*Made))
            Others.push_back(*Made);
    // A gather's indices must stay subscripts, for the pass that may gain more.
    for (const Access &Each : Others)
      if (spaceOfAccess(Each.address()) == Space::Global &&
          Plain.Partial.contains(Kernel.arrayOf(Each.address())))
        return obstacle("the loop also makes an irregular access", Each.by());
    mergeSpellings();
    // What a written stream becomes decides about those beside it.
    for (bool Writes : {true, false})
      for (Draft &Each : make_second_range(Drafts))
        if (Each.Writes == Writes)
          Each.Is = kindOf(Each);

    std::vector<Draft> Needed;
    copy_if(make_second_range(Drafts), std::back_inserter(Needed),
            [&](const Draft &Each) { return Each.isInRegisters() || canMeetBatch(Each); });
    if (none_of(Needed, [](const Draft &Each) { return Each.isInRegisters() && Each.IsStrided; }))
      return obstacle(Cause, *CauseAt);
    sort(Needed, [](const Draft &A, const Draft &B) {
      return std::tuple(A.Is, !A.Writes, A.Locator) < std::tuple(B.Is, !B.Writes, B.Locator);
    });
    for (Draft &Each : Needed)
      Each.Leader = std::ranges::find(Needed, Each.Trailed, &Draft::Address) - Needed.begin();
    return std::vector<Stream>(Needed.begin(), Needed.end());
  }

private:
  Error obstacle(StringRef What, const Instruction &At) const {
    return refuse({Reason::Loop, What.str(), locate(Kernel.Parsed, At)});
  }

  Stream::Kind stayInMemory(StringRef Why, const Instruction &At) {
    Cause = Why;
    CauseAt = &At;
    return Stream::Kind::Range;
  }

  bool describe(const Access &Made) {
    Site Own{&Made.by(), &Made.address()};
    if (!Made.IsPlain || spaceOfAccess(Made.address()) != Space::Global) {
      if (Plain.Sites.lookup(Own).isUncoalesced())
        stayInMemory("the pointer is not one that the launch gives", Made.by());
      return false;
    }
    std::optional<Slope> Moves = Counted.slopeOf(Made.address());
    std::optional<LoopSource::Subscript> Written = Moves ? Source.subscriptOf(Own) : std::nullopt;
    if (!Moves || !Written || Written->Offset + Made.Bytes > Written->Bytes ||
        (Moves->IsBumped &&
         (!Moves->Constant || *Moves->Constant % int64_t(Written->Bytes) != 0))) {
      if (Plain.Sites.lookup(Own).isUncoalesced())
        stayInMemory(
            Moves ? "the access is not written as a subscript in the loop itself"
                  : "the address is not the counter times a fixed distance, plus a fixed start",
            Made.by());
      return false;
    }
    const Value &Element = *Written->Element;
    uint64_t Offset = Written->Offset;

    Draft &Group = Drafts[Written->Locator];
    Group.Locator = Written->Locator;
    Group.Address = &Element;
    Group.Array = Kernel.arrayOf(Element);
    Group.Bytes = Written->Bytes;
    Group.Step = Moves->Constant;
    Group.Descends = Group.Step < 0;
    Group.IsStrided |= Plain.Sites.lookup(Own).isUncoalesced();
    (Made.Writes ? Group.Writes : Group.Reads) = true;
    (Written->IsReader ? Group.Readers : Group.Uses).push_back(Written->Text);
    Group.Sites.push_back(Own);
    Group.Covered[Made.Writes].add(Made.by(), Offset, Made.Bytes);
    if (Moves->IsBumped)
      Group.Bump = Group.Step.value_or(0) / int64_t(Group.Bytes);
    return true;
  }

  /// The offset of the first lane that the trace saw there.
  std::optional<uint32_t> startOf(const Draft &Own) const {
    for (const TracedLaunch &Launch : Kernel.Launches)
      for (const WarpRequest &Each : Launch.Trace.Requests)
        if (is_contained(Own.Sites, Site(Each.By, Each.Address)))
          return Each.Access.Offsets[31 - std::countl_zero(Each.Access.ActiveLanes)];
    return std::nullopt;
  }

  /// The rounds by which one stream is ahead of another in the same row. Nothing if they are in
  /// different rows, and 0 if their order is not that simple.
  std::optional<int64_t> leadOf(const Draft &Own, const Draft &Other) const {
    if (&Own == &Other || Own.Array != Other.Array)
      return std::nullopt;
    std::optional<uint32_t> First = startOf(Own), Second = startOf(Other);
    int64_t Gap = First && Second ? int32_t(*First - *Second) : 0;
    if (std::abs(Gap) >= LineBytes)
      return std::nullopt;
    int64_t Step = Own.Step == Other.Step ? Own.Step.value_or(0) : 0;
    return Step != 0 && Gap % Step == 0 ? Gap / Step : 0;
  }

  /// Two subscripts may name one element in different words. The proof shows whether they do.
  void mergeSpellings() {
    for (Draft &Kept : make_second_range(Drafts))
      for (Draft &Other : make_second_range(Drafts)) {
        if (&Other <= &Kept || Kept.Sites.empty() || Kept.Array != Other.Array ||
            Kept.Step != Other.Step || Kept.Bytes != Other.Bytes || !startOf(Kept) ||
            startOf(Kept) != startOf(Other))
          continue;
        Kept.Reads |= Other.Reads;
        Kept.Writes |= Other.Writes;
        Kept.IsStrided |= Other.IsStrided;
        for (auto [Own, Further] : zip(Kept.Covered, Other.Covered))
          Own.add(Further);
        append_range(Kept.Uses, Other.Uses);
        append_range(Kept.Readers, Other.Readers);
        append_range(Kept.Sites, std::exchange(Other.Sites, {}));
      }
    Drafts.remove_if([](const auto &Each) { return Each.second.Sites.empty(); });
  }

  bool isCovered(const Draft &Own) const {
    return (!Own.Reads || Own.Covered[0].cover(Traced, Own.Bytes)) &&
           (!Own.Writes || Own.Covered[1].cover(Traced, Own.Bytes));
  }

  Stream::Kind kindOf(Draft &Own) {
    bool IsRow = Own.Step && uint64_t(std::abs(*Own.Step)) == Own.Bytes &&
                 isPowerOf2_64(Own.Bytes) && Own.Bytes < WidestAccess;
    if (IsRow ? !Own.IsStrided && !Own.Trailed : !(Own.Step == 0 && Own.Reads && Own.Writes))
      return Stream::Kind::Range;
    if (!isCovered(Own))
      return stayInMemory("not every round uses the whole element", *Own.Sites.front().first);
    for (const Access &Other : Others)
      if ((Own.Writes || Other.Writes) && !areApart(*Own.Address, Other.address()))
        return stayInMemory("another access of the loop may overlap it", Other.by());
    std::vector<Draft *> Trails;
    for (Draft &Other : make_second_range(Drafts)) {
      std::optional<int64_t> Lead = leadOf(Other, Own);
      if (!Lead)
        continue;
      Own.IsOffset |= !Own.Writes && (Other.Writes || *Lead < 0);
      if (Own.Writes && !Other.Writes && Lead == -1 && isCovered(Other))
        Trails.push_back(&Other);
      else if (Own.Writes ? Other.Writes || *Lead <= 0
                          : Other.Writes && *Lead >= 0 && Own.Trailed != Other.Address)
        return stayInMemory("the loop reads what it wrote some rounds before",
                            *Other.Sites.front().first);
    }
    for (Draft *Each : Trails)
      Each->Trailed = Own.Address;
    if (Own.Trailed)
      return Stream::Kind::Trail;
    return IsRow ? Stream::Kind::Row : Stream::Kind::Cell;
  }

  bool canMeetBatch(const Draft &Range) const {
    return any_of(make_second_range(Drafts), [&](const Draft &Each) {
      return Each.isInRegisters() && (Each.Writes || Range.Writes) &&
             !areApart(*Each.Address, *Range.Address);
    });
  }

  const Instance &Kernel;
  const Tally &Plain;
  const Loop &Traced;
  const CountedLoop &Counted;
  const LoopSource &Source;
  MapVector<std::string, Draft, std::map<std::string, unsigned>> Drafts;
  std::vector<Access> Others;
  StringRef Cause = "its elements are not neighbours of 1, 2, 4 or 8 bytes";
  const Instruction *CauseAt = Traced.getHeader()->getTerminator();
};

Expected<Walk> walkOf(const Instance &Kernel, const Tally &Plain, const Loop &Traced,
                      bool TakesAnyGain) {
  auto Refuse = [&](Reason Why, const Obstacle &Found) {
    return refuse({Why, Found.What, locate(Kernel.Parsed, *Found.Where)});
  };
  const Instruction *Test = Traced.getHeader()->getTerminator();
  size_t Size = 0;
  for (const BasicBlock *Block : Traced.blocks())
    Size += Block->size();
  if (!Traced.isInnermost() || Size > MaxBodyInstructions)
    return Refuse(Reason::Loop, {"the loop is long, or holds another", Test});
  Expected<LoopSource> Source = LoopSource::of(Kernel, Traced);
  if (!Source)
    return Source.takeError();
  if (Kernel.Parsed.annotation<OffAnnotation>(Source->Text.Statement->getSourceRange()))
    return Refuse(Reason::Off, {"the loop", Test});
  std::optional<CountedLoop> Counted = CountedLoop::of(Traced);
  if (!Counted)
    return Refuse(Reason::Loop, {"the loop has another way out, or its bound can change", Test});
  if (std::optional<Obstacle> Found = Counted->findSynchronization())
    return Refuse(Reason::Loop, *Found);
  if (const Instruction *Sum = findRivalProducts(Traced))
    return Refuse(Reason::Loop, {"nvcc could then fuse the other of two products into a sum", Sum});
  // Measured with rows of 2 or 3 elements, the test at each start costs a fifth of such a nest.
  if (!TakesAnyGain && !Traced.isOutermost() &&
      any_of(Kernel.Launches, [&](const TracedLaunch &Each) {
        LoopRuns Outer = Each.Trace.Loops.lookup(Traced.getParentLoop()->getHeader());
        return Each.Trace.Loops.lookup(Traced.getHeader()).IsSampled &&
               Outer.Rounds > Outer.Entries;
      }))
    return Refuse(
        Reason::Loop,
        {"an outer loop repeats it, and the source does not show that its rows are long", Test});
  Expected<std::vector<Stream>> Streams =
      StreamFinder(Kernel, Plain, Traced, *Counted, *Source).run();
  if (!Streams)
    return Streams.takeError();
  return Walk{&Traced, Source->Function, Source->Text, std::move(*Streams)};
}

/// As walk.h decides it at run time.
bool runsInBatches(const Walk &Loop, uint64_t Rounds) {
  constexpr uint64_t LongRow = 64;
  uint64_t Least = 0;
  for (const Stream &Each : Loop.Streams)
    if (Each.Is == Stream::Kind::Row)
      Least = std::max(Least, WidestAccess / Each.Bytes);
  Least = Least != 0 ? Least : 4;
  if (Loop.Text.Rounds)
    return Rounds >= Least;
  if (any_of(Loop.Streams, std::mem_fn(&Stream::Writes)))
    return Rounds >= 2 * Least;
  return Rounds >= 4 * Least && (Rounds % Least == 0 || Rounds >= LongRow);
}

} // namespace

bool walksRow(const Instance &Kernel, const Site &Made, unsigned Bytes) {
  for (const TracedLaunch &Launch : Kernel.Launches) {
    const WarpRequest *First = nullptr;
    for (const WarpRequest &Each : Launch.Trace.Requests) {
      if (Site(Each.By, Each.Address) != Made)
        continue;
      if (First && Each.Warp == First->Warp) {
        unsigned Lane = std::countr_zero(Each.Access.ActiveLanes);
        auto Distance = int32_t(Each.Access.Offsets[Lane] - First->Access.Offsets[Lane]);
        return Distance != 0 && unsigned(std::abs(Distance)) <= std::max(Bytes, WidestAccess / 2);
      }
      First = &Each;
    }
  }
  return false;
}

void reconcile(ArrayRef<Walk *> Instantiations) {
  std::vector<Stream> &Kept = Instantiations.front()->Streams;
  auto Find = [](std::vector<Stream> &Among, const Stream &Wanted) {
    return std::ranges::find(Among, Wanted.Locator, &Stream::Locator);
  };
  for (Walk *Other : drop_begin(Instantiations)) {
    for (Stream &Own : Kept)
      if (auto Same = Find(Other->Streams, Own); Same == Other->Streams.end() ||
                                                 Same->Is != Own.Is || Same->Reads != Own.Reads ||
                                                 Same->Writes != Own.Writes) {
        Own.Is = Stream::Kind::Range;
        Own.Writes |= Same != Other->Streams.end() && Same->Writes;
      }
    for (Stream Further : Other->Streams)
      if (Further.Is = Stream::Kind::Range; Find(Kept, Further) == Kept.end())
        Kept.push_back(Further);
  }
  for (Stream &Own : Kept)
    if (Own.Is == Stream::Kind::Trail && Kept[Own.Leader].Is != Stream::Kind::Row)
      Own.Is = Stream::Kind::Range;
  for (Walk *Other : drop_begin(Instantiations))
    for (Stream &Own : Other->Streams)
      Own.Is = Find(Kept, Own)->Is;
}

Walks findWalks(const Instance &Kernel, const Tally &Plain, bool TakesAnyGain) {
  SetVector<const Loop *> Around;
  for (const auto &[Made, Own] : Plain.Sites)
    if (const Loop *Innermost = Kernel.Loops.getLoopFor(Made.first->getParent());
        Innermost && Own.isUncoalesced())
      Around.insert(Innermost);
  Walks All;
  for (const Loop *Each : Around)
    if (Expected<Walk> Found = walkOf(Kernel, Plain, *Each, TakesAnyGain))
      All.Found.push_back(std::move(*Found));
    else
      All.Obstacles[Each] = takeRefusal(Found.takeError());
  return All;
}

RequestTrace inBatches(RequestTrace Trace, ArrayRef<Walk> Widened) {
  constexpr uint64_t SetupPerStream = 12;
  struct Batched {
    Stream::Kind Is;
    uint64_t Rounds, Seen = 0;
  };
  DenseMap<Site, Batched> Sites;
  for (const Walk &Each : Widened) {
    LoopRuns Runs = Trace.Loops.lookup(Each.Traced->getHeader());
    uint64_t Rounds = std::max<uint64_t>(Runs.Rounds / std::max<uint64_t>(Runs.Entries, 1), 1);
    if (!Runs.IsCutShort && !runsInBatches(Each, Rounds))
      continue;
    Trace.Instructions += Runs.Entries * SetupPerStream * Each.Streams.size();
    for (const Stream &Own : Each.Streams)
      for (const Site &Made : Own.Sites)
        if (Own.Is == Stream::Kind::Row ? !Own.IsOffset : Own.Is != Stream::Kind::Range)
          Sites[Made] = {Own.Is, Rounds};
  }
  auto IsSaved = [&](WarpRequest &Each) {
    auto Found = Sites.find({Each.By, Each.Address});
    WarpAccess &Access = Each.Access;
    if (Found == Sites.end())
      return false;
    Batched &Own = Found->second;
    if (Own.Is != Stream::Kind::Row)
      return Own.Seen++ % Own.Rounds != 0;
    if (Own.Seen++ % (WidestAccess / Access.Bytes) != 0)
      return true;
    Access.Bytes = WidestAccess;
    for (uint32_t &Offset : Access.Offsets)
      Offset -= Offset % WidestAccess;
    return false;
  };
  for (WarpRequest &Each : std::exchange(Trace.Requests, {}))
    if (!IsSaved(Each))
      Trace.Requests.push_back(Each);
  return Trace;
}

} // namespace warpfit
