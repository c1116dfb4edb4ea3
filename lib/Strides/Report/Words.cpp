// A strides finding in words.
#include "StrideDetail.h"

#include "warpfit/Layout/Sectors.h"
#include "warpfit/Report/Explain.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

llvm::StringRef adviceFor(Cause Why) {
  constexpr std::array<llvm::StringRef, CauseCount> Advice = {
      "let threadIdx.x pick the index that is contiguous in memory, or store the array transposed",
      "store the rows as columns, so that neighbouring threads use neighbouring elements",
      "keep each field in an array of its own",
      "take the contiguous index from the remainder of the split, and the other from its quotient",
      "combine the lanes' values first and let one lane update the address; a floating-point sum "
      "then rounds in another order"};
  return Advice[size_t(Why)];
}

std::string sectorsIn(const WarpAccess &Access) {
  SectorCount Count = sectorsOf(Access);
  return llvm::formatv("{0} where {1} would do", counted(Count.Sectors, "sector"), Count.Ideal);
}

std::string headlineOf(const Finding &Found, const StrideSite &Site) {
  if (!Site.Map)
    return llvm::formatv("strided access to '{0}' in '{1}'", Found.Name, Found.Kernel);
  const WarpAccess &Access = Site.Map->Before;
  llvm::StringRef What = Site.Writes ? "strided write to" : "strided read of";
  if (Access.Kind == AccessKind::Atomic &&
      sectorsOf(Access).Sectors > piecesOf(Access, SectorBytes).size())
    What = "colliding atomics on";
  return llvm::formatv("{0} '{1}' in '{2}': a warp takes {3}", What, Found.Name, Found.Kernel,
                       sectorsIn(Access));
}

std::string describe(const Finding &Found, const StrideSite &Site) {
  std::string Text = llvm::formatv("{0} '{1}' takes {2} in a block, where {3} would do",
                                   Site.Writes ? "writing" : "reading", Found.Name,
                                   counted(Site.Sectors.Before, "sector"), Site.Sectors.Ideal);
  if (Site.Sectors.After != Site.Sectors.Before)
    Text += llvm::formatv(", and {0} afterwards", Site.Sectors.After);
  return Text;
}

std::string fixOf(const StrideDetail &Own) {
  llvm::SmallVector<std::string> Axes, Parts;
  if (Own.Rows > 1)
    Axes.push_back(llvm::formatv("{0} values of y", Own.Rows));
  if (Own.Planes > 1)
    Axes.push_back(llvm::formatv("{0} values of z", Own.Planes));
  if (!Axes.empty())
    Parts.push_back("regrouping the threads so that a warp runs down " + llvm::join(Axes, " and "));
  if (Own.BatchBytes != 0)
    Parts.push_back(
        llvm::formatv("running the loop in batches of up to {0} bytes", Own.BatchBytes));
  return llvm::join(Parts, ", and ");
}

} // namespace

std::vector<Remark> StrideDetail::remarks(const Finding &Found) const {
  StrideSite Worst = Accesses.empty() ? StrideSite() : Accesses.front();
  std::vector<Remark> All = {
      {Worst.Where.isKnown() ? Worst.Where : Found.Where, headlineOf(Found, Worst)}};
  if (TimePercent)
    All.emplace_back(Found.Where,
                     llvm::formatv("{0} cuts its sectors from {1} to {2}; the kernel takes an "
                                   "estimated {3}% of its time",
                                   fixOf(*this), Sectors.Before, Sectors.After, *TimePercent));
  if (Found.Declined && Why)
    All.emplace_back(Found.Where, llvm::formatv("its {0} in a block could be {1}; by hand, {2}",
                                                counted(Sectors.Before, "sector"), Sectors.Ideal,
                                                adviceFor(*Why)));
  if (!AssumedBlocks.empty() && Found.Outcome != Status::Clean)
    All.emplace_back(Found.Where, "assuming blocks of " + llvm::join(AssumedBlocks, " or ") +
                                      "; say otherwise with '// warpfit: block(x, y, z)'");
  if (AssumesSizes && Found.Outcome != Status::Clean)
    All.emplace_back(Found.Where,
                     "assuming that the sizes which the source does not show are large");
  return All;
}

std::vector<AccessNote> StrideDetail::accesses(const Finding &Found) const {
  std::vector<AccessNote> Notes;
  for (const StrideSite &Each : Accesses) {
    bool IsWasteful = Each.Map && !IsMinor;
    auto Degree = unsigned(Each.Sectors.Before / std::max<uint64_t>(Each.Sectors.Ideal, 1));
    Notes.emplace_back(Each.Where, IsWasteful, Degree,
                       IsWasteful ? std::to_string(Degree) + "× sectors" : "",
                       headlineOf(Found, Each), describe(Found, Each));
    if (Each.Map)
      Notes.back().Draw = std::bind_front(drawSectorMap, *Each.Map);
  }
  return Notes;
}

llvm::StringRef StrideDetail::caveat() const {
  if (HasUntracedAccesses)
    return "Some addresses come from run-time data, and are not counted.";
  return IsMinor ? "Its strides cost too little time to matter." : "";
}

Waste StrideDetail::waste() const {
  return {Sectors.Before - std::min(Sectors.Before, Sectors.Ideal), "sector"};
}

std::shared_ptr<const Detail>
StrideDetail::withPlaces(llvm::function_ref<void(Location &)> Change) const {
  auto Copy = std::make_shared<StrideDetail>(*this);
  for (StrideSite &Each : Copy->Accesses)
    Change(Each.Where);
  return Copy;
}

void StrideDetail::addToPage(const Finding &Found, llvm::json::Object &Section) const {
  llvm::json::Array Sites;
  for (const StrideSite &Each : Accesses)
    if (Each.Map)
      Sites.push_back(sectorSiteOf(Each.Where, describe(Found, Each), *Each.Map));
  Section["sites"] = std::move(Sites);
}

} // namespace warpfit
