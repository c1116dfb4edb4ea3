#include "Strategy.h"

#include "device/ForEach.h"

namespace warpfit::runtime {

const Strategy *strategyNamed(std::string_view Name) {
  for (const Strategy *Each : Strategies)
    if (Name == Each->Name)
      return Each;
  return nullptr;
}

Words arrange(const Strategy &Chosen, const Reads &Recorded, Workspace &Work) {
  unsigned Unit = Recorded.Shape.Unit;
  if (!Chosen.Arrange || Unit == 0 || Recorded.ListedThreads < Recorded.Shape.Threads)
    return {};
  Words OfUnits = Chosen.Arrange(Recorded, Work);
  if (Unit == 1)
    return OfUnits;
  Words OfThreads(Recorded.Shape.Threads);
  uint32_t *Units = OfUnits.data(), *Jobs = OfThreads.data();
  forEach(
      Work.Stream, OfThreads.size(), WARPFIT_LAMBDA(size_t Thread) {
        Jobs[Thread] = (Units[Thread / Unit] * Unit) + (Thread % Unit);
      });
  return OfThreads;
}

Plan makePlan(const Strategy &Chosen, const Reads &Recorded, const Words &Order, Workspace &Work) {
  if (Recorded.ListedThreads < Recorded.Shape.Threads && &Chosen != &Duplicate)
    throw std::runtime_error("a plan would exceed the memory budget");
  Plan Made;
  Made.Order = Order;
  Made.Sites.resize(Recorded.Sites.size());
  {
    Reads Lists = Recorded;
    for (unsigned Number : Chosen.Arrange ? Lists.gathered() : std::vector<unsigned>())
      for (unsigned Site : Lists.Arrays[Number].Sites)
        Lists.Sites[Site] = regrouped(Lists.Sites[Site], Order, Lists.Shape, Work);
    Chosen.Fill(Lists, Made, Work);
    Made.addTwins(Lists);
  }
  if (!Order.empty())
    addFollowers(Recorded, Made, Work);
  finish(Work.Stream);
  return Made;
}

uint64_t transactions(const Reads &Recorded, Workspace &Work) {
  uint64_t Total = 0;
  for (unsigned Number : Recorded.gathered()) {
    const Array &Of = Recorded.Arrays[Number];
    for (unsigned Site : Of.Sites)
      Total += transactions(Recorded.Sites[Site].Items, Of.Alignment, Of.ElementBytes,
                            Recorded.Shape, Work) *
               Recorded.withTwins(Number).size();
  }
  return Total * Recorded.Shape.Threads / Recorded.ListedThreads;
}

/// Rows that lie end to end.
static uint64_t contiguous(size_t Positions, unsigned ElementBytes, const Geometry &Shape) {
  return Positions / Shape.Lanes *
         (((Shape.Lanes * ElementBytes) + Shape.SegmentBytes - 1) / Shape.SegmentBytes);
}

uint64_t transactions(const Reads &Recorded, const Plan &Made, Workspace &Work) {
  uint64_t Total = 0;
  for (const Array &Of : Recorded.Arrays)
    for (unsigned Site : Of.Does == Role::Gather ? Of.Sites : std::vector<unsigned>()) {
      const SitePlan &Own = Made.Sites[Site];
      const Copy &Source = Made.Copies[Own.Part.value_or(0)];
      unsigned Bytes = Source.Picks.empty() ? Of.ElementBytes : sizeof(uint4);
      if (Source.Picks.empty() && Own.Slots.Items.empty())
        Total += contiguous(Own.Slots.Positions, Bytes, Recorded.Shape);
      else if (Source.Picks.empty() || Site == Of.Sites.front())
        Total += transactions(Source.Picks.empty() ? Own.Slots.Items : Source.Picks, Bytes, Bytes,
                              Recorded.Shape, Work);
    }
  return Total;
}

} // namespace warpfit::runtime
