// After regrouping, a thread does another's whole job, so `B[i]` becomes `B[Order[i]]` and scatters.
// Such reads get a copy in the threads' new order. Such stores go to one, and are written back.
#include "Strategy.h"
#include "device/ForEach.h"

namespace warpfit::runtime {
namespace {

/// Stores that overlap must land in the kernel's own order, so they cannot wait.
bool areDistinct(const Reads &Recorded, const Array &Output, Workspace &Work) {
  size_t Names = Output.names(), Span = Output.ElementBytes / Output.Alignment;
  Words Marks = Work.zeros(Names + 1);
  uint32_t *Taken = Marks.data();
  for (unsigned Site : Output.Sites) {
    const uint32_t *Elements = Recorded.Sites[Site].Items.data();
    forEach(
        Work.Stream, Recorded.Sites[Site].Positions, WARPFIT_LAMBDA(size_t At) {
          for (size_t Part = 0; Elements[At] != Gap && Part < Span; ++Part)
            if (addTo(Taken + Elements[At] + Part, 1U) != 0)
              Taken[Names] = 1;
        });
  }
  return Marks.read(Names, Work.Stream) == 0;
}

/// Leads from each element of the array to its value. Reads then scatter, which costs less than stores.
MoveList wayBack(const Words &Names, const Array &Of, Workspace &Work) {
  Words ByName = Work.gaps(Of.names());
  uint32_t *Name = Names.data(), *Position = ByName.data();
  forEach(
      Work.Stream, Names.size(), WARPFIT_LAMBDA(size_t At) {
        if (Name[At] != Gap)
          Position[Name[At]] = At;
      });
  if (ByName.size() <= 2 * Names.size())
    return {ByName};

  Words Ranks(ByName.size() + 1);
  uint32_t *Rank = Ranks.data();
  forEach(
      Work.Stream, ByName.size(),
      WARPFIT_LAMBDA(size_t At) { Rank[At] = Position[At] != Gap ? 1 : 0; });
  size_t Count = Work.prefixSums(Ranks, ByName.size());
  MoveList Sparse{Words(Count), Words(Count)};
  uint32_t *Sources = Sparse.Sources.data(), *Targets = Sparse.Targets.data();
  forEach(
      Work.Stream, ByName.size(), WARPFIT_LAMBDA(size_t At) {
        if (Position[At] != Gap) {
          Sources[Rank[At]] = Position[At];
          Targets[Rank[At]] = At;
        }
      });
  return Sparse;
}

/// A thread that the plan does not serve stores to the array itself.
void copyServed(const List &Stores, uint32_t *Names, const Plan &Made, const Geometry &Shape,
                Workspace &Work) {
  ListView From = Stores.view(Shape);
  const uint8_t *Unserved = Made.Unserved.data();
  unsigned PerMark = Made.ThreadsPerMark;
  forEach(
      Work.Stream, Shape.Threads, WARPFIT_LAMBDA(size_t Thread) {
        if (!Unserved || Unserved[Thread / PerMark] == 0)
          From.forItems(Thread, [&](const uint32_t &Name) { Names[&Name - From.Items] = Name; });
      });
}

void defer(const Reads &Recorded, unsigned Target, Plan &Made, Workspace &Work) {
  const Array &Of = Recorded.Arrays[Target];
  std::vector<List> Moved;
  size_t Positions = 0;
  for (unsigned Site : Of.Sites) {
    Moved.push_back(regrouped(Recorded.Sites[Site], Made.Order, Recorded.Shape, Work));
    Positions += Moved.back().Positions;
  }
  if (Positions >= MaxPositions)
    return;
  Words Names = Work.gaps(Positions);
  for (size_t Each = 0, First = 0; Each < Moved.size(); First += Moved[Each++].Positions) {
    Made.Sites[Of.Sites[Each]] = {unsigned(Made.Outputs.size()), Moved[Each].with({}), {}, First};
    copyServed(Moved[Each], Names.data() + First, Made, Recorded.Shape, Work);
  }
  Made.Outputs.push_back({Target,
                          Buffer<char>(Positions * Of.ElementBytes),
                          {Of.Does == Role::Update ? Names : Words()},
                          wayBack(Names, Of, Work)});
}

} // namespace

void addFollowers(const Reads &Recorded, Plan &Made, Workspace &Work) {
  for (unsigned Number = 0; Number < Recorded.Arrays.size(); ++Number) {
    const Array &Of = Recorded.Arrays[Number];
    if (Of.isDeferrable()) {
      if (!Recorded.Sites[Of.Sites.front()].Items.empty() && areDistinct(Recorded, Of, Work))
        defer(Recorded, Number, Made, Work);
      continue;
    }
    for (unsigned Site : Of.Sites)
      if (Of.Does != Role::Gather && !Recorded.Sites[Site].Items.empty()) {
        List Moved = regrouped(Recorded.Sites[Site], Made.Order, Recorded.Shape, Work);
        Made.Sites[Site] = {Made.add({Recorded, Number, Moved.Items}), Moved.with({})};
      }
  }
}

} // namespace warpfit::runtime
