// `duplicate`: every read gets a copy of its own, at its own position, so warps read contiguously.
#include "Plan.h"

namespace warpfit::runtime {

Plan planDuplicate(std::vector<ElementList> Reads, cudaStream_t /*Stream*/) {
  Plan Result;
  for (ElementList &Site : Reads) {
    Buffer Copy(Site.Count * Site.Bytes);
    Result.Sites.push_back({std::move(Site), Buffer(), std::move(Copy)});
  }
  return Result;
}

} // namespace warpfit::runtime
