#include "Runs.h"

#include "Outputs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

constexpr size_t ShownBytes = 2000;

std::string textOf(const std::string &File) {
  return llvm::expectedToOptional(readFile(File)).value_or("");
}

/// The noise is at least the gap to the second best run.
TimeProfile bestOf(std::vector<TimeProfile> All) {
  TimeProfile Best = All.front();
  std::vector<std::vector<KernelTime>> Times;
  Times.reserve(All.size());
  for (const TimeProfile &Each : All)
    Times.push_back(Each.timesOf(Best.Names));
  for (auto [Number, Own] : llvm::enumerate(Best.Times)) {
    std::multimap<double, KernelTime> ByMean;
    for (const std::vector<KernelTime> &Run : Times)
      if (Run[Number].Launches != 0)
        ByMean.emplace(Run[Number].Total / double(Run[Number].Launches), Run[Number]);
    if (ByMean.size() < 2)
      continue;
    Own = ByMean.begin()->second;
    Own.Noise =
        std::max(Own.Noise, (std::next(ByMean.begin())->first * double(Own.Launches)) - Own.Total);
  }
  return Best;
}

} // namespace

llvm::Expected<std::vector<llvm::Regex>> compilePatterns(llvm::ArrayRef<std::string> Patterns) {
  std::vector<llvm::Regex> All;
  for (const std::string &Each : Patterns)
    if (std::string Cause; !All.emplace_back(Each).isValid(Cause))
      return llvm::createStringError(llvm::formatv("bad pattern '{0}': {1}", Each, Cause));
  return All;
}

llvm::Expected<Runs> Runs::of(const Bundle &Timed, const OutputRules &Compared) {
  std::vector<std::string> Folders = Timed.runsOf(0);
  if (Folders.empty())
    return llvm::createStringError("nothing is timed yet: start '" + Timed.path() +
                                   "/run' on a GPU");
  Runs Result(Timed);
  if (llvm::Error Failure = compilePatterns(Compared.Ignored).moveInto(Result.Ignored))
    return Failure;
  if (llvm::Error Failure = Result.timesOf(0).moveInto(Result.Plain))
    return llvm::createStringError(
        "with the plain build, " + llvm::toString(std::move(Failure)) + ":\n" +
        llvm::StringRef(textOf(Folders.front() + "/output") + textOf(Folders.front() + "/errors"))
            .take_back(ShownBytes)
            .trim());
  Result.Outputs = {{"output", "the standard output"}, {"errors", "the standard error"}};
  for (auto [Number, Each] : llvm::enumerate(Compared.Files))
    Result.Outputs.push_back({"file-" + std::to_string(Number), "'" + Each + "'"});
  for (Output &Each : Result.Outputs)
    for (const std::string &Run : Folders)
      if (llvm::errorToBool(readFile(Run + "/" + Each.File).moveInto(Each.Plain.emplace_back())))
        return llvm::createStringError("the command does not write " + Each.Name);
  return Result;
}

llvm::Expected<TimeProfile> Runs::timesOf(size_t Build) const {
  std::vector<TimeProfile> All;
  for (const std::string &Run : Timed.runsOf(Build)) {
    if (textOf(Run + "/status") != "0\n")
      return llvm::createStringError("the command failed");
    for (const Output &Each : Outputs)
      if (std::string Text = textOf(Run + "/" + Each.File); !llvm::is_contained(Each.Plain, Text))
        if (std::optional<std::string> How = checkOutput(Each.Plain, Text, Ignored).Difference)
          return llvm::createStringError(Each.Name + " differs: " + *How);
    if (llvm::Error Failure = readProfile(Run + "/profile.json").moveInto(All.emplace_back()))
      return Failure;
  }
  if (All.empty())
    return llvm::createStringError("it was not timed");
  return bestOf(std::move(All));
}

void Runs::printLeftOut(llvm::raw_ostream &Out) const {
  for (const Output &Each : Outputs)
    if (OutputCheck Own = checkOutput(Each.Plain, Each.Plain.front(), Ignored); Own.LeftOut != 0)
      Out << llvm::formatv(
          "Of {0}, {1} values are compared. {2} are times, or differ between plain runs.\n",
          Each.Name, Own.Compared, Own.LeftOut);
}

} // namespace warpfit
