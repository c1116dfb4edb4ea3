#include "warpfit/Report/Finding.h"

#include "warpfit/Nvcc/Process.h"

#include "llvm/ADT/STLExtras.h"

namespace warpfit {

uint64_t Finding::wasted() const {
  return Wavefronts && Outcome != Status::Clean
             ? Wavefronts->Before - std::min(Wavefronts->Before, Wavefronts->Ideal)
             : 0;
}

llvm::SmallVector<Location *> Finding::places() {
  llvm::SmallVector<Location *> All = {&Where};
  if (Worst)
    All.push_back(&Worst->Where);
  if (Declined)
    All.push_back(&Declined->Where);
  for (AccessSite &Each : Accesses)
    All.push_back(&Each.Where);
  return All;
}

bool Focus::contains(const Location &Where) const {
  return llvm::is_contained(Places, Location{realPath(Where.File), Where.Line, Where.Column});
}

void useRealPaths(std::vector<Finding> &Findings) {
  for (Finding &Each : Findings)
    for (Location *Where : Each.places())
      Where->File = Where->isKnown() ? realPath(Where->File) : "";
}

} // namespace warpfit
