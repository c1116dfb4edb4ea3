// Tells new findings from those that an earlier report has.
#include "warpfit/Report/Finding.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <set>

namespace warpfit {
namespace {

using Key = std::vector<std::string>;

bool isProblem(const Finding &Found) { return Found.Outcome != Status::Clean; }
bool isProblem(const Notice &Said) { return Said.isFallback(); }

/// Clang names a lambda and an unnamed type by their places.
std::string withoutPlaces(std::string Name) {
  static const llvm::Regex Place(" at [^<>]*:[0-9]+:[0-9]+\\)");
  while (Place.match(Name))
    Name = Place.sub(")", Name);
  return Name;
}

Key keyOf(const Notice &Said) { return {llvm::sys::path::filename(Said.Where.File).str()}; }

Key keyOf(const Finding &Found) {
  return {llvm::sys::path::filename(Found.Where.File).str(), Found.FoundBy->Name.str(),
          withoutPlaces(Found.Kernel), Found.Name};
}

template <class Item>
std::vector<Item> beyond(const std::vector<Item> &All, const std::vector<Item> &Baseline) {
  std::multiset<Key> Known;
  for (const Item &Each : Baseline)
    if (isProblem(Each))
      Known.insert(keyOf(Each));
  std::vector<Item> New;
  llvm::copy_if(All, std::back_inserter(New),
                [&](const Item &Each) { return isProblem(Each) && !Known.extract(keyOf(Each)); });
  return New;
}

} // namespace

Report newProblems(const Report &All, const Report &Baseline) {
  return {beyond(All.Findings, Baseline.Findings), beyond(All.Notices, Baseline.Notices)};
}

} // namespace warpfit
