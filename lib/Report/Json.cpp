#include "warpfit/Report/Finding.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

namespace warpfit {
namespace {

void writeLocation(const Location &Where, llvm::json::OStream &Json) {
  Json.attribute("file", asUtf8(Where.File));
  Json.attribute("line", Where.Line);
  Json.attribute("column", Where.Column);
}

llvm::json::Value objectOf(const Remedy &Layout) {
  llvm::json::Object Fields{{"type", Layout.Spelling},
                            {"annotation", Layout.Annotation},
                            {"swizzle", Layout.IsSwizzle},
                            {"wavefronts", Layout.Wavefronts},
                            {"extra_bytes", Layout.ExtraBytes}};
  if (const std::optional<Trial> &Tried = Layout.Tried)
    Fields["trial"] = llvm::json::Object{{"registers_before", Tried->RegistersBefore},
                                         {"registers", Tried->Registers},
                                         {"time_percent", std::lround(100 * Tried->Time)},
                                         {"veto", asUtf8(Tried->Veto)}};
  return Fields;
}

void writeWarp(llvm::StringRef Name, const WarpAccess &Access, llvm::json::OStream &Json) {
  Json.attributeObject(Name, [&] {
    Json.attribute("kind", nameOf(Access.Kind));
    Json.attribute("bytes", Access.Bytes);
    auto Offset = [&](unsigned Lane) {
      return Access.isActive(Lane) ? std::to_string(Access.Offsets[Lane]) : "null";
    };
    // On one line, or the lanes would be most of a report.
    Json.attributeBegin("offsets");
    Json.rawValue("[" + llvm::join(llvm::map_range(llvm::seq(WarpSize), Offset), ", ") + "]");
    Json.attributeEnd();
  });
}

void writeSite(const AccessSite &Site, llvm::json::OStream &Json) {
  writeLocation(Site.Where, Json);
  Json.attribute("writes", Site.Writes);
  Json.attribute("degree", Site.Degree);
  Json.attribute("degree_after", Site.DegreeAfter);
  Json.attribute("excess", Site.Excess);
  if (const std::optional<BankMap> &Map = Site.Map)
    Json.attributeObject("warp", [&Json, Drawn = *Map] {
      writeWarp("before", Drawn.Before, Json);
      if (Drawn.After)
        writeWarp("after", *Drawn.After, Json);
    });
}

void writeCosts(const Finding &Found, llvm::json::OStream &Json) {
  if (const auto &Counts = Found.Wavefronts)
    Json.attribute("wavefronts", llvm::json::Object{{"before", Counts->Before},
                                                    {"after", Counts->After},
                                                    {"ideal", Counts->Ideal}});
  if (const auto &Worst = Found.Worst) {
    Json.attributeBegin("conflict");
    Json.objectBegin();
    writeLocation(Worst->Where, Json);
    Json.attribute("degree", Worst->Degree);
    Json.attribute("writes", Worst->Writes);
    Json.objectEnd();
    Json.attributeEnd();
  }
  if (Found.Layout)
    Json.attribute("layout", objectOf(*Found.Layout));
  if (!Found.Alternatives.empty())
    Json.attribute("alternatives",
                   llvm::json::Array(llvm::map_range(Found.Alternatives, objectOf)));
  if (!Found.Accesses.empty())
    Json.attributeArray("accesses", [&] {
      for (const AccessSite &Each : Found.Accesses)
        Json.object([&] { writeSite(Each, Json); });
    });
  if (!Found.AssumedBlocks.empty())
    Json.attribute("assumed_blocks", llvm::json::Array(Found.AssumedBlocks));
  if (Found.HasUntracedAccesses)
    Json.attribute("untraced_accesses", true);
}

void writeFinding(const Finding &Found, llvm::json::OStream &Json) {
  Json.attribute("pass", nameOf(Found.FoundBy));
  Json.attribute("name", asUtf8(Found.Name));
  Json.attribute("kernel", asUtf8(Found.Kernel));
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
  writeCosts(Found, Json);
}

} // namespace

std::string asUtf8(llvm::StringRef Bytes) {
  return llvm::json::isUTF8(Bytes) ? Bytes.str() : llvm::json::fixUTF8(Bytes);
}

llvm::json::Object toJSON(const Location &Where) {
  return llvm::json::Object{
      {"file", asUtf8(Where.File)}, {"line", Where.Line}, {"column", Where.Column}};
}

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

llvm::StringRef nameOf(AccessKind Kind) {
  return std::array{"load", "store", "atomic", "matrix"}[size_t(Kind)];
}

void printJson(llvm::ArrayRef<Finding> Findings, llvm::raw_ostream &Out) {
  llvm::json::OStream Json(Out, 2);
  Json.object([&] {
    Json.attribute("version", FormatVersion);
    Json.attributeArray("findings", [&] {
      for (const Finding &Found : Findings)
        Json.object([&] { writeFinding(Found, Json); });
    });
  });
  Out << '\n';
}

} // namespace warpfit
