#include "warpfit/Report/Finding.h"

#include "warpfit/Support/Files.h"

#include "llvm/ADT/STLExtras.h"

namespace warpfit {

const Pass *findPass(PassList Passes, llvm::StringRef Name) {
  const auto *Found = std::ranges::find(Passes, Name, &Pass::Name);
  return Found == Passes.end() ? nullptr : *Found;
}

void Finding::changePlaces(llvm::function_ref<void(Location &)> Change) {
  Change(Where);
  if (Declined)
    Change(Declined->Where);
  if (std::shared_ptr<const Detail> Changed = Details->withPlaces(Change))
    Details = std::move(Changed);
}

bool Focus::contains(const Location &Where) const {
  return llvm::is_contained(Places, Location{realPath(Where.File), Where.Line, Where.Column});
}

void Report::add(const Report &Further) {
  llvm::append_range(Findings, Further.Findings);
  llvm::append_range(Notices, Further.Notices);
}

void Report::changePlaces(llvm::function_ref<void(Location &)> Change) {
  for (Finding &Each : Findings)
    Each.changePlaces(Change);
  for (Notice &Each : Notices)
    Change(Each.Where);
}

void useRealPaths(Report &All) {
  All.changePlaces([](Location &Where) {
    if (!Where.File.empty())
      Where.File = realPath(Where.File);
  });
}

} // namespace warpfit
