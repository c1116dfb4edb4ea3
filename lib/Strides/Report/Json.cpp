// The fields that a strides finding has in a JSON report.
#include "StrideDetail.h"

#include "warpfit/Report/JsonNames.h"

namespace warpfit {

using llvm::json::ObjectMapper;
using llvm::json::Path;
using llvm::json::Value;

static llvm::StringRef nameOf(Cause Why) {
  return std::array{"column", "row", "record", "flat-index", "collisions"}[size_t(Why)];
}

static Value objectOf(const SectorCounts &Counts) {
  return llvm::json::Object{
      {"before", Counts.Before}, {"after", Counts.After}, {"ideal", Counts.Ideal}};
}

static void writeSite(const StrideSite &Site, llvm::json::OStream &Json) {
  writeLocation(Site.Where, Json);
  Json.attribute("writes", Site.Writes);
  Json.attribute("sectors", objectOf(Site.Sectors));
  if (Site.Map)
    writeWarpMap(*Site.Map, Json);
}

void StrideDetail::writeJson(llvm::json::OStream &Json) const {
  Json.attribute("sectors", objectOf(Sectors));
  if (Why)
    Json.attribute("cause", nameOf(*Why));
  if (Rows * Planes > 1) {
    Json.attribute("regrouped_rows", Rows);
    Json.attribute("regrouped_planes", Planes);
  }
  if (BatchBytes != 0)
    Json.attribute("batch_bytes", BatchBytes);
  if (TimePercent)
    Json.attribute("time_percent", *TimePercent);
  Json.attributeArray("accesses", [&] {
    for (const StrideSite &Each : Accesses)
      Json.object([&] { writeSite(Each, Json); });
  });
  if (!AssumedBlocks.empty())
    Json.attribute("assumed_blocks", llvm::json::Array(AssumedBlocks));
  if (AssumesSizes)
    Json.attribute("assumed_sizes", true);
  if (HasUntracedAccesses)
    Json.attribute("untraced_accesses", true);
  if (IsMinor)
    Json.attribute("minor", true);
}

static bool fromJSON(const Value &Json, SectorCounts &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return Fields && Fields.map("before", Read.Before) && Fields.map("after", Read.After) &&
         Fields.map("ideal", Read.Ideal);
}

static bool fromJSON(const Value &Json, Cause &Read, Path At) {
  return readName(Json, Read, CauseCount, At);
}

static bool fromJSON(const Value &Json, StrideSite &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return fromJSON(Json, Read.Where, At) && Fields.map("writes", Read.Writes) &&
         Fields.map("sectors", Read.Sectors) && Fields.map("warp", Read.Map);
}

std::shared_ptr<const Detail> StrideDetail::read(const Value &Json, Path At) {
  auto Read = std::make_shared<StrideDetail>();
  ObjectMapper Fields(Json, At);
  bool IsWhole = Fields.map("sectors", Read->Sectors) && Fields.map("cause", Read->Why) &&
                 Fields.mapOptional("regrouped_rows", Read->Rows) &&
                 Fields.mapOptional("regrouped_planes", Read->Planes) &&
                 Fields.mapOptional("batch_bytes", Read->BatchBytes) &&
                 Fields.map("time_percent", Read->TimePercent) &&
                 Fields.map("accesses", Read->Accesses) &&
                 Fields.mapOptional("assumed_blocks", Read->AssumedBlocks) &&
                 Fields.mapOptional("assumed_sizes", Read->AssumesSizes) &&
                 Fields.mapOptional("untraced_accesses", Read->HasUntracedAccesses) &&
                 Fields.mapOptional("minor", Read->IsMinor);
  return IsWhole ? Read : nullptr;
}

} // namespace warpfit
