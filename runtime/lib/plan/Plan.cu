#include "Plan.h"

#include "Shuffle.h"
#include "device/ForEach.h"

#include <set>

namespace warpfit::runtime {

/// Staging reads pieces of whole vectors, which have at most so many elements.
constexpr size_t MaxPerPiece = sizeof(uint4);

static uint64_t addressOf(const Buffer<char> &Values) {
  return reinterpret_cast<uint64_t>(Values.data());
}

Copy::Copy(const Reads &Recorded, unsigned Source, Words Elements)
    : Source(Source), Elements{std::move(Elements)},
      Values((this->Elements.Sources.size() + MaxPerPiece - 1) / MaxPerPiece * MaxPerPiece *
             Recorded.Arrays[Source].ElementBytes) {}

Move Copy::refresh(const Array &Of, uint64_t Begin, IfChanged When) const {
  return {&Elements, Begin, addressOf(Values), Of.Alignment, Of.ElementBytes, &Of, When};
}

Move Deferred::fill(const Array &Of, uint64_t Begin) const {
  return {&In, Begin, addressOf(Values), Of.Alignment, Of.ElementBytes, &Of, {}};
}

Move Deferred::writeBack(const Array &Of, uint64_t Begin) const {
  return {&Out, addressOf(Values), Begin, Of.ElementBytes, Of.Alignment, &Of, {}};
}

void Plan::addTwins(const Reads &Lists) {
  for (auto [Twin, Earlier] : Lists.Twins) {
    const std::vector<unsigned> &Own = Lists.Arrays[Twin].Sites;
    if (Sites[Own.front()].Part)
      continue;
    std::map<unsigned, unsigned> Parts;
    for (size_t Each = 0; Each < Own.size(); ++Each) {
      SitePlan &Site = Sites[Own[Each]] = Sites[Lists.Arrays[Earlier].Sites[Each]];
      auto [Known, IsNew] = Parts.try_emplace(Site.Part.value_or(0), Copies.size());
      if (IsNew)
        add({Lists, Twin, Copies[Known->first].Elements.Sources});
      Site.Part = Known->second;
    }
  }
}

void Plan::numberJobs(const Geometry &Shape, Workspace &Work) {
  while ((1U << ThreadBits) < Shape.BlockThreads)
    ++ThreadBits;
  Jobs = Order;
  if (Shape.BlockThreads == 1U << ThreadBits)
    return;
  Jobs = Words(Order.size());
  uint32_t *Flat = Order.data(), *Split = Jobs.data();
  unsigned Bits = ThreadBits, PerBlock = Shape.BlockThreads;
  forEach(
      Work.Stream, Order.size(), WARPFIT_LAMBDA(size_t Thread) {
        Split[Thread] = (Flat[Thread] / PerBlock) << Bits | Flat[Thread] % PerBlock;
      });
}

void Plan::streamMoves(const Reads &Lists, const std::vector<bool> &Refreshed, Workspace &Work) {
  // Twins of one size share a shuffle. The lists stay until the end, so that no address comes twice.
  std::map<std::pair<const uint32_t *, unsigned>, MoveList> Made;
  auto Stream = [&](MoveList &List, const Array &Of, size_t SourceElements) {
    if (Of.ElementBytes != Of.Alignment || !List.Targets.empty())
      return;
    auto [Known, IsNew] = Made.try_emplace({List.Sources.data(), Of.ElementBytes}, List);
    if (IsNew)
      Known->second.Streamed =
          Shuffle::of(List.Sources, SourceElements, Of.ElementBytes, Lists.Shape, Work);
    if (Known->second.Streamed)
      List = {{}, {}, Known->second.Streamed};
  };
  for (Copy &Each : Copies)
    if (const Array &Of = Lists.Arrays[Each.Source]; Refreshed[Each.Source])
      Stream(Each.Elements, Of, Of.names());
  for (Deferred &Each : Outputs) {
    const Array &Of = Lists.Arrays[Each.Target];
    Stream(Each.In, Of, Of.names());
    Stream(Each.Out, Of, Each.Values.size() / Of.ElementBytes);
  }

  size_t Vectors = 0;
  for (const auto &[Key, Each] : Made)
    Vectors = std::max(Vectors, Each.Streamed ? Each.Streamed->Vectors.size() : 0);
  Buffer<uint4> Runs(Vectors);
  for (const auto &[Key, Each] : Made)
    if (Each.Streamed)
      Each.Streamed->Runs = Runs;
}

size_t Plan::bytes() const {
  std::set<const void *> Counted;
  size_t Total = 0;
  auto Add = [&](const auto &...Parts) {
    ((Total += Counted.insert(Parts.data()).second ? Parts.bytes() : 0), ...);
  };
  auto AddMoves = [&](const MoveList &List) {
    Add(List.Sources, List.Targets);
    if (!List.Streamed || !Counted.insert(List.Streamed.get()).second)
      return;
    Add(List.Streamed->Runs);
    Total += List.Streamed->bytes();
  };
  Add(Order, Jobs, Unserved);
  for (const Copy &Each : Copies) {
    Add(Each.Values, Each.Picks);
    AddMoves(Each.Elements);
  }
  for (const Deferred &Each : Outputs) {
    Add(Each.Values);
    AddMoves(Each.In);
    AddMoves(Each.Out);
  }
  for (const SitePlan &Each : Sites)
    Add(Each.Slots.Starts, Each.Slots.Items, Each.NarrowSlots);
  for (const PackedCopy &Each : Packs)
    Add(Each.Values);
  return Total;
}

SlotView::SlotView(const Plan &Made, unsigned Site, const Reads &Lists)
    : Slots(Made.Sites[Site].Slots.view(Lists.Shape)), Narrow(Made.Sites[Site].NarrowSlots.data()),
      Order(Made.Order.data()), Unserved(Made.Unserved.data()), ThreadsPerMark(Made.ThreadsPerMark),
      BlockThreads(Lists.Shape.BlockThreads) {
  const Copy &Source = Made.Copies[Made.Sites[Site].Part.value_or(0)];
  Picks = Source.Picks.data();
  PickCount = Source.PickCount;
  ElementBytes = Lists.Arrays[Source.Source].ElementBytes;
}

} // namespace warpfit::runtime
