#include "warpfit/Nvcc/Process.h"
#include "warpfit/Report/Finding.h"

#include "llvm/Support/JSON.h"

namespace warpfit {

using llvm::json::ObjectMapper;
using llvm::json::Path;
using llvm::json::Value;

template <class Enumeration>
static bool readName(const Value &Json, Enumeration &Named, unsigned Count, Path At) {
  for (unsigned Each = 0; Each < Count; ++Each)
    if (Named = Enumeration(Each); Json.getAsString() == nameOf(Named))
      return true;
  At.report("unknown name");
  return false;
}

static bool fromJSON(const Value &Json, Pass &Read, Path At) { return readName(Json, Read, 2, At); }
static bool fromJSON(const Value &Json, Status &Read, Path At) {
  return readName(Json, Read, 3, At);
}
static bool fromJSON(const Value &Json, Reason &Read, Path At) {
  return readName(Json, Read, ReasonCount, At);
}

static bool fromJSON(const Value &Json, Location &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return Fields && Fields.map("file", Read.File) && Fields.map("line", Read.Line) &&
         Fields.map("column", Read.Column);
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

static bool fromJSON(const Value &Json, Remedy &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return Fields && Fields.map("type", Read.Spelling) && Fields.map("swizzle", Read.IsSwizzle) &&
         Fields.map("wavefronts", Read.Wavefronts) && Fields.map("extra_bytes", Read.ExtraBytes);
}

static bool fromJSON(const Value &Json, Refusal &Read, Path At) {
  return fromJSON(Json, Read.Where, At) && ObjectMapper(Json, At).map("subject", Read.Subject);
}

static bool fromJSON(const Value &Json, Finding &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return fromJSON(Json, Read.Where, At) && Fields.map("pass", Read.FoundBy) &&
         Fields.map("status", Read.Outcome) && Fields.map("name", Read.Name) &&
         Fields.map("kernel", Read.Kernel) && Fields.map("obstacle", Read.Declined) &&
         (!Read.Declined || Fields.map("reason_code", Read.Declined->Why)) &&
         Fields.map("wavefronts", Read.Wavefronts) && Fields.map("conflict", Read.Worst) &&
         Fields.map("layout", Read.Layout) &&
         Fields.mapOptional("assumed_blocks", Read.AssumedBlocks) &&
         Fields.mapOptional("untraced_accesses", Read.HasUntracedAccesses);
}

namespace {

struct Report {
  std::vector<Finding> Findings;
};

bool fromJSON(const Value &Json, Report &Read, Path At) {
  ObjectMapper Fields(Json, At);
  int Version = 0;
  if (!Fields || !Fields.map("version", Version))
    return false;
  if (Version > FormatVersion)
    At.field("version").report("a later release of warpfit wrote it");
  return Version <= FormatVersion && Fields.map("findings", Read.Findings);
}

} // namespace

llvm::Expected<std::vector<Finding>> readFindings(const std::string &File) {
  llvm::Expected<std::string> Text = readFile(File);
  if (!Text)
    return Text.takeError();
  llvm::StringRef Json = *Text;
  Json.consume_front("\xEF\xBB\xBF");
  llvm::Expected<Report> Read = llvm::json::parse<Report>(Json, "the report");
  if (!Read)
    return llvm::createFileError(File, Read.takeError());
  return Read->Findings;
}

} // namespace warpfit
