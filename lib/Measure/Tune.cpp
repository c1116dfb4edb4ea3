// The steps of tuning, in their order.
#include "Annotations.h"
#include "Builder.h"
#include "Winners.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

/// One line that changes on a terminal, and otherwise a line for each step.
void showProgress(const llvm::Twine &Step) {
  if (llvm::errs().is_displayed())
    llvm::errs() << "\r\033[K" << Step;
  else if (!Step.isTriviallyEmpty())
    llvm::errs() << Step << '\n';
}

class Tuner {
public:
  /// With `TimesEach`, a build is timed where it stands. Otherwise its programs go into the bundle.
  Tuner(const TuneRequest &Wanted, const std::string &Folder, const ScratchFolder &Scratch,
        bool TimesEach)
      : Wanted(Wanted), Timed(Folder), Scratch(Scratch), TimesEach(TimesEach) {
    Contents.Compared = Wanted.Compared;
    Contents.Decisions = Wanted.Decisions;
    Contents.IsPartial = !Wanted.Analysis.Only.empty() || !Wanted.Analysis.Skip.empty() ||
                         Wanted.Analysis.Passes.size() < allPasses().size();
    // An interruption must let the builder take its trial away.
    if (!Wanted.Build.empty())
      holdSignals();
  }
  Tuner(const Tuner &) = delete;
  Tuner &operator=(const Tuner &) = delete;
  ~Tuner() {
    showProgress("");
    Making.reset();
    releaseSignals();
  }

  /// Returns false if a single source has nothing to try.
  llvm::Expected<bool> makeBuilds() {
    if (llvm::Error Failure = compilePatterns(Wanted.Compared.Ignored).takeError())
      return Failure;
    if (Wanted.Build.empty()) {
      showProgress("finding the layouts to try");
      if (llvm::Error Failure = surveySource(Wanted, Scratch, Contents))
        return Failure;
      if (Contents.Planned.Experiments.empty())
        return false;
    }
    if (llvm::Error Failure = Timed.create(Wanted))
      return Failure;
    Builder &Builds = Making.emplace(Wanted, Timed, Scratch);
    for (auto Step : {&Tuner::buildPlain, &Tuner::surveyProject, &Tuner::buildTrials})
      if (llvm::Error Failure = (this->*Step)(Builds))
        return Failure;
    if (llvm::Error Failure = Timed.write(Contents))
      return Failure;
    return true;
  }

  /// Builds the winners together, and goes by the times of that build.
  llvm::Error confirm(llvm::raw_ostream &Out) {
    llvm::Expected<Runs> Measured = Runs::of(Timed, Wanted.Compared);
    if (!Measured || !Making)
      return Measured.takeError();
    showProgress("");
    Winners Won(Contents.Planned, *Measured, Out);
    if (llvm::Error Failure = Won.checkAnyWasTimed())
      return Failure;
    size_t Final = Contents.Planned.builds();
    do {
      Out.flush();
      showProgress("building and timing the winners");
      llvm::Expected<Report> Found = Making->buildWith(
          decisionsFor(Contents.Planned, Won.buildsOrPlain(), shapes(), &Measured->Plain));
      if (llvm::Error Failure = Found ? Timed.time(Final, Scratch) : Found.takeError())
        return Failure;
      showProgress("");
      if (llvm::Error Failure = Measured->timesOf(Final).moveInto(Won.After))
        return llvm::createStringError("with the winners together, " +
                                       llvm::toString(std::move(Failure)));
    } while (Won.withdrawLosers(Contents.Planned, Measured->Plain, Won.After, Out));
    Making->leaveAsBuilt();
    return store(Timed, Contents, Measured->Plain, Won, Out);
  }

private:
  const TimeProfile *shapes() const { return Shapes ? &*Shapes : nullptr; }

  llvm::Error finish(const Builder &Builds, size_t Build, const std::string &Name) const {
    if (!TimesEach)
      return Builds.keepAs(Build);
    showProgress("timing " + Name);
    return Timed.time(Build, Scratch);
  }

  llvm::Error buildPlain(Builder &Builds) {
    showProgress("making the plain build");
    if (llvm::Error Failure = Builds.buildPlain())
      return Failure;
    if (llvm::Error Failure = finish(Builds, 0, "the plain build"))
      return Failure;
    if (llvm::Error Failure =
            TimesEach ? Runs::of(Timed, Wanted.Compared).takeError() : llvm::Error::success())
      return Failure;
    if (TimesEach && Wanted.Analysis.Profile.empty())
      std::ignore =
          llvm::sys::fs::copy_file(Timed.runsOf(0).back() + "/profile.json", Timed.profileFile());
    return Timed.profile().moveInto(Shapes);
  }

