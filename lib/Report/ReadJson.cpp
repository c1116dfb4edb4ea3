#include "warpfit/Nvcc/Process.h"
#include "warpfit/Report/Html.h"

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

bool fromJSON(const Value &Json, Location &Read, Path At) {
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

static bool fromJSON(const Value &Json, AccessKind &Read, Path At) {
  return readName(Json, Read, 4, At);
}

static bool fromJSON(const Value &Json, WarpAccess &Read, Path At) {
  ObjectMapper Fields(Json, At);
  std::vector<std::optional<unsigned>> Offsets;
  if (!Fields || !Fields.map("kind", Read.Kind) || !Fields.map("bytes", Read.Bytes) ||
      !Fields.map("offsets", Offsets))
    return false;
  if (Offsets.size() != WarpSize || !llvm::isPowerOf2_32(Read.Bytes) || Read.Bytes > WidestAccess) {
    At.report("expected 32 offsets, and 1, 2, 4, 8 or 16 bytes");
    return false;
  }
  for (auto [Lane, Offset] : llvm::enumerate(Offsets)) {
    Read.ActiveLanes |= uint32_t(Offset.has_value()) << Lane;
    Read.Offsets[Lane] = Offset.value_or(0);
  }
  return true;
}

static bool fromJSON(const Value &Json, BankMap &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return Fields && Fields.map("before", Read.Before) && Fields.map("after", Read.After);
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

static bool fromJSON(const Value &Json, Remedy &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return Fields && Fields.map("type", Read.Spelling) && Fields.map("swizzle", Read.IsSwizzle) &&
         Fields.map("wavefronts", Read.Wavefronts) && Fields.map("extra_bytes", Read.ExtraBytes) &&
         Fields.mapOptional("annotation", Read.Annotation) && Fields.map("trial", Read.Tried);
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
         Fields.mapOptional("alternatives", Read.Alternatives) &&
         Fields.mapOptional("accesses", Read.Accesses) &&
         Fields.mapOptional("assumed_blocks", Read.AssumedBlocks) &&
         Fields.mapOptional("untraced_accesses", Read.HasUntracedAccesses);
}

static bool fromJSON(const Value &Json, MeasuredTrial &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return Fields && Fields.map("strategy", Read.Strategy) &&
         Fields.map("predicted_us", Read.Predicted) && Fields.map("measured_us", Read.Time);
}

static bool fromJSON(const Value &Json, MeasuredSite &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return Fields && Fields.map("kernel", Read.Kernel) && Fields.map("strategy", Read.Strategy) &&
         Fields.map("launches", Read.Launches) &&
         Fields.map("planned_launches", Read.PlannedLaunches) &&
         Fields.map("plan_bytes", Read.PlanBytes) &&
         Fields.mapOptional("original_us", Read.OriginalTime) &&
         Fields.mapOptional("trials", Read.Trials);
}

namespace {

struct Report {
  std::vector<Finding> Items;
};

bool fromJSON(const Value &Json, Report &Read, Path At) {
  ObjectMapper Fields(Json, At);
  int Version = 0;
  if (!Fields || !Fields.map("version", Version))
    return false;
  if (Version > FormatVersion)
    At.field("version").report("a later release of warpfit wrote it");
  return Version <= FormatVersion && Fields.map("findings", Read.Items);
}

struct Run {
  std::vector<MeasuredSite> Items;
};

bool fromJSON(const Value &Json, Run &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return Fields && Fields.map("sites", Read.Items);
}

template <class Whole> llvm::Expected<decltype(Whole::Items)> parseItems(llvm::StringRef Json) {
  Json.consume_front("\xEF\xBB\xBF");
  llvm::Expected<Whole> Read = llvm::json::parse<Whole>(Json, "the report");
  if (!Read)
    return Read.takeError();
  return Read->Items;
}

template <class Whole> llvm::Expected<decltype(Whole::Items)> readItems(const std::string &File) {
  llvm::Expected<std::string> Text = readFile(File);
  if (!Text)
    return Text.takeError();
  auto Items = parseItems<Whole>(*Text);
  if (!Items)
    return llvm::createFileError(File, Items.takeError());
  return Items;
}

} // namespace

llvm::Expected<std::vector<Finding>> parseFindings(llvm::StringRef Json) {
  return parseItems<Report>(Json);
}

llvm::Expected<std::vector<Finding>> readFindings(const std::string &File) {
  return readItems<Report>(File);
}

llvm::Expected<std::vector<MeasuredSite>> readMeasurements(const std::string &File) {
  return readItems<Run>(File);
}

} // namespace warpfit
