// `reposition`: regroups threads so that a warp's reads are neighbours, and stores each element
// once, in the order of the first thread that reads it.
#include "device/ForEach.h"
#include "plan/Strategy.h"

namespace warpfit::runtime {
namespace {

/// Neighbouring blocks fetch an element again, and part of what a transaction brings is unused.
constexpr double Refetches = 4;
/// A scattered read that hits the first cache, in the bytes that could stream meanwhile, for each of its own.
constexpr double CachedRead = 0.5;

/// Returns the elements in their new order, and leaves each one's place in `ByName`.
Words placeByFirstReader(const Words &ByName, Workspace &Work) {
  size_t Names = ByName.size();
  Words Ranks(Names + 1);
  uint32_t *First = ByName.data(), *Rank = Ranks.data();
  forEach(
      Work.Stream, Names, WARPFIT_LAMBDA(size_t Name) { Rank[Name] = First[Name] != Gap ? 1 : 0; });
  Words Elements(Work.prefixSums(Ranks, Names)), Readers(Elements.size());
  uint32_t *Element = Elements.data(), *Reader = Readers.data();
  forEach(
      Work.Stream, Names, WARPFIT_LAMBDA(size_t Name) {
        if (First[Name] != Gap) {
          Element[Rank[Name]] = Name;
          Reader[Rank[Name]] = First[Name];
        }
      });
  Work.sortByKey(Reader, Element, Elements.size());
  forEach(
      Work.Stream, Elements.size(),
      WARPFIT_LAMBDA(size_t Place) { First[Element[Place]] = Place; });
  return Elements;
}

void fill(Reads &Lists, Plan &Made, Workspace &Work) {
  for (unsigned Number : Lists.gathered()) {
    const Array &Of = Lists.Arrays[Number];
    Words ByName = Work.gaps(Of.names());
    uint32_t *Table = ByName.data();
    for (unsigned Site : Of.Sites) {
      ListView Names = Lists.Sites[Site].view(Lists.Shape);
      forEach(
          Work.Stream, Lists.Shape.Threads, WARPFIT_LAMBDA(size_t Thread) {
            Names.forItems(Thread, [=](uint32_t Name) { lowerTo(Table + Name, uint32_t(Thread)); });
          });
    }
    unsigned Part = Made.add({Lists, Number, placeByFirstReader(ByName, Work)});
    for (unsigned Site : Of.Sites) {
      uint32_t *Items = Lists.Sites[Site].Items.data();
      forEach(
          Work.Stream, Lists.Sites[Site].Positions, WARPFIT_LAMBDA(size_t At) {
            if (Items[At] != Gap)
              Items[At] = Table[Items[At]];
          });
      Made.Sites[Site] = {Part, Lists.Sites[Site]};
    }
  }
}

double cost(const Traffic &Gathered, const Forecast &Model) {
  return (Gathered.Reads * sizeof(uint32_t) / Model.recordOf(Gathered).Arrays) +
         (Gathered.Reads * CachedRead * Gathered.ElementBytes) +
         (Gathered.elements() * Gathered.ElementBytes * Refetches) +
         (Gathered.Changes ? Model.copying(Gathered, Gathered.elements()) : 0);
}

} // namespace

const Strategy Reposition = {"reposition", Variant::Mapped, clusterByWorkingSets, fill, cost};

} // namespace warpfit::runtime
