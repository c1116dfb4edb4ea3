#include "warpfit/Nvcc/Process.h"
#include "warpfit/Pipeline/Output.h"
#include "warpfit/Pipeline/Pipeline.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

namespace {

using namespace warpfit;
namespace cl = llvm::cl;

enum ExitCode : uint8_t { Success = 0, HasFindings = 1, Failed = 2 };
enum class Format : uint8_t { Text, Json };

cl::OptionCategory Category("warpfit options");
cl::SubCommand Check("check", "Report bank conflicts and irregular reads");
cl::SubCommand Rewrite("rewrite", "Fix them");
cl::SubCommandGroup Both = {&Check, &Rewrite};

cl::opt<bool> PrintCflags("cflags", cl::desc("Print the flags that compile rewritten code"),
                          cl::cat(Category));
cl::opt<bool> PrintLibs("libs", cl::desc("Print nvcc's flags that link the runtime"),
                        cl::cat(Category));

cl::list<std::string> Sources(cl::Positional, cl::desc("FILE... [-- NVCC_FLAGS]"), cl::OneOrMore,
                              cl::sub(Both), cl::cat(Category));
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
                            clEnumValN(Format::Json, "json", "every finding, with its figures")),
                 cl::sub(Check), cl::cat(Category));
cl::opt<bool> FailOnFindings("fail-on-findings",
                             cl::desc("Exit with 1 if anything is fixable or declined"),
                             cl::sub(Check), cl::cat(Category));

cl::opt<std::string> Output("o", cl::desc("Write the result here, and changed headers beside it"),
                            cl::value_desc("file"), cl::sub(Rewrite), cl::cat(Category));
cl::opt<bool> InPlace("i", cl::desc("Change the files in place"), cl::sub(Rewrite),
                      cl::cat(Category));
cl::opt<bool> ShowDiff("diff", cl::desc("Print a unified diff"), cl::sub(Rewrite),
                       cl::cat(Category));

void printBuildFlags() {
  std::vector<std::string> Words;
  if (PrintCflags)
    Words.push_back("-I" + installedPath("include"));
  // Rewritten code refers to the runtime weakly, which would pull nothing out of the archive.
  if (PrintLibs)
    Words.insert(Words.end(), {"-Xlinker=--undefined=warpfitLaunch", "-L" + installedPath("lib"),
                               "-lwarpfit-runtime"});
  for (const std::string &Word : Words) {
    llvm::sys::printArg(llvm::outs(), Word, /*Quote=*/false);
    llvm::outs() << (&Word == &Words.back() ? '\n' : ' ');
  }
}

llvm::Expected<Outcome> analyzeAll(llvm::ArrayRef<std::string> Flags) {
  Request Wanted{.Flags = Flags, .Only = Only, .Skip = Skip, .StepLimit = StepLimit};
  if (!Passes.empty())
    Wanted.Passes = Passes;
  if (!Output.empty())
    Wanted.Output = Output;
  Outcome All;
  for (const std::string &Source : Sources) {
    Wanted.Source = Source;
    llvm::Expected<Outcome> Result = analyze(Wanted);
    if (!Result)
      return Result.takeError();
    llvm::append_range(All.Findings, Result->Findings);
    if (Rewrite)
      if (llvm::Error Failure = combine(All.Files, std::move(Result->Files)))
        return Failure;
  }
  return All;
}

llvm::Expected<ExitCode> check(llvm::ArrayRef<std::string> Flags) {
  llvm::Expected<Outcome> All = analyzeAll(Flags);
  if (!All)
    return All.takeError();
  (ReportFormat == Format::Json ? printJson : printText)(All->Findings, llvm::outs());
  auto IsClean = [](const Finding &Each) { return Each.Outcome == Status::Clean; };
  return FailOnFindings && !llvm::all_of(All->Findings, IsClean) ? HasFindings : Success;
}

llvm::Expected<ExitCode> rewrite(llvm::ArrayRef<std::string> Flags) {
  if (int(!Output.empty()) + int(InPlace) + int(ShowDiff) != 1)
    return llvm::createStringError("rewrite needs exactly one of -o, -i and --diff");
  if (!Output.empty() && Sources.size() != 1)
    return llvm::createStringError("-o takes one source file");
  llvm::Expected<Outcome> All = analyzeAll(Flags);
  if (!All)
    return All.takeError();
  if (llvm::Error Failure = ShowDiff ? printDiff(All->Files, llvm::outs()) : writeAll(All->Files))
    return Failure;
  printText(All->Findings, llvm::errs());
  return Success;
}

llvm::Expected<ExitCode> run(llvm::ArrayRef<std::string> Flags) {
  if (Check || Rewrite)
    return Check ? check(Flags) : rewrite(Flags);
  if (!PrintCflags && !PrintLibs)
    return llvm::createStringError("expected 'check' or 'rewrite'; see 'warpfit --help'");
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
