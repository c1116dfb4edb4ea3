#include "warpfit/Report/Finding.h"

namespace warpfit {
namespace {

void writeFinding(const Finding &Found, llvm::json::OStream &Json) {
  Json.attribute("pass", Found.FoundBy->Name);
  Json.attribute("name", asUtf8(Found.Name));
  Json.attribute("kernel", asUtf8(Found.Kernel));
  if (!Found.Symbol.empty())
    Json.attribute("symbol", asUtf8(Found.Symbol));
  if (!Found.Code.empty())
    Json.attribute("code", asUtf8(Found.Code));
  if (Found.Share)
    Json.attribute("time_share", *Found.Share);
  writeLocation(Found.Where, Json);
  Json.attribute("status", nameOf(Found.Outcome));
  if (Found.Declined) {
    Json.attribute("reason", asUtf8(Found.Declined->message()));
    Json.attribute("reason_code", nameOf(Found.Declined->Why));
    Json.attributeBegin("obstacle");
    Json.objectBegin();
    Json.attribute("subject", asUtf8(Found.Declined->Subject));
    writeLocation(Found.Declined->Where, Json);
    Json.objectEnd();
    Json.attributeEnd();
  }
  if (!Found.BuildOnly.empty())
    Json.attribute("build_only", asUtf8(Found.BuildOnly));
  if (Found.IsOutgrown)
    Json.attribute("outgrown", true);
  Found.Details->writeJson(Json);
}

} // namespace

llvm::StringRef nameOf(Status Outcome) {
  switch (Outcome) {
  case Status::Fixable:
    return "fixable";
  case Status::Clean:
    return "clean";
  case Status::Declined:
    return "declined";
  }
  llvm_unreachable("every status has a name");
}

void printJson(const Report &All, llvm::raw_ostream &Out) {
  llvm::json::OStream Json(Out, 2);
  Json.object([&] {
    Json.attribute("version", FormatVersion);
    Json.attributeArray("findings", [&] {
      for (const Finding &Found : All.Findings)
        Json.object([&] { writeFinding(Found, Json); });
    });
    if (!All.Notices.empty())
      Json.attribute("notices", All.Notices);
  });
  Out << '\n';
}

} // namespace warpfit
