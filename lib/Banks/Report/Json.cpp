// The fields that a bank finding has in a JSON report.
#include "warpfit/Banks/BankDetail.h"

#include <cmath>

namespace warpfit {

using llvm::json::ObjectMapper;
using llvm::json::Path;
using llvm::json::Value;

static llvm::json::Value objectOf(const Remedy &Subject) {
  llvm::json::Object Fields{{"type", Subject.Arrangement.spelling()},
                            {"annotation", Subject.Arrangement.annotation()},
                            {"swizzle", Subject.Arrangement.as<Swizzle>() != nullptr},
                            {"wavefronts", Subject.Wavefronts},
                            {"extra_bytes", Subject.ExtraBytes}};
  if (const std::optional<Trial> &Tried = Subject.Tried)
    Fields["trial"] = llvm::json::Object{{"registers_before", Tried->RegistersBefore},
                                         {"registers", Tried->Registers},
                                         {"time_percent", std::lround(100 * Tried->Time)},
                                         {"veto", asUtf8(Tried->Veto)}};
  return Fields;
}

static void writeSite(const AccessSite &Site, llvm::json::OStream &Json) {
  writeLocation(Site.Where, Json);
  Json.attribute("writes", Site.Writes);
  Json.attribute("degree", Site.Degree);
  Json.attribute("degree_after", Site.DegreeAfter);
  Json.attribute("excess", Site.Excess);
  if (Site.Map)
    writeWarpMap(*Site.Map, Json);
}

void BankDetail::writeJson(llvm::json::OStream &Json) const {
  if (Wavefronts)
    Json.attribute("wavefronts", llvm::json::Object{{"before", Wavefronts->Before},
                                                    {"after", Wavefronts->After},
                                                    {"ideal", Wavefronts->Ideal}});
  if (Worst) {
    Json.attributeBegin("conflict");
    Json.objectBegin();
    writeLocation(Worst->Where, Json);
    Json.attribute("degree", Worst->Degree);
    Json.attribute("writes", Worst->Writes);
    Json.objectEnd();
    Json.attributeEnd();
  }
  if (!Layouts.empty())
    Json.attribute("layout", objectOf(Layouts.front()));
  if (Layouts.size() > 1)
    Json.attribute("alternatives",
                   llvm::json::Array(llvm::map_range(llvm::drop_begin(Layouts), objectOf)));
  if (!Storable.empty())
    Json.attribute("storable", llvm::json::Array(llvm::map_range(Storable, objectOf)));
  if (!Accesses.empty())
    Json.attributeArray("accesses", [&] {
      for (const AccessSite &Each : Accesses)
        Json.object([&] { writeSite(Each, Json); });
    });
  if (!AssumedBlocks.empty())
    Json.attribute("assumed_blocks", llvm::json::Array(AssumedBlocks));
  if (HasUntracedAccesses)
    Json.attribute("untraced_accesses", true);
  if (IsDictated)
    Json.attribute("dictated", true);
  if (!Label.empty())
    Json.attribute("label", asUtf8(Label));
  if (IsMinor)
    Json.attribute("minor", true);
}

static bool fromJSON(const Value &Json, WavefrontCounts &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return Fields && Fields.map("before", Read.Before) && Fields.map("after", Read.After) &&
         Fields.map("ideal", Read.Ideal);
}

static bool fromJSON(const Value &Json, WorstAccess &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return fromJSON(Json, Read.Where, At) && Fields.map("degree", Read.Degree) &&
         Fields.map("writes", Read.Writes);
}

static bool fromJSON(const Value &Json, AccessSite &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return fromJSON(Json, Read.Where, At) && Fields.map("writes", Read.Writes) &&
         Fields.map("degree", Read.Degree) && Fields.map("degree_after", Read.DegreeAfter) &&
         Fields.map("excess", Read.Excess) && Fields.map("warp", Read.Map);
}

static bool fromJSON(const Value &Json, Trial &Read, Path At) {
  ObjectMapper Fields(Json, At);
  bool IsWhole = Fields && Fields.map("registers_before", Read.RegistersBefore) &&
                 Fields.map("registers", Read.Registers) && Fields.map("time_percent", Read.Time) &&
                 Fields.map("veto", Read.Veto);
  Read.Time /= 100;
  return IsWhole;
}

static bool fromJSON(const Value &Json, Layout &Read, Path At) {
  std::optional<Layout> Spelled = Layout::fromSpelling(Json.getAsString().value_or(""));
  if (!Spelled)
    At.report("expected a layout");
  Read = Spelled.value_or(Layout());
  return Spelled.has_value();
}

static bool fromJSON(const Value &Json, Remedy &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return Fields && Fields.map("type", Read.Arrangement) &&
         Fields.map("wavefronts", Read.Wavefronts) && Fields.map("extra_bytes", Read.ExtraBytes) &&
         Fields.map("trial", Read.Tried);
}

std::shared_ptr<const Detail> BankDetail::read(const Value &Json, Path At) {
  auto Read = std::make_shared<BankDetail>();
  std::optional<Remedy> First;
  ObjectMapper Fields(Json, At);
  if (!Fields.map("wavefronts", Read->Wavefronts) || !Fields.map("conflict", Read->Worst) ||
      !Fields.map("layout", First) || !Fields.mapOptional("alternatives", Read->Layouts) ||
      !Fields.mapOptional("storable", Read->Storable) ||
      !Fields.mapOptional("accesses", Read->Accesses) ||
      !Fields.mapOptional("assumed_blocks", Read->AssumedBlocks) ||
      !Fields.mapOptional("untraced_accesses", Read->HasUntracedAccesses) ||
      !Fields.mapOptional("dictated", Read->IsDictated) ||
      !Fields.mapOptional("label", Read->Label) || !Fields.mapOptional("minor", Read->IsMinor))
    return nullptr;
  if (First)
    Read->Layouts.insert(Read->Layouts.begin(), *First);
  return Read;
}

} // namespace warpfit
