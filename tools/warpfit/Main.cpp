#include "Commands.h"

#include "warpfit/Guide/Decisions.h"
#include "warpfit/Pipeline/Includers.h"
#include "warpfit/Pipeline/Output.h"
#include "warpfit/Report/Explain.h"
#include "warpfit/Stored/Restore.h"
#include "warpfit/Support/Cache.h"
#include "warpfit/Support/Child.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

namespace {

using namespace warpfit;
using namespace options;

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

/// What would otherwise fail once for each source.
llvm::Error checkOptions() {
  for (const std::string &Each : Passes)
    if (!findPass(allPasses(), Each))
      return llvm::createStringError("unknown pass '" + Each + "'; see 'warpfit check --help'");
  if (!DecisionsFile.empty() && stores())
    return llvm::createStringError("--decisions is for builds: use warpfit-nvcc or 'rewrite -o'");
  if (!ProfileFile.empty())
    if (llvm::Error Failure = readProfile(ProfileFile).takeError())
      return Failure;
  return DecisionsFile.empty()
             ? Cache::checkSettings()
             : llvm::joinErrors(Cache::checkSettings(), readDecisions(DecisionsFile).takeError());
}

llvm::Expected<ExitCode> run(llvm::ArrayRef<std::string> Flags) {
  if (llvm::Error Failure = checkOptions())
    return Failure;
  // The parent of an overlay's process cleans up after it.
  if ((Check || Rewrite || Explain || Tune) && OverlayFolder.empty())
    if (llvm::Error Failure = continueInChild())
      return Failure;
  if (Rewrite)
    return rewrite(Flags);
  if (Check || Merge)
    return report(Flags);
  if (Tune || Compare || Restore) {
    if (llvm::Error Failure = Tune ? tune(Flags) : Compare ? compare() : restoreAll())
      return Failure;
    return Success;
  }
  if (Explain)
    return explain(Flags);
  if (!PrintCflags && !PrintLibs)
    return llvm::createStringError("expected 'check', 'rewrite', 'restore', 'explain', 'report', "
                                   "'profile', 'compare' or 'tune'; see 'warpfit --help'");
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
