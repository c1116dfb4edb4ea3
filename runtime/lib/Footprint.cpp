#include "Footprint.h"

#include <algorithm>

namespace warpfit::runtime {

static Reach cover(std::map<unsigned, Reach> &ByArgument, unsigned Argument, uint64_t Pointer,
                   const protocol::ReadSummary &Summary) {
  if (Summary.MostPerThread == 0)
    return {};
  Reach Own = {int64_t(Summary.Begin - Pointer), Summary.End - Summary.Begin};
  Reach &All = ByArgument.try_emplace(Argument, Own).first->second;
  int64_t End = std::max(All.Offset + int64_t(All.Bytes), Own.Offset + int64_t(Own.Bytes));
  All.Offset = std::min(All.Offset, Own.Offset);
  All.Bytes = End - All.Offset;
  return Own;
}

Footprint::Pointers Footprint::pointersOf(const Request &Launch) {
  Pointers Found;
  for (const protocol::Positions &List : {Launch->Gathered, Launch->Watched})
    for (unsigned Each = 0; Each < List.Count; ++Each)
      Found[List.First[Each]] = Launch.pointer(List.First[Each]);
  return Found;
}

Footprint::Footprint(const protocol::Survey &Found, const Request &Launch,
                     const Pointers &Surveyed) {
  for (unsigned Each = 0; Each < Launch->Gathered.Count; ++Each) {
    const protocol::ReadSummary &Summary = Found.Sites[Each];
    unsigned Argument = Launch->Gathered.First[Each];
    Reach Covered = cover(Values, Argument, Surveyed.at(Argument), Summary);
    if (uint64_t(Summary.MostPerThread) * Launch.threads() >= protocol::NoElement ||
        Covered.Bytes / std::max(Summary.ElementAlignment, 1U) >= protocol::NoElement)
      throw std::runtime_error("a site has too many reads, or too large an array, for a plan");
    Sites.push_back(
        {Argument, Summary.MostPerThread, Summary.ElementBytes, Summary.ElementAlignment, Covered});
  }
  for (unsigned Each = 0; Each < Launch->Watched.Count; ++Each) {
    unsigned Argument = Launch->Watched.First[Each];
    cover(Indices, Argument, Surveyed.at(Argument), Found.Watched[Each]);
  }
}

bool Footprint::operator==(const Footprint &Other) const {
  auto Same = [](const Site &A, const Site &B) {
    return A.MostPerThread == B.MostPerThread && A.Covered == B.Covered;
  };
  return Indices == Other.Indices &&
         std::equal(Sites.begin(), Sites.end(), Other.Sites.begin(), Same);
}

void Footprint::checkOwned(const Request &Launch) const {
  for (const auto *ByArgument : {&Values, &Indices})
    for (const auto &[Argument, Covered] : *ByArgument) {
      Extent Read = Covered.from(Launch.pointer(Argument));
      std::optional<Extent> Owner = allocationOf(Read.Begin);
      if (!Owner || !Owner->contains(Read))
        throw std::runtime_error("what a plan reads is not inside one device allocation");
      for (unsigned Each = 0; Each < Launch->Written.Count; ++Each) {
        uint64_t Output = Launch.pointer(Launch->Written.First[Each]);
        std::optional<Extent> Written = Output == 0 ? Extent() : allocationOf(Output);
        if (!Written || Written->Begin == Owner->Begin)
          throw std::runtime_error("an output may overlap what a plan reads");
      }
    }
}

} // namespace warpfit::runtime
