// Prints findings, new or stored, and decides whether they fail the command.
#include "Commands.h"

#include "warpfit/Guide/TimeProfile.h"
#include "warpfit/Pipeline/Output.h"
#include "warpfit/Report/Html.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

namespace warpfit {

using namespace options;

static void printNew(const Report &New) {
  for (const Finding &Each : New.Findings)
    llvm::errs() << llvm::formatv("not in the baseline: '{0}' in '{1}', {2} [{3}]\n", Each.Name,
                                  Each.Kernel, placeOf(Each.Where), Each.FoundBy->Name);
  for (const Notice &Each : New.Notices)
    llvm::errs() << "not in the baseline: the fallback at " << Each.place() << '\n';
  if (New.Findings.empty() && New.Notices.empty())
    llvm::errs() << "nothing is new since the baseline\n";
}

ExitCode conclude(const ProjectOutcome &All, const Report &Baseline) {
  llvm::outs().flush();
  for (const std::string &Each : All.Errors)
    llvm::WithColor::error(llvm::errs(), "warpfit") << Each << '\n';
  if ((Merge || !BuildFolder.empty() || All.Sources > 1) && ReportFormat != Format::Summary)
    printSummary(All.Findings, All.Sources, llvm::errs());
  Report New = newProblems(All, Baseline);
  if (!BaselineFile.empty())
    printNew(New);
  if (!All.Errors.empty())
    return Failed;
  return FailOnFindings && !(New.Findings.empty() && New.Notices.empty()) ? HasFindings : Success;
}

static llvm::Error addShares(std::vector<Finding> &Findings) {
  llvm::Expected<TimeProfile> Times = readProfile(ProfileFile);
  if (!Times)
    return Times.takeError();
  std::vector<KernelName> Names;
  Names.reserve(Findings.size());
  for (const Finding &Each : Findings)
    Names.emplace_back(Each.Symbol.empty() ? Each.Kernel : Each.Symbol);
  double Whole = Times->total();
  for (auto [Each, Time] : llvm::zip(Findings, Times->timesOf(Names)))
    Each.Share = Whole == 0 ? 0 : Time.Total / Whole;
  return llvm::Error::success();
}

static llvm::Expected<ProjectOutcome> readReports() {
  ProjectOutcome All;
  for (const std::string &Given : Sources)
    for (const std::string &Each :
         llvm::sys::fs::is_directory(Given) ? filesIn(Given, ".json") : std::vector{Given}) {
      llvm::Expected<Report> Stored = readReport(Each, allPasses());
      if (!Stored)
        return Stored.takeError();
      All.add(*Stored);
      ++All.Sources;
    }
  if (All.Sources == 0)
    return llvm::createStringError("expected JSON reports, or a folder that holds some");
  if (llvm::Error Failure = ProfileFile.empty() ? llvm::Error::success() : addShares(All.Findings))
    return Failure;
  merge(All);
  return All;
}

static llvm::Expected<std::vector<MeasuredSite>> readRuntimeReports() {
  std::vector<std::string> Files = RuntimeReports;
  if (!Files.empty() && ReportFormat != Format::Html)
    return llvm::createStringError("--runtime-report needs --format html");
  if (std::string Named = llvm::sys::Process::GetEnv("WARPFIT_REPORT").value_or("");
      Files.empty() && ReportFormat == Format::Html && llvm::sys::fs::exists(Named))
    Files = {Named};
  std::vector<MeasuredSite> All;
  for (const std::string &Each : Files) {
    llvm::Expected<std::vector<MeasuredSite>> Sites = readMeasurements(Each);
    if (!Sites)
      return Sites.takeError();
    llvm::append_range(All, *Sites);
  }
  return All;
}

static std::vector<std::string> problemsOf(const ProjectOutcome &All) {
  std::vector<std::string> Problems = All.Errors;
  for (const Notice &Each : All.Notices)
    if (Each.Is != Notice::Kind::Note)
      Problems.push_back(Each.place() + ": " + Each.Text);
  return Problems;
}

llvm::Expected<ExitCode> report(llvm::ArrayRef<std::string> Flags) {
  llvm::Expected<std::vector<MeasuredSite>> Measured = readRuntimeReports();
  if (!Measured)
    return Measured.takeError();
  Report Baseline;
  if (!BaselineFile.empty())
    if (llvm::Error Failure = readReport(BaselineFile, allPasses()).moveInto(Baseline))
      return Failure;
  llvm::Expected<ProjectOutcome> All = Check ? analyzeAll(Flags) : readReports();
  if (!All)
    return All.takeError();
  if (ReportFormat == Format::Text) {
    printText(*All, llvm::outs());
  } else if (ReportFormat == Format::Json) {
    printJson(*All, llvm::outs());
  } else if (ReportFormat == Format::Sarif) {
    printSarif(*All, allPasses(), llvm::outs());
  } else if (ReportFormat == Format::Summary) {
    llvm::outs() << buildSummaryOf(*All, All->Sources) << '\n';
  } else if (auto Diffs = unifiedDiffs(All->Files); !Diffs) {
    return Diffs.takeError();
  } else if (llvm::Error Failure =
                 printHtml({All->Findings, All->Sources, problemsOf(*All), *Diffs, *Measured},
                           llvm::outs())) {
    return Failure;
  }
  return conclude(*All, Baseline);
}

} // namespace warpfit
