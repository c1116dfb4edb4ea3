// Makes one program for each combination of the experiments.
#include "Experiment.h"

#include "warpfit/Banks/BankDetail.h"
#include "warpfit/Banks/Banks.h"
#include "warpfit/Measure/Tune.h"
#include "warpfit/Nvcc/Listing.h"
#include "warpfit/Nvcc/Overlay.h"
#include "warpfit/Pipeline/Output.h"
#include "warpfit/Support/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"

namespace warpfit {
namespace {

namespace fs = llvm::sys::fs;

std::optional<Combination> combinationIn(const Experiment &Tried, size_t Build) {
  return Build < Tried.Combinations.size() ? Tried.Combinations[Build] : Tried.Combinations.front();
}

/// A dictated layout can still be illegal for an instantiation, or stop a launch.
bool isApplied(const Experiment &Tried, const Combination &Chosen,
               llvm::ArrayRef<Finding> Findings) {
  return llvm::none_of(Findings, [&](const Finding &Found) {
    return Tried.Kernels.contains(plainName(Found.Kernel)) &&
           llvm::any_of(llvm::zip(Tried.Declarations, Chosen), [&](const auto &Pair) {
             const auto &[Declared, Annotation] = Pair;
             return llvm::is_contained(llvm::split(Declared.Name, ", "), Found.Name) &&
                    llvm::StringRef(Annotation).starts_with("layout") &&
                    (Found.Outcome != Status::Fixable ||
                     BankDetail::of(Found).Layouts.front().Arrangement.annotation() != Annotation);
           });
  });
}

llvm::Error link(const Request &Source, const FileContents &Files, const std::string &Program) {
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  Overlay Copies(Scratch->path(), Source.Source);
  std::vector<std::string> Command = {findNvcc(), Source.Source}, Variables;
  if (llvm::Error Failure =
          llvm::joinErrors(Copies.write(Files), redirectionTo(Scratch->path()).moveInto(Variables)))
    return Failure;
  llvm::append_range(Command, Source.Flags);
  llvm::append_range(Command, runtimeIncludeFlags());
  Command.insert(Command.end(), {"-o", Program});
  llvm::Expected<ProcessResult> Run = runProcess(Command, Variables);
  if (!Run)
    return Run.takeError();
  if (Run->ExitCode != 0)
    return llvm::createStringError("nvcc cannot build a program: " + firstErrorIn(Run->Output));
  if (!Copies.wasRead() || !fs::can_execute(Program))
    return llvm::createStringError("these flags do not make a program of the rewritten source");
  return llvm::Error::success();
}

llvm::Error build(Request Analysis, std::vector<Experiment> &Experiments, size_t Build,
                  const std::string &Folder) {
  Analysis.Unsaved = annotated(Analysis.Unsaved, Experiments, [&](const Experiment &Tried) {
    return combinationIn(Tried, Build);
  });
  llvm::Expected<Outcome> Result = analyze(Analysis);
  if (!Result)
    return Result.takeError();
  for (Experiment &Tried : Experiments)
    if (std::optional<Combination> Chosen = combinationIn(Tried, Build);
        Chosen && Build < Tried.Combinations.size() && !isApplied(Tried, *Chosen, Result->Findings))
      Tried.Combinations[Build].reset();
  return link(Analysis, Result->Files, llvm::formatv("{0}/build-{1}.program", Folder, Build));
}

llvm::Error addTimer(const std::string &Command, const std::string &Folder) {
  std::error_code Failure;
  if (fs::directory_iterator(Folder, Failure) != fs::directory_iterator())
    return llvm::createStringError("'" + Folder + "' is not empty");
  std::string Timer = installedPath("lib/warpfit/libwarpfit-timer.so");
  if (!fs::exists(Timer))
    return llvm::createStringError("this warpfit cannot tune, because it was built without CUPTI");
  if (Failure = fs::create_directories(Folder); Failure)
    return llvm::createFileError(Folder, Failure);
  std::string Library, Script;
  if (llvm::Error Unread =
          llvm::joinErrors(readFile(Timer).moveInto(Library),
                           readFile(installedPath("share/warpfit/time-builds")).moveInto(Script)))
    return Unread;
  if (llvm::Error Unwritten = writeAll({{Folder + "/timer.so", Library},
                                        {Folder + "/run", Script},
                                        {Folder + "/command", Command + "\n"}}))
    return Unwritten;
  return llvm::errorCodeToError(
      fs::setPermissions(Folder + "/run", fs::all_read | fs::all_exe | fs::owner_write));
}

/// Files that are read as an editor's have real line numbers, even after an earlier rewrite.
llvm::Expected<std::vector<Experiment>> findExperiments(Request &Analysis, unsigned MaxBuilds) {
  std::set<std::string> Files = {realPath(Analysis.Source)};
  while (true) {
    for (const std::string &Path : Files)
      if (llvm::Error Failure = readFile(Path).moveInto(Analysis.Unsaved[Path]))
        return Failure;
    llvm::Expected<Outcome> Result = analyze(Analysis);
    if (!Result)
      return Result.takeError();
    useRealPaths(*Result);
    std::vector<Experiment> Experiments = experimentsFor(Result->Findings, MaxBuilds);
    for (const Experiment &Tried : Experiments)
      for (const Declaration &Each : Tried.Declarations)
        Files.insert(Each.Where.File);
    if (Files.size() == Analysis.Unsaved.size())
      return Experiments;
  }
}

} // namespace

llvm::Expected<bool> makeBundle(const TuneRequest &Wanted, const std::string &Folder,
                                llvm::raw_ostream &Out) {
  Request Analysis = Wanted.Analysis;
  Analysis.Passes = {&BanksPass};
  Manifest Planned;
  if (llvm::Error Failure =
          findExperiments(Analysis, Wanted.MaxBuilds).moveInto(Planned.Experiments))
    return Failure;
  if (Planned.Experiments.empty()) {
    Out << "nothing to tune: no array without an annotation has a layout to try\n";
    return false;
  }
  if (llvm::Error Failure = addTimer(Wanted.Command, Folder))
    return Failure;

  size_t Builds = 0;
  for (const Experiment &Tried : Planned.Experiments)
    Builds = std::max(Builds, Tried.Combinations.size());
  for (size_t Build = 0; Build < Builds; ++Build) {
    llvm::errs() << llvm::formatv("build {0} of {1}\n", Build + 1, Builds);
    if (llvm::Error Failure = build(Analysis, Planned.Experiments, Build, Folder))
      return Failure;
  }
  for (const auto &[Path, Text] : Analysis.Unsaved)
    Planned.Hashes[Path] = hashOf(Text);
  if (llvm::Error Failure = writeManifest(Planned, Folder))
    return Failure;
  return true;
}

llvm::Error tuneHere(const TuneRequest &Wanted, llvm::raw_ostream &Out) {
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  llvm::Expected<bool> IsMade =
      Scratch ? makeBundle(Wanted, Scratch->path(), Out) : Scratch.takeError();
  if (!IsMade || !*IsMade)
    return IsMade.takeError();
  std::string Script = Scratch->file("run");
  if (llvm::sys::ExecuteAndWait(Script, {Script}) != 0)
    return llvm::createStringError("the timing was interrupted");
  return applyTimes(Scratch->path(), Out);
}

} // namespace warpfit
