#include "Trial.h"

#include "Audit.h"

#include "warpfit/Frontend/DeviceIR.h"
#include "warpfit/Nvcc/Rounding.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace warpfit {
namespace {

/// A multiprocessor serves one wavefront in the time that it issues four instructions.
constexpr double SlotsPerWavefront = 4;
/// LOP3, LEA and IADD3 each do about two of the IR's address operations.
constexpr double SlotsPerOperation = 0.5;
/// An H100's memory delivers about 16 bytes to each multiprocessor in a cycle.
constexpr double SlotsPerGlobalByte = 0.25;
/// The estimate cannot resolve less than this.
constexpr double MaxTime = 1.03;
constexpr unsigned DefaultSharedLimit = 48 * 1024;

/// The layout of each region that changes, for each kernel.
using Changes = llvm::MapVector<const KernelSurvey *, std::map<size_t, Layout>>;

Changes changesOf(llvm::ArrayRef<const Group *> Groups) {
  Changes Result;
  for (const Group *Owner : Groups)
    for (const Target &Subject : Owner->Targets)
      for (const Instance &Each : Subject.Instances)
        if (!Subject.Chosen.isPlain())
          Result[Each.Survey][Each.Region] = Subject.Chosen;
  return Result;
}

Refusal vetoOf(const Unit &Parsed, const KernelSurvey &Survey, Reason Why,
               const llvm::Twine &Subject) {
  return Parsed.refusal(Why, Subject, Survey.Subject->Declaration->getLocation());
}

void auditKernels(const Unit &Rewritten, const Changes &Changed,
                  llvm::ArrayRef<std::string> Symbols, Verdicts &Result) {
  std::unique_ptr<llvm::Module> IR = flattenedModule(Rewritten, Symbols, LocateFunction);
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

/// Weighs the wavefronts saved against the instructions added.
void estimateTime(const PassInput &Input, const Tracer &Tracing, const KernelSurvey &Survey,
                  const std::map<size_t, Layout> &Layouts, Verdict &Result) {
  double Before = 0, Added = 0, Saved = 0, Global = 0;
  for (const TracedScenario &Each : Survey.Scenarios) {
    const KernelTrace &Old = Each.Trace;
    Before += double(Old.Instructions);
    Global += SlotsPerGlobalByte * double(Old.GlobalBytes);
    // The two versions may be unrolled or cut short differently, so they compare per byte moved.
    if (auto New = Tracing.trace(Each.Launch, {}, Input.StepLimit); New && New->BytesMoved != 0)
      Added += (double(New->Instructions) * double(Old.BytesMoved) / double(New->BytesMoved)) -
               double(Old.Instructions);
  }
  Added *= SlotsPerOperation;
  for (size_t Number = 0; Number < Survey.Regions.size(); ++Number) {
    Instance Each{&Survey, Number};
    auto Wavefronts = double(Each.costUnder(Layout()).Wavefronts);
    Before += SlotsPerWavefront * Wavefronts;
    if (auto Changed = Layouts.find(Number); Changed != Layouts.end())
      Saved += Wavefronts - double(Each.costUnder(Changed->second).Wavefronts);
  }
  // Global memory works beside the multiprocessor, so the longer of the two sets most of the time.
  double After = std::max(Before + Added - (SlotsPerWavefront * Saved), 1.0);
  Result.Time = std::hypot(After, Global) / std::hypot(std::max(Before, 1.0), Global);
  Result.IsGood = Added <= Saved;
  if (Result.Time > MaxTime && !Result.Veto)
    Result.Veto = vetoOf(Input.Parsed, Survey, Reason::NoGain, llvm::Twine(int64_t(Saved)));
}

/// What could stop a launch that works today, or make it spill.
std::optional<std::string> harmOf(const KernelSurvey &Survey, const KernelResources &Old,
                                  const KernelResources &New) {
  if (New.LocalBytes > Old.LocalBytes)
    return llvm::formatv("ptxas keeps {0} more bytes in local memory",
                         New.LocalBytes - Old.LocalBytes)
        .str();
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

/// How busy a multiprocessor stays. Warps hide latency, and a second block fills the time that the
/// first waits at a barrier. By this rule, going from two full blocks to one costs 14%.
double utilization(const KernelResources &Resources, const Scenario &Launch) {
  double Blocks =
      Resources.blocksPerMultiprocessor(Launch.Block.threads(), Launch.DynamicBytes.value_or(0));
  double Warps = Blocks * double(llvm::divideCeil(Launch.Block.threads(), WarpSize));
  return Warps / (Warps + 6) * Blocks / (Blocks + 0.15);
}

double utilizationKept(const KernelSurvey &Survey, const KernelResources &Old,
                       const KernelResources &New) {
  double Kept = 1;
  for (const TracedScenario &Each : Survey.Scenarios)
    if (double Before = utilization(Old, Each.Launch); Before > 0)
      Kept = std::min(Kept, utilization(New, Each.Launch) / Before);
  return Kept;
}

void compareBuilds(const Unit &Parsed, const KernelSurvey &Survey, const DeviceBuild &Original,
                   const DeviceBuild &Rewritten, Verdict &Result) {
  double Kept = 1;
  for (const KernelResources *Old : Original.kernelsLike(Survey.Subject->Symbol))
    for (const KernelResources &New : Rewritten.Kernels) {
      if (New.Symbol != Old->Symbol || New.Architecture != Old->Architecture)
        continue;
      Kept = std::min(Kept, utilizationKept(Survey, *Old, New));
      if (std::optional<std::string> Harm = harmOf(Survey, *Old, New))
        Result.Veto = vetoOf(Parsed, Survey, Reason::Resources, *Harm);
      else if (roundingOf(Original.Ptx, Old->Symbol) != roundingOf(Rewritten.Ptx, New.Symbol))
        Result.Veto = vetoOf(Parsed, Survey, Reason::Rounding, "'" + Survey.Subject->Name + "'");
    }
  Result.Time /= std::max(Kept, 0.01);
  Result.IsGood &= Kept == 1;
  if (Result.Time > MaxTime && !Result.Veto)
    Result.Veto = vetoOf(Parsed, Survey, Reason::Resources,
                         "the kernel loses more in occupancy than it gains");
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
  Verdicts Result;
  llvm::Error Failure = parse(Parsed.job(), *Files, [&](const Unit &Rewritten) {
    auditKernels(Rewritten, Changed, Symbols, Result);
    std::unique_ptr<llvm::Module> IR = optimizedModule(Rewritten, Symbols);
    for (const auto &[Survey, Layouts] : Changed)
      estimateTime(Input, Tracer(*IR->getFunction(Survey->Subject->Symbol)), *Survey, Layouts,
                   Result[Survey]);
    return llvm::Error::success();
  });
  if (Failure)
    return llvm::handleErrors(std::move(Failure), [](const ParseError &Error) {
      return refuse({Reason::NoCompile, Error.firstMessage(), {}});
    });

  if (!Original)
    if (llvm::Error Unbuilt = buildOriginal(Parsed.job()).moveInto(Original))
      return Unbuilt;
  llvm::Expected<DeviceBuild> Build = buildDeviceCode(Parsed.job(), *Files);
  if (!Build)
    return Build.takeError();
  if (!Build->Error.empty())
    return refuse({Reason::NoCompile, Build->Error, {}});
  for (const KernelSurvey *Survey : llvm::make_first_range(Changed))
    compareBuilds(Parsed, *Survey, *Original, *Build, Result[Survey]);
  return Result;
}

} // namespace warpfit
