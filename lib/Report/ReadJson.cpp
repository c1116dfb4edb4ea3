#include "warpfit/Report/Html.h"
#include "warpfit/Report/JsonNames.h"
#include "warpfit/Support/Files.h"
#include "warpfit/Support/Json.h"

namespace warpfit {

using llvm::json::ObjectMapper;
using llvm::json::Path;
using llvm::json::Value;

static bool fromJSON(const Value &Json, Status &Read, Path At) {
  return readName(Json, Read, 3, At);
}
static bool fromJSON(const Value &Json, Reason &Read, Path At) {
  return readName(Json, Read, ReasonCount, At);
}

static bool fromJSON(const Value &Json, Refusal &Read, Path At) {
  return fromJSON(Json, Read.Where, At) && ObjectMapper(Json, At).map("subject", Read.Subject);
}

static bool readFinding(const Value &Json, PassList Passes, Finding &Read, Path At) {
  ObjectMapper Fields(Json, At);
  std::string PassName;
  if (!fromJSON(Json, Read.Where, At) || !Fields.map("pass", PassName))
    return false;
  Read.FoundBy = findPass(Passes, PassName);
  if (!Read.FoundBy) {
    At.field("pass").report("unknown name");
    return false;
  }
  if (!Fields.map("status", Read.Outcome) || !Fields.map("name", Read.Name) ||
      !Fields.map("kernel", Read.Kernel) || !Fields.map("obstacle", Read.Declined) ||
      !Fields.mapOptional("symbol", Read.Symbol) || !Fields.mapOptional("code", Read.Code) ||
      !Fields.map("time_share", Read.Share) || !Fields.mapOptional("build_only", Read.BuildOnly) ||
      !Fields.mapOptional("outgrown", Read.IsOutgrown) ||
      (Read.Declined && !Fields.map("reason_code", Read.Declined->Why)))
    return false;
  Read.Details = Read.FoundBy->ReadDetail(Json, At);
  return Read.Details != nullptr;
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

static bool readWhole(const Value &Json, PassList Passes, Report &Read, Path At) {
  ObjectMapper Fields(Json, At);
  int Version = 0;
  if (!Fields || !Fields.map("version", Version))
    return false;
  if (Version > FormatVersion) {
    At.field("version").report("a later release of warpfit wrote it");
    return false;
  }
  Path List = At.field("findings");
  const llvm::json::Array *Items = Json.getAsObject()->getArray("findings");
  if (!Items) {
    List.report("expected array");
    return false;
  }
  return Fields.mapOptional("notices", Read.Notices) &&
         llvm::all_of(llvm::enumerate(*Items), [&](const auto &Each) {
           return readFinding(Each.value(), Passes, Read.Findings.emplace_back(),
                              List.index(Each.index()));
         });
}

static llvm::Error parseWith(llvm::StringRef Text,
                             llvm::function_ref<bool(const Value &, Path)> Read) {
  llvm::Expected<Value> Json = parseJson(Text);
  if (!Json)
    return Json.takeError();
  Path::Root Root("the report");
  return Read(*Json, Root) ? llvm::Error::success() : Root.getError();
}

/// Names the file in the errors of `Parse`.
template <class Parser> static auto parseFile(const std::string &File, Parser Parse) {
  llvm::Expected<std::string> Text = readFile(File);
  using Result = decltype(Parse(*Text));
  if (!Text)
    return Result(Text.takeError());
  Result Items = Parse(*Text);
  return Items ? std::move(Items) : Result(llvm::createFileError(File, Items.takeError()));
}

llvm::Expected<Report> parseReport(llvm::StringRef Json, PassList Passes) {
  Report Read;
  if (llvm::Error Failure = parseWith(
          Json, [&](const Value &Whole, Path At) { return readWhole(Whole, Passes, Read, At); }))
    return Failure;
  return Read;
}

llvm::Expected<Report> readReport(const std::string &File, PassList Passes) {
  return parseFile(File, [&](llvm::StringRef Json) { return parseReport(Json, Passes); });
}

llvm::Expected<std::vector<MeasuredSite>> readMeasurements(const std::string &File) {
  return parseFile(File, [](llvm::StringRef Json) -> llvm::Expected<std::vector<MeasuredSite>> {
    std::vector<MeasuredSite> Read;
    if (llvm::Error Failure = parseWith(Json, [&](const Value &Whole, Path At) {
          ObjectMapper Fields(Whole, At);
          return Fields && Fields.map("sites", Read);
        }))
      return Failure;
    return Read;
  });
}

} // namespace warpfit
