#include "Wrapper.h"

#include "Warnings.h"

#include "warpfit/Nvcc/Compilation.h"
#include "warpfit/Support/Fingerprints.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <deque>

namespace warpfit {

using llvm::StringRef;

constexpr int StrictFailure = 1;

/// The wrapper starts the program itself, which would otherwise inherit the redirection.
static Words withoutRun(Words Arguments) {
  llvm::erase_if(Arguments, [](StringRef Word) { return Word == "-run" || Word == "--run"; });
  return Arguments;
}

bool Wrapper::has(std::initializer_list<StringRef> Flags) const {
  return llvm::any_of(withOptionFiles(Arguments),
                      [&](StringRef Each) { return llvm::is_contained(Flags, Each); });
}

Words Wrapper::with(const Words &First, const Words &Second) const {
  Words Command = {Compiler.back()};
  llvm::append_range(Command, First);
  llvm::append_range(Command, Second);
  return Command;
}

Words Wrapper::unchanged() const {
  Words Command = Compiler;
  llvm::append_range(Command, Arguments);
  return Command;
}

void Wrapper::log(const llvm::Twine &Message) const {
  if (Wanted.Logs)
    llvm::errs() << ("warpfit: " + Message + "\n").str();
}

Overlay Wrapper::overlayOf(const CudaSource &Source) const {
  return {overlaysIn(Scratch), Source.Path};
}

void Wrapper::fallBack(const std::string &Source, const std::string &Cause) {
  Problems.push_back({{Source}, Cause, Notice::Kind::Fallback});
  Reports[Source] = reportOf(Notice{{realPath(Source)}, Cause, Notice::Kind::Fallback});
}

void Wrapper::analyze(const Build &Whole, const CudaSource &Source) {
  if (!mayDefineKernel(Source, Whole, Scratch))
    return log(Source.Path + ": has no kernel");
  if (Wanted.Tuning)
    if (llvm::Error Failure = Wanted.Tuning->noteOutput(Source.Path, Whole.Output))
      return fallBack(Source.Path, llvm::toString(std::move(Failure)));
  if (Wanted.IsPlain)
    return;
  ChildAnalysis Job{Source.Path, Wanted.Flags, Compiler.back(), Arguments, "", Wanted.Analysis};
  if (!Whole.CompilesHostCode || !Whole.suitsRuntime()) {
    log(Source.Path + ": no gathers, because " +
        (Whole.CompilesHostCode ? "the runtime is for another version of CUDA"
                                : "the output has no host code"));
    Job.Options.emplace_back("--without-runtime");
  }
  if (Forecasts)
    Job.Options.emplace_back("--forecast");
  AnalysisEnding Done = Job.run(Scratch);
  if (!Done.Failure.empty())
    return fallBack(Source.Path, Done.Failure);
  auto TextOf = [](const std::string &Path) {
    return llvm::expectedToOptional(readFile(Path)).value_or("");
  };
  if (!Forecasts)
    llvm::errs() << (Wanted.Logs ? Done.Report : TextOf(overlayOf(Source).noticesFile()));
  Reports[Source.Path] = TextOf(overlayOf(Source).findingsFile());
  llvm::copy_if(noticesIn(Reports[Source.Path]), std::back_inserter(Problems),
                std::mem_fn(&Notice::isFallback));
  if (!overlayOf(Source).copies().empty())
    Rewritten.push_back(&Source);
}

Words Wrapper::dependencyCommand(const CudaSource &Source) const {
  bool SkipsSystem = has({"-MMD", "--generate-nonsystem-dependencies-with-compile"});
  Words Own = {SkipsSystem ? "-MM" : "-M", "-x", "cu", Source.Path};
  if (has({"-MP", "--generate-dependency-targets"}))
    Own.emplace_back("-MP");
  return with(compileFlagsOf(Arguments), Own);
}

/// The rewritten source reads the runtime's headers too, which the build must not learn of.
static llvm::Error restoreDepfile(const std::string &Path, const Ending &Original) {
  llvm::Expected<std::string> Written = readFile(Path);
  if (!Written || Original.Status != 0)
    return Written.takeError();
  return writeFile(Path, (StringRef(*Written).split(" : ").first + " : " +
                          StringRef(Original.Output).split(" : ").second)
                             .str());
}

std::optional<std::string> Wrapper::compileRewritten(const Build &Whole, Ending &Result) {
  Words Added, Variables = {"CCACHE_DISABLE=1"};
  bool NeedsRuntime = Whole.linksRewrittenCode();
  std::deque<std::pair<std::string, Child>> Dependencies;
  for (const CudaSource *Each : Rewritten) {
    NeedsRuntime |= overlayOf(*Each).mentions("warpfit/launch.h");
    if (!Each->Depfile.empty() && overlayOf(*Each).mentions("#include <warpfit/"))
      Dependencies.emplace_back(std::piecewise_construct, std::tie(Each->Depfile),
                                std::forward_as_tuple(Scratch, dependencyCommand(*Each)));
  }
  if (!Rewritten.empty()) {
    if (llvm::Error Failure = redirectionTo(overlaysIn(Scratch)).moveInto(Variables))
      return llvm::toString(std::move(Failure));
    Added = runtimeIncludeFlags();
  }
  if (NeedsRuntime && !Whole.Link.Words.empty() && Whole.suitsRuntime()) {
    log("links the runtime");
    llvm::append_range(Added, runtimeLinkFlags());
    if (llvm::is_contained(Whole.Link.Words, "-lcuda"))
      Added.insert(
          Added.end(),
          {"-Xlinker=--undefined=warpfitInterceptDriverApi,--wrap=cuMemAlloc_v2,--wrap=cuMemCreate",
           "-lcuda"});
  }

  Result = Child(Scratch, with(withoutRun(Arguments), Added), Variables).wait();
  if (Result.Status != 0)
    return "the rewritten code does not build: " + firstErrorIn(Result.Errors);
  for (const CudaSource *Each : Rewritten)
    if (!overlayOf(*Each).wasRead())
      return "nvcc did not read the rewritten " + Each->Path;
  for (auto &[Path, Listed] : Dependencies)
    if (llvm::Error Failure = restoreDepfile(Path, Listed.wait()))
      return llvm::toString(std::move(Failure));
  return std::nullopt;
}

bool Wrapper::wasOvertaken() const {
  for (const CudaSource *Each : Rewritten) {
    llvm::Expected<Fingerprints> Read = Fingerprints::read(overlayOf(*Each).fingerprintsFile());
    if (llvm::Error Change = Read ? Read->checkUnchanged() : Read.takeError()) {
      log("builds what is on disk: " + llvm::toString(std::move(Change)));
      return true;
    }
  }
  return false;
}

Ending Wrapper::compileOriginals(const Build &Whole) {
  Words Paths = Whole.IsUnderstood ? Words() : compiledSourcesOf(Arguments);
  llvm::append_range(Paths, llvm::map_range(Whole.Sources, std::mem_fn(&CudaSource::Path)));
  Ending All;
  for (const std::string &Each : Paths) {
    Ending Own = Child(Scratch, with(compileFlagsOf(Arguments),
                                     {Whole.CompilesHostCode ? "-c" : "-fatbin", "-x", "cu", Each,
                                      "-o", Scratch.file("original")}))
                     .wait();
    All.Status |= Own.Status;
    All.Errors += Own.Errors;
  }
  return All;
}

void Wrapper::keepFindings() const {
  if (Wanted.Findings.empty())
    return;
  for (const auto &[Source, Json] : Reports) {
    // One source may be built several times, with other flags.
    std::string Name =
        llvm::formatv("{0}/{1}-{2:x-16}.json", Wanted.Findings, llvm::sys::path::filename(Source),
                      llvm::xxh3_64bits(realPath(Source) + '\0' + llvm::join(Arguments, " ")));
    std::ignore = llvm::sys::fs::create_directories(Wanted.Findings);
    if (llvm::Error Failure = writeFile(Name, Json))
      llvm::errs() << "warpfit: cannot write " + llvm::toString(std::move(Failure)) + "\n";
  }
}

Build Wrapper::list() {
  Ending Listed = Child(Scratch, with({"--dryrun"}, Arguments), {oneThread()}).wait();
  Build Whole{Listing(Listed.Status == 0 ? Listed.Errors : "")};
  if (!Whole.IsUnderstood)
    for (const std::string &Each : compiledSourcesOf(Arguments))
      fallBack(Each, "warpfit does not understand the steps that 'nvcc --dryrun' lists");
  return Whole;
}

bool Wrapper::isSurelyPlain() {
  Forecasts = true;
  const Build Whole = list();
  for (const CudaSource &Each : Whole.Sources)
    analyze(Whole, Each);
  if (Wanted.Logs || Wanted.Tuning || !Problems.empty() || Whole.linksRewrittenCode() ||
      llvm::any_of(Whole.Sources, [&](const CudaSource &Each) {
        return fileMentions(overlayOf(Each).noticesFile(), "warpfit") ||
               fileMentions(overlayOf(Each).findingsFile(), R"("status": "fixable")");
      }))
    return false;
  keepFindings();
  return true;
}

std::variant<int, Words> Wrapper::run() {
  const Build Whole = list();
  for (const CudaSource &Each : Whole.Sources)
    analyze(Whole, Each);

  std::optional<Ending> Result;
  if ((!Rewritten.empty() || Whole.linksRewrittenCode()) && (Problems.empty() || !Wanted.IsStrict))
    if (std::optional<std::string> Problem = compileRewritten(Whole, Result.emplace());
        Problem || wasOvertaken()) {
      for (const CudaSource *Each : Rewritten)
        if (Problem)
          fallBack(Each->Path, *Problem);
        else
          Reports.erase(Each->Path);
      if (Problem && Rewritten.empty())
        Problems.push_back({{"the link"}, *Problem, Notice::Kind::Fallback});
      Rewritten.clear();
      Result.reset();
    }
  keepFindings();
  if (!Result && Problems.empty())
    return unchanged();
  if (!Problems.empty() && Wanted.IsStrict)
    return refuse(Whole);
  return finish(Whole, Result ? *Result : Child(Scratch, with(withoutRun(Arguments))).wait());
}

/// A fault in the user's code is nvcc's to report.
std::variant<int, Words> Wrapper::refuse(const Build &Whole) {
  if (compileOriginals(Whole).Status != 0)
    return unchanged();
  llvm::errs() << "warpfit: error: " + Problems.front().place() + ": " + Problems.front().Text +
                      " [WARPFIT_STRICT]\n";
  return StrictFailure;
}

std::variant<int, Words> Wrapper::finish(const Build &Whole, Ending Result) {
  // A copy of a kernel repeats its warnings, and a warning quotes the rewritten line.
  if (Whole.Link.Words.empty() && llvm::any_of(Rewritten, [&](const CudaSource *Each) {
        return warnsOfRewrite(Result.Errors, overlayOf(*Each));
      }))
    Result.Errors = compileOriginals(Whole).Errors;
  // Its messages were lost, as on a full disk, so nvcc gets the terminal.
  if (!isInterrupted() && Result.Status != 0 && Result.Errors.empty() && Result.Output.empty())
    return unchanged();
  if (isInterrupted() || Result.replay() != 0)
    return Result.Status;
  for (const Notice &Each : Problems)
    llvm::errs() << "warpfit: built the original: " + Each.place() + ": " + Each.Text + "\n";
  for (const CudaSource *Each : Rewritten)
    log(Each->Path + ": built the rewritten source");
  if (withoutRun(Arguments) != Arguments)
    return Words{"/bin/sh", "-c", Whole.LastLine};
  return 0;
}

} // namespace warpfit