  llvm::Error surveyProject(Builder &Builds) {
    if (Wanted.Build.empty())
      return llvm::Error::success();
    showProgress("finding the fixes to try");
    llvm::Expected<Report> Found = Builds.buildWith({});
    if (!Found)
      return Found.takeError();
    showProgress("");
    for (const Notice &Each : Found->Notices)
      if (Each.isFallback())
        llvm::errs() << "warpfit: not tuned: " << Each.place() << ": " << Each.Text << '\n';
    if (!Wanted.Analysis.Profile.empty() && !Found->Findings.empty() &&
        llvm::none_of(Found->Findings, [](const Finding &Each) { return Each.Share > 0; }))
      return llvm::createStringError("'" + Wanted.Analysis.Profile +
                                     "' has none of the build's kernels");
    Contents.Planned = agendaFor(Found->Findings, Wanted.MaxBuilds, /*SharesText=*/false);
    return llvm::Error::success();
  }

  llvm::Error buildTrials(Builder &Builds) {
    Agenda &Planned = Contents.Planned;
    for (size_t Build = 1; Build < Planned.builds(); ++Build) {
      std::string Name = llvm::formatv("build {0} of {1}", Build, Planned.builds() - 1);
      showProgress("making " + Name);
      llvm::Expected<Report> Found =
          Builds.buildWith(decisionsFor(Planned, std::vector(Planned.Experiments.size(), Build),
                                        shapes(), Wanted.Build.empty() ? nullptr : shapes()));
      if (llvm::Error Failure = Found ? finish(Builds, Build, Name) : Found.takeError())
        return Failure;
      for (Experiment &Each : Planned.Experiments)
        Each.correct(Build, Found->Findings);
    }
    return llvm::Error::success();
  }

  const TuneRequest &Wanted;
  const Bundle Timed;
  const ScratchFolder &Scratch;
  bool TimesEach;
  Manifest Contents;
  std::optional<TimeProfile> Shapes;
  std::optional<Builder> Making;
};

constexpr const char *NothingToTune =
    "nothing to tune: no array without an annotation has a layout to try\n";

} // namespace

llvm::Error makeBundle(const TuneRequest &Wanted, const std::string &Folder,
                       llvm::raw_ostream &Out) {
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  llvm::Expected<bool> IsMade =
      Scratch ? Tuner(Wanted, Folder, *Scratch, /*TimesEach=*/false).makeBuilds()
              : Scratch.takeError();
  if (IsMade && !*IsMade)
    Out << NothingToTune;
  return IsMade.takeError();
}

llvm::Error applyTimes(const std::string &Folder, const std::string &Decisions,
                       llvm::raw_ostream &Out) {
  Bundle Timed(Folder);
  llvm::Expected<Manifest> Contents = Timed.read();
  llvm::Expected<Runs> Measured =
      Contents ? Runs::of(Timed, Contents->Compared) : Contents.takeError();
  if (!Measured)
    return Measured.takeError();
  if (!Decisions.empty())
    Contents->Decisions = Decisions;
  Winners Won(Contents->Planned, *Measured, Out);
  if (llvm::Error Failure = Won.checkAnyWasTimed())
    return Failure;
  return store(Timed, *Contents, Measured->Plain, Won, Out);
}

llvm::Error tuneHere(const TuneRequest &Wanted, llvm::raw_ostream &Out) {
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  Bundle Timed(Scratch->file("bundle"));
  // The builds of one source can all be kept, and so take turns.
  bool TimesEach = !Wanted.Build.empty();
  Tuner Steps(Wanted, Timed.path(), *Scratch, TimesEach);
  llvm::Expected<bool> IsMade = Steps.makeBuilds();
  if (!IsMade || !*IsMade) {
    Out << (IsMade ? NothingToTune : "");
    return IsMade.takeError();
  }
  if (TimesEach)
    return Steps.confirm(Out);
  showProgress("timing the builds");
  if (llvm::Error Failure = Timed.time(std::nullopt, *Scratch))
    return Failure;
  showProgress("");
  return applyTimes(Timed.path(), "", Out);
}

} // namespace warpfit
