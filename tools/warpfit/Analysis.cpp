// From the options to the analysis of one source, or of many.
#include "Commands.h"

#include "warpfit/Nvcc/Compilation.h"
#include "warpfit/Support/TimeTrace.h"

#include <filesystem>

namespace warpfit {

using namespace options;

bool stores() { return InPlace || ShowDiff || !FixesFile.empty() || StoresOverlay; }

Request requestFor(llvm::ArrayRef<std::string> Flags) {
  Request Wanted{.Source = Sources.empty() ? "" : Sources.front(),
                 .Flags = Flags,
                 .Only = Only,
                 .Skip = Skip,
                 .StepLimit = StepLimit,
                 .WorkLimit = WorkLimit,
                 .TakesAnyGain = AnyGain,
                 .Profile = ProfileFile,
                 .Decisions = DecisionsFile,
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
  for (const cl::opt<std::string> *Each : {&TraceFolder, &ProfileFile, &DecisionsFile})
    if (!Each->empty())
      Options.push_back(
          ("--" + Each->ArgStr + "=" + std::filesystem::absolute(Each->getValue()).string()).str());
  for (const std::string &Each : Passes)
    Options.push_back("--passes=" + Each);
  for (const std::string &Each : Only)
    Options.push_back("--only=" + Each);
  for (const std::string &Each : Skip)
    Options.push_back("--skip=" + Each);
  return Options;
}

static llvm::Expected<Outcome> analyzeOne(llvm::ArrayRef<std::string> Flags) {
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

} // namespace warpfit
