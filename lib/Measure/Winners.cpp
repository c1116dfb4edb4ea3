#include "Winners.h"

#include "Annotations.h"

#include "warpfit/Measure/Comparison.h"
#include "warpfit/Pipeline/Output.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

/// Combinations come likeliest first, after the original. A later one must win by more than the noise.
constexpr double Margin = 0.99;
/// No instantiation has to pay for the gain of another.
constexpr double LeastSpeedup = 0.995;

std::vector<KernelName> namesOf(const Experiment &Tried) {
  std::vector<KernelName> Names;
  for (const std::string &Each : Tried.symbols())
    Names.emplace_back(Each);
  return Names;
}

std::string titleOf(const Experiment &Tried) {
  return llvm::join(llvm::map_range(namesOf(Tried), std::mem_fn(&KernelName::Shown)), ", ");
}

struct Trial {
  Trial(const Experiment &Tried, size_t Build, const TimeProfile &Plain, const TimeProfile &Own) {
    std::vector<KernelName> Names = namesOf(Tried);
    for (auto [Symbol, Before, After] :
         llvm::zip(Tried.symbols(), Plain.timesOf(Names), Own.timesOf(Names))) {
      if (Before.Launches == 0)
        continue;
      ComparedKernel Row{"", Before, After};
      bool Changes =
          llvm::any_of(llvm::zip(Tried.Knobs, Tried.combinationIn(Build)), [&](const auto &Each) {
            return std::get<0>(Each).Symbol == Symbol && std::get<1>(Each) != choice::Off;
          });
      HasLoser |= Changes && Row.speedup() < LeastSpeedup;
      Sum.Before.add({0, Before.Total, Before.Noise});
      Sum.After.add({0, Row.scaledAfter(), After.Noise});
    }
  }

  ComparedKernel Sum;
  bool HasLoser = false;
};

/// `Times` are by build. One that cannot win has its cause in their place.
std::optional<size_t> judge(const Experiment &Tried,
                            llvm::ArrayRef<std::variant<TimeProfile, std::string>> Times,
                            llvm::raw_ostream &Out) {
  const auto &Plain = std::get<TimeProfile>(Times.front());
  double Best = Trial(Tried, 0, Plain, Plain).Sum.Before.Total;
  if (Best == 0)
    return std::nullopt;
  Out << titleOf(Tried) << '\n';
  size_t Winner = 0;
  for (auto [Build, Chosen] : llvm::enumerate(Tried.Combinations)) {
    const auto *Own = std::get_if<TimeProfile>(&Times[Build]);
    if (Own && llvm::is_contained(llvm::ArrayRef(Tried.Combinations).take_front(Build), Chosen))
      continue;
    if (!Own) {
      Out << llvm::formatv("  {0,22}  {1}\n", "build " + std::to_string(Build) + " is refused",
                           Tried.describe(Chosen));
      continue;
    }
    auto [Sum, HasLoser] = Trial(Tried, Build, Plain, *Own);
    Out << llvm::formatv("  {0,12:F1} us {1,5:F2}x  {2}{3}\n", Sum.After.Total, Sum.speedup(),
                         Tried.describe(Chosen),
                         HasLoser && Sum.speedup() > 1 ? ", but one kernel loses" : "");
    if (!HasLoser && Sum.change() == TimeChange::Faster && Sum.After.Total < Margin * Best) {
      Best = Sum.After.Total;
      Winner = Build;
    }
  }
  Out << "  keeps " << Tried.describe(Tried.Combinations[Winner]) << '\n';
  return Winner;
}

