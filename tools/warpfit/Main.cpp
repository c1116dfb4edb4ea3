#include "warpfit/Nvcc/Process.h"
#include "warpfit/Pipeline/Output.h"
#include "warpfit/Pipeline/Project.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

namespace {

using namespace warpfit;
namespace cl = llvm::cl;

enum ExitCode : uint8_t { Success = 0, HasFindings = 1, Failed = 2 };
enum class Format : uint8_t { Text, Json, Sarif };

cl::OptionCategory Category("warpfit options");
cl::SubCommand Check("check", "Report bank conflicts and irregular reads");
cl::SubCommand Rewrite("rewrite", "Fix them");
cl::SubCommand Report("report", "Merge JSON reports, or folders of them, into one");
cl::SubCommandGroup Both = {&Check, &Rewrite};
cl::SubCommandGroup Reporting = {&Check, &Report};

cl::opt<bool> PrintCflags("cflags", cl::desc("Print the flags that compile rewritten code"),
                          cl::cat(Category));
cl::opt<bool> PrintLibs("libs", cl::desc("Print nvcc's flags that link the runtime"),
                        cl::cat(Category));

cl::list<std::string> Sources(cl::Positional, cl::desc("FILE... [-- NVCC_FLAGS]"), cl::sub(Both),
                              cl::sub(Report), cl::cat(Category));
cl::opt<std::string>
    BuildFolder("p", cl::desc("Take the sources and their flags from compile_commands.json here"),
                cl::value_desc("folder"), cl::sub(Both), cl::cat(Category));
cl::list<Pass> Passes("passes", cl::desc("The passes to run (default: both)"), cl::CommaSeparated,
                      cl::values(clEnumValN(Pass::Banks, "banks", "shared-memory layouts"),
                                 clEnumValN(Pass::Gathers, "gathers", "irregular reads")),
                      cl::sub(Both), cl::cat(Category));
cl::list<std::string> Only("only", cl::desc("Only the kernels whose name or file matches"),
                           cl::value_desc("glob"), cl::sub(Both), cl::cat(Category));
cl::list<std::string> Skip("skip", cl::desc("Not the kernels whose name or file matches"),
                           cl::value_desc("glob"), cl::sub(Both), cl::cat(Category));
cl::opt<uint64_t> StepLimit("step-limit",
                            cl::desc("Warp instructions that one trace of a kernel may take"),
                            cl::init(DefaultStepLimit), cl::sub(Both), cl::cat(Category));

cl::opt<Format>
    ReportFormat("format", cl::desc("The form of the report"),
                 cl::values(clEnumValN(Format::Text, "text", "like a compiler's (default)"),
                            clEnumValN(Format::Json, "json", "every finding, with its figures"),
                            clEnumValN(Format::Sarif, "sarif", "for code-scanning services")),
                 cl::sub(Reporting), cl::cat(Category));
cl::opt<bool> FailOnFindings("fail-on-findings",
                             cl::desc("Exit with 1 if anything is fixable or declined"),
                             cl::sub(Reporting), cl::cat(Category));

cl::opt<std::string> Output("o", cl::desc("Write the result here, and changed headers beside it"),
                            cl::value_desc("file"), cl::sub(Rewrite), cl::cat(Category));
cl::opt<bool> InPlace("i", cl::desc("Change the files in place"), cl::sub(Rewrite),
                      cl::cat(Category));
cl::opt<bool> ShowDiff("diff", cl::desc("Print a unified diff"), cl::sub(Rewrite),
                       cl::cat(Category));
cl::opt<std::string> FixesFile("export-fixes",
                               cl::desc("Write the changes for clang-apply-replacements"),
                               cl::value_desc("yaml"), cl::sub(Rewrite), cl::cat(Category));

// These serve warpfit's own child processes.
cl::opt<std::string> StageFolder("stage", cl::Hidden, cl::sub(Rewrite));
cl::list<std::string> Frozen("freeze", cl::Hidden, cl::sub(Rewrite));
cl::opt<bool> WithoutRuntime("without-runtime", cl::Hidden, cl::sub(Rewrite));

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

llvm::Expected<Outcome> analyzeOne(llvm::ArrayRef<std::string> Flags) {
  Request Wanted{.Source = Sources.front(),
                 .Flags = Flags,
                 .Only = Only,
                 .Skip = Skip,
                 .StepLimit = StepLimit,
                 .Frozen = Frozen};
  if (!Passes.empty())
    Wanted.Passes = Passes;
  if (WithoutRuntime)
    llvm::erase(Wanted.Passes, Pass::Gathers);
  if (!Output.empty())
    Wanted.Output = Output;
  return analyze(Wanted);
}

std::vector<std::string> selectingOptions() {
  std::vector<std::string> Options = {"--step-limit=" + std::to_string(StepLimit)};
  for (Pass Each : Passes)
    Options.push_back("--passes=" + nameOf(Each).str());
  for (const std::string &Each : Only)
    Options.push_back("--only=" + Each);
  for (const std::string &Each : Skip)
    Options.push_back("--skip=" + Each);
  return Options;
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
  mergeFindings(All.Findings);
  return All;
}

/// Prints what follows the findings.
ExitCode conclude(const ProjectOutcome &All) {
  llvm::outs().flush();
  for (const std::string &Each : All.Errors)
    llvm::WithColor::error(llvm::errs(), "warpfit") << Each << '\n';
  if (Report || !BuildFolder.empty() || All.Sources > 1)
    printSummary(All.Findings, All.Sources, llvm::errs());
  auto IsClean = [](const Finding &Each) { return Each.Outcome == Status::Clean; };
  if (!All.Errors.empty())
    return Failed;
  return FailOnFindings && !llvm::all_of(All.Findings, IsClean) ? HasFindings : Success;
}

llvm::Expected<ProjectOutcome> readReports() {
  ProjectOutcome All;
  for (const std::string &Given : Sources)
    for (const std::string &Each :
         llvm::sys::fs::is_directory(Given) ? filesIn(Given, ".json") : std::vector{Given}) {
      llvm::Expected<std::vector<Finding>> Findings = readFindings(Each);
      if (!Findings)
        return Findings.takeError();
      llvm::append_range(All.Findings, *Findings);
      ++All.Sources;
    }
  if (All.Sources == 0)
    return llvm::createStringError("expected JSON reports, or a folder that holds some");
  mergeFindings(All.Findings);
  return All;
}

llvm::Expected<ExitCode> report(llvm::Expected<ProjectOutcome> All) {
  if (!All)
    return All.takeError();
  constexpr std::array Printers = {printText, printJson, printSarif};
  Printers[size_t(ReportFormat.getValue())](All->Findings, llvm::outs());
  return conclude(*All);
}

llvm::Error deliver(const ProjectOutcome &All) {
  if (!StageFolder.empty())
    return stageOutcome(All, StageFolder, Sources.front());
  if (FixesFile.empty())
    return ShowDiff ? printDiff(All.Files, llvm::outs()) : writeAll(All.Files);
  llvm::Expected<std::string> Yaml = fixesAsYaml(All.Files);
  return Yaml ? writeAll({{FixesFile, *Yaml}}) : Yaml.takeError();
}

llvm::Expected<ExitCode> rewrite(llvm::ArrayRef<std::string> Flags) {
  std::array<bool, 5> Ways = {!Output.empty(), InPlace, ShowDiff, !FixesFile.empty(),
                              !StageFolder.empty()};
  if (llvm::count(Ways, true) != 1)
    return llvm::createStringError(
        "rewrite needs exactly one of -o, -i, --diff and --export-fixes");
  if ((!Output.empty() || !StageFolder.empty()) && (Sources.size() != 1 || !BuildFolder.empty()))
    return llvm::createStringError("-o takes one source file, and its flags after --");
  llvm::Expected<ProjectOutcome> All = analyzeAll(Flags);
  if (llvm::Error Failure = All ? deliver(*All) : All.takeError())
    return Failure;
  printText(All->Findings, llvm::errs());
  return conclude(*All);
}

llvm::Expected<ExitCode> run(llvm::ArrayRef<std::string> Flags) {
  if (Rewrite)
    return rewrite(Flags);
  if (Check || Report)
    return report(Check ? analyzeAll(Flags) : readReports());
  if (!PrintCflags && !PrintLibs)
    return llvm::createStringError("expected 'check', 'rewrite' or 'report'; see 'warpfit --help'");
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
