#include "Options.h"

#include "warpfit/Measure/Tune.h"
#include "warpfit/Pipeline/Includers.h"
#include "warpfit/Pipeline/Output.h"
#include "warpfit/Report/Explain.h"
#include "warpfit/Report/Html.h"
#include "warpfit/Stored/Restore.h"
#include "warpfit/Support/Cache.h"
#include "warpfit/Support/Child.h"
#include "warpfit/Support/TimeTrace.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

#include <filesystem>

namespace {

using namespace warpfit;
using namespace options;

enum ExitCode : uint8_t { Success = 0, HasFindings = 1, Failed = 2 };

void printBuildFlags() {
  std::vector<std::string> Words;
  if (PrintCflags)
    Words.push_back("-I" + installedPath("include"));
  if (PrintLibs)
    llvm::append_range(Words, runtimeLinkFlags());
  for (const std::string &Word : Words) {
    llvm::sys::printArg(llvm::outs(), Word, /*Quote=*/false);
    llvm::outs() << (&Word == &Words.back() ? '\n' : ' ');
  }
}

bool stores() { return InPlace || ShowDiff || !FixesFile.empty() || StoresOverlay; }

Request requestFor(llvm::ArrayRef<std::string> Flags) {
  Request Wanted{.Source = Sources.front(),
                 .Flags = Flags,
                 .Only = Only,
                 .Skip = Skip,
                 .StepLimit = StepLimit,
                 .WorkLimit = WorkLimit,
                 .TakesAnyGain = AnyGain,
                 .Stores = stores(),
                 .KnowsIncluders = KnowsIncluders,
                 .KeepsRows = KeepsRows,
                 .Frozen = Frozen,
                 .Vets = !Forecasts};
  std::erase_if(Wanted.Passes, [](const Pass *Each) {
    return (!Passes.empty() && !llvm::is_contained(Passes, Each->Name)) ||
           (WithoutRuntime && Each->NeedsRuntime);
  });
  if (!Output.empty())
    Wanted.Output = Output;
  return Wanted;
}

std::vector<std::string> selectingOptions() {
  std::vector<std::string> Options = {"--step-limit=" + std::to_string(StepLimit),
                                      "--work-limit=" + std::to_string(WorkLimit)};
  for (auto [IsOn, Option] : {std::pair<bool, const char *>{AnyGain, "--any-gain"},
                              {KeepsRows, "--keep-rows"},
                              {stores(), "--store"},
                              {!BuildFolder.empty(), "--knows-includers"}})
    if (IsOn)
      Options.emplace_back(Option);
  if (!TraceFolder.empty())
    Options.push_back("--time-trace=" + std::filesystem::absolute(TraceFolder.getValue()).string());
  for (const std::string &Each : Passes)
    Options.push_back("--passes=" + Each);
  for (const std::string &Each : Only)
    Options.push_back("--only=" + Each);
  for (const std::string &Each : Skip)
    Options.push_back("--skip=" + Each);
  return Options;
}

llvm::Expected<Outcome> analyzeOne(llvm::ArrayRef<std::string> Flags) {
  if (TraceFolder.empty())
    return analyze(requestFor(Flags));
  startTimeTrace();
  Outcome Result;
  llvm::Error Failure = analyze(requestFor(Flags)).moveInto(Result);
  if (llvm::Error Either =
          llvm::joinErrors(std::move(Failure), writeTimeTrace(TraceFolder, Sources.front())))
    return Either;
  return Result;
}

llvm::Expected<ProjectOutcome> analyzeAll(llvm::ArrayRef<std::string> Flags) {
  if (BuildFolder.empty() && Sources.empty())
    return llvm::createStringError("expected a source file, or -p and a build folder");
  if (BuildFolder.empty() && Sources.size() == 1) {
    llvm::Expected<Outcome> One = analyzeOne(Flags);
    if (!One)
      return One.takeError();
    return ProjectOutcome{std::move(*One), 1};
  }
  std::vector<CompileCommand> Commands;
  if (BuildFolder.empty())
    for (const std::string &Each : Sources)
      Commands.push_back({".", Each, {findNvcc()}});
  else if (llvm::Error Failure = readDatabase(BuildFolder, Sources).moveInto(Commands))
    return Failure;
  for (CompileCommand &Each : Commands)
    if (Each.IsAnalyzed)
      llvm::append_range(Each.Words, Flags);
  ProjectOutcome All = analyzeProject(Commands, selectingOptions());
  // One bad source does not hold up a whole build, but it does stop files that were asked for.
  if (!Sources.empty() && !All.Errors.empty())
    return llvm::createStringError(llvm::join(All.Errors, "\n"));
  merge(All);
  return All;
}

/// Prints what follows the findings.
ExitCode conclude(const ProjectOutcome &All) {
  llvm::outs().flush();
  for (const std::string &Each : All.Errors)
    llvm::WithColor::error(llvm::errs(), "warpfit") << Each << '\n';
  if (Merge || !BuildFolder.empty() || All.Sources > 1)
    printSummary(All.Findings, All.Sources, llvm::errs());
  auto IsClean = [](const Finding &Each) { return Each.Outcome == Status::Clean; };
  if (!All.Errors.empty())
    return Failed;
  bool IsHealthy = llvm::all_of(All.Findings, IsClean) &&
                   llvm::none_of(All.Notices, std::mem_fn(&Notice::isFallback));
  return FailOnFindings && !IsHealthy ? HasFindings : Success;
}

llvm::Expected<ProjectOutcome> readReports() {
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
  merge(All);
  return All;
}

llvm::Expected<std::vector<MeasuredSite>> readRuntimeReports() {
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

std::vector<std::string> problemsOf(const ProjectOutcome &All) {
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
  llvm::Expected<ProjectOutcome> All = Check ? analyzeAll(Flags) : readReports();
  if (!All)
    return All.takeError();
  if (ReportFormat == Format::Text) {
    printText(*All, llvm::outs());
  } else if (ReportFormat == Format::Json) {
    printJson(*All, llvm::outs());
  } else if (ReportFormat == Format::Sarif) {
    printSarif(*All, allPasses(), llvm::outs());
  } else if (auto Diffs = unifiedDiffs(All->Files); !Diffs) {
    return Diffs.takeError();
  } else if (llvm::Error Failure =
                 printHtml({All->Findings, All->Sources, problemsOf(*All), *Diffs, *Measured},
                           llvm::outs())) {
    return Failure;
  }
  return conclude(*All);
}

/// With a database, a header is explained through a source that includes it.
llvm::Error takeIncluder(std::string &File) {
  llvm::Expected<std::vector<CompileCommand>> Commands = readDatabase(BuildFolder, {});
  if (!Commands)
    return Commands.takeError();
  sortByCloseness(*Commands, realPath(File));
  if (const CompileCommand *Includer = commandThatReaches(realPath(File), *Commands))
    File = Includer->sourcePath();
  return llvm::Error::success();
}

llvm::Expected<ExitCode> explain(llvm::ArrayRef<std::string> Flags) {
  if (Sources.size() != 1)
    return llvm::createStringError("explain takes one FILE or FILE:LINE");
  Location At{Sources.front()};
  // A place that is copied from a diagnostic has a column too.
  for (unsigned Number = 0;
       !llvm::sys::fs::exists(At.File) &&
       llvm::to_integer(llvm::StringRef(At.File).rsplit(':').second, Number, 10);)
    At = {llvm::StringRef(At.File).rsplit(':').first.str(), Number};
  Sources.front() = At.File;
  if (!BuildFolder.empty())
    if (llvm::Error Failure = takeIncluder(Sources.front()))
      return Failure;
  // A source stands for its headers too.
  if (!At.isKnown() && realPath(Sources.front()) == realPath(At.File))
    At = {};
  llvm::Expected<ProjectOutcome> All = analyzeAll(Flags);
  if (llvm::Error Failure =
          All ? printExplanations(All->Findings, At, llvm::outs()) : All.takeError())
    return Failure;
  return Success;
}

llvm::Error tune(llvm::ArrayRef<std::string> Flags) {
  if (!TimedFolder.empty() && Sources.empty() && BundleFolder.empty())
    return applyTimes(TimedFolder, llvm::outs());
  if (!TimedFolder.empty() || Sources.size() != 1 || !BuildFolder.empty() || MaxBuilds < 2)
    return llvm::createStringError("tune takes one source, the flags that make it a program after "
                                   "--, and at least 2 builds; or else only --apply");
  TuneRequest Wanted{requestFor(Flags), TimedCommand, MaxBuilds};
  return BundleFolder.empty() ? tuneHere(Wanted, llvm::outs())
                              : makeBundle(Wanted, BundleFolder, llvm::outs()).takeError();
}

llvm::Error deliver(const ProjectOutcome &All) {
  if (!OverlayFolder.empty())
    return writeOverlay(All, OverlayFolder, Sources.front());
  if (llvm::Error Failure = All.Read.checkUnchanged())
    return Failure;
  if (FixesFile.empty())
    return ShowDiff ? printDiff(All.Files, llvm::outs()) : writeAll(All.Files);
  llvm::Expected<std::string> Yaml = fixesAsYaml(All.Files);
  return Yaml ? writeAll({{FixesFile, *Yaml}}) : Yaml.takeError();
}

llvm::Expected<ExitCode> rewrite(llvm::ArrayRef<std::string> Flags) {
  std::array<bool, 5> Ways = {!Output.empty(), InPlace, ShowDiff, !FixesFile.empty(),
                              !OverlayFolder.empty()};
  if (llvm::count(Ways, true) != 1)
    return llvm::createStringError(
        "rewrite needs exactly one of -o, -i, --diff and --export-fixes");
  if ((!Output.empty() || !OverlayFolder.empty()) && (Sources.size() != 1 || !BuildFolder.empty()))
    return llvm::createStringError("-o takes one source file, and its flags after --");
  llvm::Expected<ProjectOutcome> All = analyzeAll(Flags);
  if (llvm::Error Failure = All ? deliver(*All) : All.takeError())
    return Failure;
  llvm::outs().flush();
  printText(*All, llvm::errs());
  return conclude(*All);
}

llvm::Error restoreAll() {
  if (Sources.empty())
    return llvm::createStringError("expected the files to restore");
  FileContents Files;
  Fingerprints Read;
  for (const std::string &Each : Sources) {
    llvm::Expected<std::string> Bytes = readSource(Each);
    if (!Bytes)
      return llvm::createFileError(Each, Bytes.takeError());
    Read.add(realPath(Each), *Bytes);
    Files[realPath(Each)] = std::move(*Bytes);
  }
  llvm::Expected<FileContents> Restored = restore(Files);
  if (llvm::Error Failure = Restored ? Read.checkUnchanged() : Restored.takeError())
    return Failure;
  return writeAll(*Restored);
}

llvm::Expected<ExitCode> run(llvm::ArrayRef<std::string> Flags) {
  for (const std::string &Each : Passes)
    if (!findPass(allPasses(), Each))
      return llvm::createStringError("unknown pass '" + Each + "'; see 'warpfit check --help'");
  if (llvm::Error Failure = Cache::checkSettings())
    return Failure;
  // The parent of an overlay's process cleans up after it.
  if ((Check || Rewrite || Explain || Tune) && OverlayFolder.empty())
    if (llvm::Error Failure = continueInChild())
      return Failure;
  if (Rewrite)
    return rewrite(Flags);
  if (Check || Merge)
    return report(Flags);
  if (Tune || Restore) {
    if (llvm::Error Failure = Tune ? tune(Flags) : restoreAll())
      return Failure;
    return Success;
  }
  if (Explain)
    return explain(Flags);
  if (!PrintCflags && !PrintLibs)
    return llvm::createStringError("expected 'check', 'rewrite', 'restore', 'explain', 'tune' or "
                                   "'report'; see 'warpfit --help'");
  printBuildFlags();
  return Success;
}

} // namespace

int main(int Count, char **Words) {
  llvm::InitLLVM Init(Count, Words);
  char **End = Words + Count, **Separator = std::find(Words, End, llvm::StringRef("--"));
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter([](llvm::raw_ostream &Out) { Out << "warpfit " WARPFIT_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(int(Separator - Words), Words,
                                   "Makes CUDA kernels faster by changing where their data lies\n",
                                   &llvm::errs()))
    return Failed;

  llvm::Expected<ExitCode> Result =
      run(std::vector<std::string>(std::min(Separator + 1, End), End));
  if (Result)
    return *Result;
  llvm::WithColor::error(llvm::errs(), "warpfit") << llvm::toString(Result.takeError()) << '\n';
  return Failed;
}
