// The tables and bank maps of the HTML report.
#include "warpfit/Banks/BankDetail.h"
#include "warpfit/Report/Explain.h"
#include "warpfit/Report/Html.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {

using llvm::json::Array;
using llvm::json::Object;

static Object siteOf(const Finding &Found, const AccessSite &Site) {
  Array Drawings;
  if (Site.Map)
    Drawings.push_back(figureOf("As declared", bankGridOf(Site.Map->Before)));
  if (Site.Map && Site.Map->After)
    Drawings.push_back(figureOf(Site.Map->After->Bytes < Site.Map->Before.Bytes
                                    ? "With the layout, the first of several narrower accesses"
                                    : "With the layout",
                                bankGridOf(*Site.Map->After)));
  return Object{{"place", placeOf(Site.Where.isKnown() ? Site.Where : Found.Where)},
                {"text", asUtf8(BankDetail::of(Found).describe(Found, Site))},
                {"source", unlessEmpty(sourceLine(Site.Where))},
                {"drawings", std::move(Drawings)}};
}

static Object rowOf(const Finding &Found, const Remedy &Subject) {
  const std::optional<Trial> &Tried = Subject.Tried;
  return Object{
      {"type", Subject.Arrangement.spelling()},
      {"wavefronts", Subject.Wavefronts},
      {"extra", Subject.ExtraBytes},
      {"registers",
       Tried ? llvm::formatv("{0} → {1}", Tried->RegistersBefore, Tried->Registers).str() : ""},
      {"time", Tried ? llvm::formatv("{0:P0}", Tried->Time).str() : ""},
      {"standing", asUtf8(BankDetail::of(Found).standingOf(Found, Subject))}};
}

void BankDetail::addToPage(const Finding &Found, Object &Section) const {
  Array Sites, Rows;
  for (const AccessSite &Each : Accesses)
    if (Each.Excess > 0)
      Sites.push_back(siteOf(Found, Each));
  for (const Remedy &Each : Layouts)
    Rows.push_back(rowOf(Found, Each));
  Section["sites"] = std::move(Sites);
  Section["hasLayouts"] = !Rows.empty();
  Section["layouts"] = std::move(Rows);
}

} // namespace warpfit
