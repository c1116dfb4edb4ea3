#include "warpfit/Report/Finding.h"

#include "llvm/Support/JSON.h"

namespace warpfit {
namespace {

/// Paths, and the messages that quote them, can hold any bytes.
std::string text(llvm::StringRef Bytes) {
  return llvm::json::isUTF8(Bytes) ? Bytes.str() : llvm::json::fixUTF8(Bytes);
}

void writeLocation(const Location &Where, llvm::json::OStream &Json) {
  Json.attribute("file", text(Where.File));
  Json.attribute("line", Where.Line);
  Json.attribute("column", Where.Column);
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
  if (const auto &Layout = Found.Layout)
    Json.attribute("layout", llvm::json::Object{{"type", Layout->Spelling},
                                                {"swizzle", Layout->IsSwizzle},
                                                {"wavefronts", Layout->Wavefronts},
                                                {"extra_bytes", Layout->ExtraBytes}});
  if (!Found.AssumedBlocks.empty())
    Json.attribute("assumed_blocks", llvm::json::Array(Found.AssumedBlocks));
  if (Found.HasUntracedAccesses)
    Json.attribute("untraced_accesses", true);
}

void writeFinding(const Finding &Found, llvm::json::OStream &Json) {
  Json.attribute("pass", nameOf(Found.FoundBy));
  Json.attribute("name", text(Found.Name));
  Json.attribute("kernel", text(Found.Kernel));
  writeLocation(Found.Where, Json);
  Json.attribute("status", nameOf(Found.Outcome));
  if (Found.Declined) {
    Json.attribute("reason", text(Found.Declined->message()));
    Json.attribute("reason_code", nameOf(Found.Declined->Why));
    Json.attributeBegin("obstacle");
    Json.objectBegin();
    Json.attribute("subject", text(Found.Declined->Subject));
    writeLocation(Found.Declined->Where, Json);
    Json.objectEnd();
    Json.attributeEnd();
  }
  writeCosts(Found, Json);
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
