#include "Footprint.h"

#include <algorithm>
#include <tuple>

namespace warpfit::runtime {

void Array::include(const Array &Other) {
  int64_t End = std::max(Offset + int64_t(Bytes), Other.Offset + int64_t(Other.Bytes));
  Offset = std::min(Offset, Other.Offset);
  Bytes = End - Offset;
  Sites.insert(Sites.end(), Other.Sites.begin(), Other.Sites.end());
}

Footprint::Origin::Origin(const Request &Launch) : Placing(Launch.placing()) {
  for (unsigned Each = 0; Each < Launch.Kernel.Pointers.size(); ++Each)
    Pointers.push_back(Launch.pointer(Each));
}

Footprint::Footprint(const Description &Kernel, const std::vector<protocol::SiteSummary> &Summaries,
                     const Origin &From)
    : Placing(From.Placing) {
  for (unsigned Site = 0; Site < Summaries.size(); ++Site) {
    const protocol::SiteSummary &Seen = Summaries[Site];
    auto [Does, Through] = Kernel.Sites[Site];
    if (Seen.MostPerThread == 0)
      continue;
    Array Own{Through,
              Does == Role::Guard ? Role::Index : Does,
              Seen.ElementBytes,
              Seen.ElementAlignment,
              int64_t(~Seen.InvertedLowest - From.Pointers[Through]),
              Seen.Highest + Seen.ElementBytes - ~Seen.InvertedLowest,
              {Site},
              Kernel.Pointers[Through].Record};
    auto Same = std::find_if(Arrays.begin(), Arrays.end(), [&](const Array &Each) {
      return Each.Through == Own.Through && Each.Does == Own.Does &&
             Each.ElementBytes == Own.ElementBytes && Each.Alignment == Own.Alignment;
    });
    if (Same == Arrays.end())
      Arrays.push_back(Own);
    else
      Same->include(Own);
  }
}

bool Footprint::matches(const Footprint &Other) const {
  auto Compared = [&](const std::vector<Array> &All) {
    std::vector<std::tuple<int64_t, uint64_t, std::vector<unsigned>>> Ranges;
    for (const Array &Each : All)
      if (Each.repeats())
        Ranges.emplace_back(Each.Offset, Each.Bytes, Each.Sites);
    return Ranges;
  };
  return Compared(Arrays) == Compared(Other.Arrays);
}

/// Between two allocations, memory could go away under a launch without the kernel's noticing.
static std::optional<Allocation> ownerOf(const Extent &Range) {
  std::optional<Allocation> Owner = allocationOf(Range.Begin);
  return Owner && Range.End <= Owner->Range.End ? Owner : std::nullopt;
}

/// Whether any access through a pointer could meet the array.
static bool mayReach(const Array &Own, const Allocation &Owner, unsigned Other,
                     const Request &Launch) {
  const std::vector<Description::Pointer> &Pointers = Launch.Kernel.Pointers;
  Extent Range = Own.in(Launch);
  if (Other == Own.Through || Range.contains(Launch.pointer(Other)))
    return true;
  if (Launch.pointer(Other) == 0 || Pointers[Other].IsRestrict || Pointers[Own.Through].IsRestrict)
    return false;
  std::optional<Allocation> Reached = allocationOf(Launch.pointer(Other));
  return !Reached || Reached->mayReach(Owner, Range);
}

template <class Test>
static bool isUnwritten(const Array &Read, const Request &Launch, Test Meets) {
  std::optional<Allocation> Owner = ownerOf(Read.in(Launch));
  for (unsigned Other = 0; Owner && Other < Launch.Kernel.Pointers.size(); ++Other)
    if (Launch.Kernel.Pointers[Other].IsWritten && Meets(*Owner, Other))
      return false;
  return Owner.has_value();
}

bool Footprint::mayOverlap(const Array &Own, const Allocation &Owner, unsigned Other,
                           const Request &Launch) const {
  // Addresses alone do not tell two pieces of host memory apart.
  bool HasOneAddress = Owner.Is != Allocation::Kind::Host || Other == Own.Through;
  if (Launch.Kernel.Pointers[Other].IsUnseen || Launch.placing() != Placing || !HasOneAddress)
    return mayReach(Own, Owner, Other, Launch);
  return std::any_of(Arrays.begin(), Arrays.end(), [&](const Array &Each) {
    return &Each != &Own && Each.Through == Other && Each.in(Launch).overlaps(Own.in(Launch));
  });
}

bool Footprint::canRead(const Array &Read, const Request &Launch) const {
  return isUnwritten(Read, Launch, [&](const Allocation &Owner, unsigned Other) {
    return mayOverlap(Read, Owner, Other, Launch);
  });
}

bool Footprint::canReadAlways(const Array &Read, const Request &Launch) {
  return isUnwritten(Read, Launch, [&](const Allocation &Owner, unsigned Other) {
    return mayReach(Read, Owner, Other, Launch);
  });
}

bool Footprint::canDefer(const Array &Output, const Request &Launch) const {
  std::optional<Allocation> Owner = ownerOf(Output.in(Launch));
  for (unsigned Other = 0; Owner && Other < Launch.Kernel.Pointers.size(); ++Other)
    if (mayOverlap(Output, *Owner, Other, Launch))
      return false;
  return Owner.has_value();
}

} // namespace warpfit::runtime
