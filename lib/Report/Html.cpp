// Gathers what page.mustache shows. The template escapes every value.
#include "warpfit/Report/Html.h"

#include "warpfit/Report/Explain.h"
#include "warpfit/Support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Mustache.h"

#include <filesystem>

namespace warpfit {
namespace {

using llvm::StringRef;
using llvm::json::Array;
using llvm::json::Object;

/// The rest start folded, so that a large build stays easy to scan.
constexpr size_t OpenFindings = 3;

Object measurementOf(const MeasuredSite &Site) {
  auto Time = [](double Taken) {
    return Taken == 0 ? "" : llvm::formatv("{0:F1} µs", Taken).str();
  };
  Array Trials;
  for (const MeasuredTrial &Each : Site.Trials)
    Trials.push_back(Object{
        {"name", Each.Strategy},
        {"predicted", Time(Each.Predicted)},
        {"measured", Time(Each.Time)},
        {"speedup",
         Each.Time == 0 ? "" : llvm::formatv("{0:F2}×", Site.OriginalTime / Each.Time).str()}});
  return Object{{"kernel", Site.Kernel},
                {"strategy", Site.Strategy},
                {"launches", Site.Launches},
                {"planned", Site.PlannedLaunches},
                {"megabytes", llvm::formatv("{0:F1}", double(Site.PlanBytes) / 1e6)},
                {"original", Time(Site.OriginalTime)},
                {"trials", std::move(Trials)}};
}

/// The runtime knows a kernel by its plain name.
bool measures(const MeasuredSite &Site, const Finding &Found) {
  std::string Name = "::" + StringRef(Found.Kernel).split('<').first.str();
  return Found.FoundBy->NeedsRuntime && Found.Outcome == Status::Fixable &&
         StringRef(Name).ends_with("::" + StringRef(Site.Kernel).split('<').first.str());
}

Object findingOf(const Page &Contents, const Finding &Found, size_t Rank) {
  Array Notes, Measurements;
  std::vector<Remark> Remarks = remarksOn(Found);
  for (const Remark &Each : llvm::drop_begin(Remarks))
    Notes.push_back(
        Object{{"text", asUtf8(Each.Text)},
               {"place", placeOf(Each.Where)},
               {"source", unlessEmpty(Each.Where == Found.Where ? "" : sourceLine(Each.Where))}});
  for (const MeasuredSite &Each : Contents.Measurements)
    if (measures(Each, Found))
      Measurements.push_back(measurementOf(Each));
  auto Diff = Contents.Diffs.find(realPath(Found.Where.File));
  bool HasDiff = Found.Outcome == Status::Fixable && Diff != Contents.Diffs.end();
  Waste Wasted = Found.wasted();
  Object Section{
      {"rank", Rank + 1},
      {"open", Rank < OpenFindings},
      {"headline", asUtf8(Remarks.front().Text)},
      {"status", nameOf(Found.Outcome)},
      {"declared", placeOf(Found.Where)},
      {"declaration", unlessEmpty(sourceLine(Found.Where))},
      {"wasted", Wasted.Count == 0 ? "" : counted(Wasted.Count, "wasted " + Wasted.Unit.str())},
      {"caveat", unlessEmpty(Found.Details->caveat())},
      {"notes", std::move(Notes)},
      {"measurements", std::move(Measurements)},
      {"diff",
       unlessEmpty(HasDiff ? std::to_string(std::distance(Contents.Diffs.begin(), Diff)) : "")}};
  Found.Details->addToPage(Found, Section);
  return Section;
}

Object diffOf(const std::string &Path, StringRef Hunks, size_t Number) {
  const std::map<char, StringRef> Kinds = {{'+', "added"}, {'-', "removed"}, {'@', "hunk"}};
  Array Lines;
  for (StringRef Line : llvm::split(Hunks.rtrim('\n'), '\n')) {
    auto Kind = Kinds.find(Line.empty() ? ' ' : Line.front());
    Lines.push_back(Object{{"kind", Kind == Kinds.end() ? "kept" : Kind->second},
                           {"text", asUtf8(Line.rtrim('\r'))}});
  }
  return Object{{"number", Number},
                {"file", asUtf8(std::filesystem::proximate(Path).string())},
                {"lines", std::move(Lines)}};
}

Object dataOf(const Page &Contents) {
  std::vector<Finding> Ranked = Contents.Findings;
  mergeFindings(Ranked);
  Array Findings, Diffs, Unmatched;
  for (const Finding &Each : Ranked)
    if (Each.Outcome != Status::Clean)
      Findings.push_back(findingOf(Contents, Each, Findings.size()));
  for (const auto &[Path, Hunks] : Contents.Diffs)
    Diffs.push_back(diffOf(Path, Hunks, Diffs.size()));
  for (const MeasuredSite &Site : Contents.Measurements)
    if (llvm::none_of(Ranked, [&](const Finding &Each) { return measures(Site, Each); }))
      Unmatched.push_back(measurementOf(Site));
  return Object{{"summary", summaryOf(Ranked, Contents.Sources)},
                {"errors", Array(llvm::map_range(Contents.Errors, asUtf8))},
                {"order", !Ranked.empty() && Ranked.front().Share ? "those of the longest kernels"
                                                                  : "the most wasteful"},
                {"hasFindings", !Findings.empty()},
                {"findings", std::move(Findings)},
                {"hasDiffs", !Diffs.empty()},
                {"diffs", std::move(Diffs)},
                {"hasUnmatched", !Unmatched.empty()},
                {"unmatched", std::move(Unmatched)}};
}

} // namespace

llvm::json::Value unlessEmpty(StringRef Text) {
  return Text.empty() ? llvm::json::Value(false) : asUtf8(Text);
}

std::string placeOf(const Location &Where) {
  return asUtf8(llvm::formatv("{0}:{1}", Where.File, Where.Line).str());
}

llvm::Error renderPage(StringRef Name, const llvm::json::Value &Data, llvm::raw_ostream &Out) {
  std::map<StringRef, std::string> Texts;
  for (StringRef Each : std::initializer_list<StringRef>{Name, "head", "measurement"})
    if (llvm::Error Failure = readFile(installedPath("share/warpfit/page/") + Each + ".mustache")
                                  .moveInto(Texts[Each]))
      return Failure;
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Strings(Memory);
  llvm::mustache::MustacheContext Context(Memory, Strings);
  llvm::mustache::Template Form(Texts[Name], Context);
  for (const auto &[Partial, Text] : Texts)
    Form.registerPartial(Partial.str(), Text);
  Form.render(Data, Out);
  return llvm::Error::success();
}

llvm::Error printHtml(const Page &Contents, llvm::raw_ostream &Out) {
  return renderPage("page", dataOf(Contents), Out);
}

} // namespace warpfit
