#include "Trial.h"

#include "Audit.h"
#include "Estimate.h"

#include "warpfit/Frontend/DeviceIR.h"
#include "warpfit/Nvcc/Ptx.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

#include <future>

namespace warpfit {
namespace {

/// The estimate cannot resolve less than this.
constexpr double MaxTime = 1.03;
constexpr unsigned DefaultSharedLimit = 48 * 1024;
/// An unrolled GEMM of 46 KB ran 1.14 times as fast as before, and one of 160 KB 0.31 times.
constexpr size_t CachedCodeBytes = 48 * size_t(1024);

/// A kernel whose arrays stay plain changes too, if it shares their text.
using Changes = llvm::MapVector<const KernelSurvey *, RegionLayouts>;

Changes changesOf(llvm::ArrayRef<const Group *> Groups) {
  Changes Result;
  for (const Group *Owner : Groups)
    for (const Target &Subject : Owner->Targets)
      for (const Instance &Each : Subject.Instances)
        if (RegionLayouts &Layouts = Result[Each.Survey]; !Subject.Chosen.isPlain())
          Layouts[Each.Region] = Subject.Chosen;
  return Result;
}

Refusal vetoOf(const Unit &Parsed, const KernelSurvey &Survey, Reason Why,
               const llvm::Twine &Subject) {
  return Parsed.refusal(Why, Subject, Survey.Subject->Declaration->getLocation());
}

void auditKernels(const Unit &Rewritten, const Changes &Changed,
                  llvm::ArrayRef<std::string> Symbols, Verdicts &Result) {
  std::unique_ptr<llvm::Module> IR = auditedModule(Rewritten, Symbols, LocateFunction);
  for (const auto &[Survey, Layouts] : Changed)
    for (const auto &[Number, Arrangement] : Layouts) {
      Region Bytes = Survey->Regions[Number];
      if (Survey->Arrays[Number].front()->Kind == Storage::Declared)
        Bytes.Bytes = Arrangement.storage(Bytes.Bytes);
      if (auto Failure = audit(*IR->getFunction(Survey->Subject->Symbol), Bytes, Arrangement))
        Result[Survey].Veto =
            Refusal{Reason::Audit, Failure->What,
                    Failure->Where ? locate(Rewritten, *Failure->Where) : Location()};
    }
}

void auditTiles(const Unit &Rewritten, const OptimizedKernels &IR, const Changes &Changed,
                Verdicts &Result) {
  for (const auto &[Survey, Layouts] : Changed)
    for (const auto &[Number, Arrangement] : Layouts)
      if (Arrangement.padding() && !Arrangement.keepsWhole(TileAlignment, TileAlignment))
        if (const llvm::Instruction *Tile = findUnalignedTile(
                *IR.find(Survey->Subject->Symbol), Survey->Regions[Number], TileAlignment))
          Result[Survey].Veto = Refusal{Reason::Audit, "a wmma tile may lose its alignment",
                                        locate(Rewritten, *Tile)};
}

/// What could stop a launch that works today, or make it spill or wait for its code.
std::optional<std::string> harmOf(const KernelSurvey &Survey, const KernelResources &Old,
                                  const KernelResources &New) {
  if (New.LocalBytes > Old.LocalBytes)
    return llvm::formatv("ptxas keeps {0} more bytes in local memory",
                         New.LocalBytes - Old.LocalBytes)
        .str();
  if (New.CodeBytes > CachedCodeBytes && New.CodeBytes > Old.CodeBytes * 3 / 2)
    return "the kernel outgrows the instruction cache";
  bool UsesDynamic =
      llvm::any_of(Survey.Regions, [](const Region &Each) { return Each.Symbol.empty(); });
  for (const TracedScenario &Each : Survey.Scenarios) {
    unsigned Threads = Each.Launch.Block.threads();
    if (!Survey.AssumedBlocks.empty() && Survey.Scenarios.size() > 1)
      Threads = Old.maxThreads();
    if (Threads > New.maxThreads() && Threads <= Old.maxThreads())
      return llvm::formatv("{0} registers are too many for a block of {1} threads", New.Registers,
                           Threads)
          .str();
    unsigned Dynamic = Each.Launch.DynamicBytes.value_or(UsesDynamic ? DefaultSharedLimit : 0);
    if (New.SharedBytes > Old.SharedBytes && New.SharedBytes + Dynamic > DefaultSharedLimit)
      return "more static shared memory could stop a launch";
  }
  return std::nullopt;
}

void judge(const Unit &Parsed, const KernelSurvey &Survey, const Estimate &Guess, Verdict &Result) {
  double Time = Guess.Time / std::max(Guess.Utilization, 0.01);
  Result.Time = std::max(Result.Time, Time);
  Result.IsGood &= Guess.Utilization >= 1 && !Guess.CouldDoBetter &&
                   Guess.AddedInstructions <= Guess.SavedWavefronts;
  if (Guess.Time > MaxTime)
    Result.Loss = vetoOf(Parsed, Survey, Reason::NoGain,
                         llvm::Twine(int64_t(std::max(Guess.SavedWavefronts, 0.0))));
  else if (Time > MaxTime)
    Result.Loss = vetoOf(Parsed, Survey, Reason::Resources,
                         "the kernel loses more in occupancy than it gains");
}

void compareBuilds(const Unit &Parsed, const Changes::value_type &Change, double AddedOperations,
                   const DeviceBuild &Original, const DeviceBuild &Rewritten, Verdict &Result) {
  const KernelSurvey &Survey = *Change.first;
  for (const KernelResources *Old : Original.kernelsLike(Survey.Subject->Symbol))
    for (const KernelResources &New : Rewritten.Kernels) {
      if (New.Symbol != Old->Symbol || New.Architecture != Old->Architecture)
        continue;
      Estimate Guess = estimate(Survey, Change.second, AddedOperations, *Old, New);
      judge(Parsed, Survey, Guess, Result);
      std::map<unsigned, PtxLoop> OldLoops = loopsOf(Original.Ptx, Old->Symbol);
      for (auto [Line, Loop] : loopsOf(Rewritten.Ptx, New.Symbol))
        if (!OldLoops.contains(Line))
          Result.Loops.Newly.insert(Line);
        else if (Loop.IsScan && Guess.NeedsUnrolling)
          Result.Loops.Slowed[Line] = Loop.Instructions;
      Result.RegistersBefore = std::max(Result.RegistersBefore, Old->Registers);
      Result.Registers = std::max(Result.Registers, New.Registers);
      if (std::optional<std::string> Harm = harmOf(Survey, *Old, New))
        Result.Veto = vetoOf(Parsed, Survey, Reason::Resources, *Harm);
      else if (roundingOf(Original.Ptx, Old->Symbol) != roundingOf(Rewritten.Ptx, New.Symbol))
        Result.Veto = vetoOf(Parsed, Survey, Reason::Rounding, "'" + Survey.Subject->Name + "'");
    }
}

} // namespace

llvm::Expected<EditSet> editsOf(const Unit &Parsed, llvm::ArrayRef<const Group *> Groups) {
  std::vector<Assignment> Assignments;
  for (const Group *Each : Groups)
    if (std::optional<Assignment> Assigned = Each->assignment())
      Assignments.push_back(*Assigned);
  return rewrite(Parsed, Assignments);
}

llvm::Expected<Verdicts> Trials::run(llvm::ArrayRef<const Group *> Groups) {
  const Unit &Parsed = Input.Parsed;
  llvm::Expected<EditSet> Edits = editsOf(Parsed, Groups);
  if (!Edits)
    return Edits.takeError();
  llvm::Expected<FileContents> Files = Edits->apply(Parsed);
  if (!Files)
    return Files.takeError();

  Changes Changed = changesOf(Groups);
  std::vector<std::string> Symbols;
  for (const KernelSurvey *Survey : llvm::make_first_range(Changed))
    Symbols.push_back(Survey->Subject->Symbol);
  // The two builds and the parse take about equally long, and none needs another.
  const Compilation &Job = Parsed.job();
  auto Building = std::async(std::launch::async, [&] { return buildDeviceCode(Job, *Files); });
  auto Baseline = std::async(std::launch::async, [&] {
    return Original.Kernels.empty() ? buildOriginal(Job).moveInto(Original)
                                    : llvm::Error::success();
  });
  Verdicts Result;
  llvm::DenseMap<const KernelSurvey *, double> Added;
  llvm::Error Unparsed = parse(Job, *Files, [&](const Unit &Rewritten) {
    auditKernels(Rewritten, Changed, Symbols, Result);
    OptimizedKernels IR(Rewritten, Symbols);
    auditTiles(Rewritten, IR, Changed, Result);
    for (const KernelSurvey *Survey : llvm::make_first_range(Changed))
      Added[Survey] =
          addedOperations(*Survey, Tracer(*IR.find(Survey->Subject->Symbol)), Input.StepLimit);
    return llvm::Error::success();
  });
  DeviceBuild Build;
  if (llvm::Error Unbuilt = llvm::joinErrors(Baseline.get(), Building.get().moveInto(Build))) {
    llvm::consumeError(std::move(Unparsed));
    return Unbuilt;
  }
  if (Unparsed)
    return llvm::handleErrors(std::move(Unparsed), [](const ParseError &Error) {
      return refuse({Reason::NoCompile, Error.firstMessage(), {}});
    });
  if (!Build.Error.empty())
    return refuse({Reason::NoCompile, Build.Error, {}});
  for (const auto &Change : Changed)
    compareBuilds(Parsed, Change, Added[Change.first], Original, Build, Result[Change.first]);
  return Result;
}

} // namespace warpfit