llvm::Error writeDecisions(const Bundle &Timed, const Manifest &Contents, const TimeProfile &Plain,
                           const Winners &Won) {
  llvm::Expected<std::optional<TimeProfile>> Given = Timed.profile();
  if (!Given)
    return Given.takeError();
  const std::optional<TimeProfile> &Shapes = *Given;
  TunedKernels All =
      decisionsFor(Contents.Planned, Won.buildsOrPlain(), Shapes ? &*Shapes : nullptr, &Plain);
  auto Names =
      llvm::map_to_vector<0>(All, [](const TunedKernel &Each) { return KernelName(Each.Name); });
  for (auto [Own, Before, After] : llvm::zip(All, Plain.timesOf(Names), Won.After.timesOf(Names))) {
    ComparedKernel Row{"", Before, After};
    Own.Speedup = Row.change() == TimeChange::Faster ? Row.speedup() : 0;
  }
  if (Contents.IsPartial && llvm::sys::fs::exists(Contents.Decisions)) {
    llvm::Expected<TunedKernels> Earlier = readDecisions(Contents.Decisions);
    if (!Earlier)
      return Earlier.takeError();
    keepUntried(*Earlier, All);
  }
  return writeAll({{Contents.Decisions, textOf(All)}});
}

} // namespace

Winners::Winners(const Agenda &Planned, const Runs &Measured, llvm::raw_ostream &Out)
    : After(Measured.Plain) {
  Measured.printLeftOut(Out);
  std::vector<std::variant<TimeProfile, std::string>> Times = {Measured.Plain};
  for (size_t Build = 1; Build < Planned.builds(); ++Build)
    if (llvm::Expected<TimeProfile> Own = Measured.timesOf(Build))
      Times.emplace_back(std::move(*Own));
    else
      Out << llvm::formatv(
          "Build {0} is refused, since {1}\n", Build,
          std::get<std::string>(Times.emplace_back(llvm::toString(Own.takeError()))));

  AreAllRefused = Times.size() > 1 && llvm::all_of(llvm::drop_begin(Times), [](const auto &Each) {
                    return std::holds_alternative<std::string>(Each);
                  });
  for (const Experiment &Tried : Planned.Experiments) {
    size_t Build = Builds.emplace_back(judge(Tried, Times, Out)).value_or(0);
    if (Build == 0)
      continue;
    std::vector<KernelTime> Own = std::get<TimeProfile>(Times[Build]).timesOf(After.Names);
    for (const std::vector<size_t> &Rows : matchNames(namesOf(Tried), After.Names))
      for (size_t Row : Rows)
        After.Times[Row] = Own[Row];
  }
}

llvm::Error Winners::checkAnyWasTimed() const {
  if (!AreAllRefused)
    return llvm::Error::success();
  return llvm::createStringError("every build is refused, so nothing is decided. If a line of the "
                                 "output may change, leave it out with --ignore-lines");
}

bool Winners::withdrawLosers(const Agenda &Planned, const TimeProfile &Plain,
                             const TimeProfile &Final, llvm::raw_ostream &Out) {
  bool Withdraws = false;
  for (auto [Tried, Build] : llvm::zip(Planned.Experiments, Builds))
    if (Trial(Tried, Build.value_or(0), Plain, Final).HasLoser) {
      Out << titleOf(Tried) << ": the gain did not repeat, so the fix is turned off\n";
      Build = 0;
      Withdraws = true;
    }
  return Withdraws;
}

std::vector<size_t> Winners::buildsOrPlain() const {
  std::vector<size_t> Numbers;
  Numbers.reserve(Builds.size());
  for (std::optional<size_t> Each : Builds)
    Numbers.push_back(Each.value_or(0));
  return Numbers;
}

llvm::Error store(const Bundle &Timed, const Manifest &Contents, const TimeProfile &Plain,
                  const Winners &Won, llvm::raw_ostream &Out) {
  if (llvm::Error Failure = Contents.Decisions.empty()
                                ? annotateSources(Contents, Won.Builds)
                                : writeDecisions(Timed, Contents, Plain, Won))
    return Failure;
  Out << '\n';
  printText(ProfileComparison(Plain, Won.After), Out);
  return llvm::Error::success();
}

} // namespace warpfit
