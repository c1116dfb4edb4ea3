#include "GatherDetail.h"

#include "warpfit/Layout/Sectors.h"
#include "warpfit/Report/Explain.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {

static std::string headlineOf(const Finding &Found) {
  return "irregular access to '" + Found.Name + "' in '" + Found.Kernel + "'";
}

static std::string describe(const GatherDetail &Own, const WarpAccess &Access) {
  SectorCount Count = sectorsOf(Access);
  return llvm::formatv("with random indices{0}, a warp takes {1} where {2} would do",
                       Own.Indices.empty() ? ""
                                           : " in '" + llvm::join(Own.Indices, "' and '") + "'",
                       counted(Count.Sectors, "sector"), Count.Ideal);
}

std::vector<Remark> GatherDetail::remarks(const Finding &Found) const {
  std::vector<Remark> All = {{Found.Where, headlineOf(Found)}};
  if (!Found.Declined)
    All.emplace_back(Found.Where,
                     "the runtime can serve it from a plan, where that measures faster");
  return All;
}

std::vector<AccessNote> GatherDetail::accesses(const Finding &Found) const {
  if (!Sampled)
    return {};
  return {{.Where = Found.Where,
           .IsWasteful = true,
           .Headline = headlineOf(Found),
           .Description = describe(*this, Sampled->Before),
           .Draw = std::bind_front(drawSectorMap, *Sampled)}};
}

void GatherDetail::printComparison(const Finding &Found, llvm::raw_ostream &Out) const {
  Out << "\nThe real cost depends on the indices. By hand, number the elements so that "
         "neighbouring\n"
         "threads use neighbouring ones, as sorting them by their place in space does.\n";
  if (!Found.Declined)
    Out << "After a few launches the runtime records these reads, times copies of the array in "
           "other\n"
           "orders, and keeps one only if it is faster. WARPFIT_REPORT=FILE shows what it chose.\n";
}

void GatherDetail::addToPage(const Finding &Found, llvm::json::Object &Section) const {
  if (Sampled)
    Section["sites"] = llvm::json::Array{
        llvm::json::Value(sectorSiteOf(Found.Where, describe(*this, Sampled->Before), *Sampled))};
}

void GatherDetail::writeJson(llvm::json::OStream &Json) const {
  if (!Indices.empty())
    Json.attribute("indices", llvm::json::Array(Indices));
  if (Sampled)
    writeWarpMap(*Sampled, Json);
}

std::shared_ptr<const Detail> GatherDetail::read(const llvm::json::Value &Json,
                                                 llvm::json::Path At) {
  auto Read = std::make_shared<GatherDetail>();
  llvm::json::ObjectMapper Fields(Json, At);
  return Fields.mapOptional("indices", Read->Indices) && Fields.map("warp", Read->Sampled)
             ? Read
             : nullptr;
}

} // namespace warpfit
