#include "Plans.h"

#include "Measure/Races.h"

#include "warpfit/Frontend/DeviceIR.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

/// An array is reported if the kernel would take less than this share of its time without its strides.
constexpr double CostlyShare = 0.85;
/// A launch that a plan does nothing for still pays for a few instructions.
constexpr double Indifferent = 1.02;
constexpr unsigned InstructionsPerAxis = 5;
/// A whole cache line at a time is fastest, but takes registers that a short row does not repay.
constexpr unsigned LongRowRounds = 64, LongBatch = 128, UsualBatch = 64;

std::set<size_t> costlyArraysOf(const PassInput &Input, const Family::Member &Own,
                                bool TakesAnyGain) {
  std::set<size_t> Strided;
  for (const SiteTally &Each : llvm::make_second_range(Own.Plain.Sites))
    if (Each.isUncoalesced() && !Own.Traced.array(Each.Array).Name.empty())
      Strided.insert(Each.Array);
  const Multiprocessor &Gpu = Input.Parsed.job().likelyGpu();
  auto TallyWithout = [&](llvm::function_ref<bool(size_t)> IsCured) {
    Tally Cured;
    for (const TracedLaunch &Each : Own.Traced.Launches)
      Cured.add(Own.Traced, Each.Launch,
                withoutStrides(Each.Trace,
                               [&](const Site &Made) {
                                 SiteTally Counted = Own.Plain.Sites.lookup(Made);
                                 return Counted.isUncoalesced() && IsCured(Counted.Array);
                               }),
                Gpu.Costs);
    return estimate(Own, Cured, Gpu).Overall;
  };
  if (TakesAnyGain || Strided.empty())
    return Strided;
  // One array can hide behind another, so each is weighed with the others cured.
  double Best = TallyWithout([](size_t) { return true; });
  if (Best >= CostlyShare)
    return {};
  std::set<size_t> Costly;
  for (size_t Array : Strided)
    if (Best < CostlyShare * TallyWithout([&](size_t Each) { return Each != Array; }))
      Costly.insert(Array);
  return Costly.empty() ? Strided : Costly;
}

std::vector<Order> ordersFor(const Family &Kernels) {
  std::array<unsigned, 3> Most = {1, 1, 1};
  std::vector<const TracedLaunch *> All;
  for (const Family::Member &Own : Kernels.Members)
    for (const TracedLaunch &Each : Own.Traced.Launches) {
      All.push_back(&Each);
      for (auto [Largest, Extent] : llvm::zip(Most, Each.Launch.Block.Extents))
        Largest = std::max(Largest, Extent);
    }
  std::vector<Order> Orders;
  for (unsigned Planes = 1; Planes <= std::min(Most[2], WarpSize); Planes *= 2)
    for (unsigned Rows = 1; Rows <= std::min(Most[1], WarpSize / Planes); Rows *= 2)
      Orders.push_back(
          {Rows, Planes, Rows * Planes > 1 && llvm::any_of(All, [&](const TracedLaunch *Each) {
                           auto [Width, Height, Depth] = Each->Launch.Block.Extents;
                           return Each->IsGuessed || (Height > 1 && Height < Rows) ||
                                  (Depth > 1 && Depth < Planes);
                         })});
  return Orders;
}

/// The order alone, and with the loops widened. Nothing past the step limit.
std::optional<std::array<Plan, 2>> plansWith(const Family &Kernels, Order Dealt, bool Widens,
                                             const FittedCosts &Costs) {
  std::array<Plan, 2> Both = {Plan{Dealt}, Plan{Dealt, UsualBatch}};
  for (const Family::Member &Own : Kernels.Members) {
    Tally &Alone = Both[0].After.emplace_back(), &Widened = Both[1].After.emplace_back();
    for (const TracedLaunch &Each : Own.Traced.Launches) {
      std::optional<RequestTrace> Trace =
          Dealt.isPlain() ? Each.Trace : Own.Traced.trace(Each, Dealt);
      if (!Trace)
        return std::nullopt;
      Scenario Launch = Each.Launch;
      Launch.Dealt = Dealt;
      unsigned Axes = unsigned(Dealt.Rows > 1) + unsigned(Dealt.Planes > 1);
      Trace->Instructions += llvm::divideCeil(Launch.Block.threads(), WarpSize) *
                             uint64_t(Axes * InstructionsPerAxis * (Dealt.Adapts ? 2 : 1));
      Alone.add(Own.Traced, Launch, *Trace, Costs);
      if (Widens)
        Widened.add(Own.Traced, Launch, inBatches(std::move(*Trace), Own.Rows.Found), Costs);
    }
  }
  return Both;
}

/// Sets `Pinned`, and takes away the loops that the same cause keeps from being widened.
void findObstacles(const PassInput &Input, Family &Kernels) {
  auto AsRefusal = [&](const Obstacle &Found) {
    return Refusal{Reason::Lanes, Found.What, locate(Input.Parsed, *Found.Where)};
  };
  std::optional<Obstacle> InStep;
  for (Family::Member &Own : Kernels.Members) {
    Races Seen = findRaces(Own.Traced);
    for (const auto &Each :
         {findLaneDependence(Own.Traced.Code), Seen.InWarp, Seen.InBlock, Seen.Doubt})
      if (Each && !Kernels.Pinned)
        Kernels.Pinned = AsRefusal(*Each);
    for (const auto &Each : {findLockstep(Own.Traced.Code), Seen.InWarp})
      InStep = InStep ? InStep : Each;
    Own.Rows = findWalks(Own.Traced, Own.Plain, Kernels.TakesAnyGain);
  }
  std::map<Location, std::vector<Walk *>> ByText;
  for (Family::Member &Own : Kernels.Members)
    for (Walk &Each : Own.Rows.Found)
      ByText[Each.Text.First].push_back(&Each);
  for (const auto &Alike : llvm::make_second_range(ByText))
    reconcile(Alike);
  if (!InStep)
    return;
  for (Family::Member &Own : Kernels.Members)
    for (const Walk &Each : std::exchange(Own.Rows.Found, {}))
      Own.Rows.Obstacles[Each.Traced] = AsRefusal(*InStep);
}

struct Rated {
  Plan Made;
  std::vector<Times> Members;
  /// With the bank conflicts that the order cures, which alone are no reason for it.
  double Slots = 0;
};

std::optional<Rated> rate(const Family &Kernels, Plan Made, const Multiprocessor &Gpu) {
  Rated Result;
  uint64_t Before = 0, After = 0;
  for (auto [Own, Counted] : llvm::zip(Kernels.Members, Made.After)) {
    Before += Own.Plain.sectors();
    After += Counted.sectors();
    Result.Members.push_back(estimate(Own, Counted, Gpu));
    for (auto [Old, New] : llvm::zip(Own.Plain.Work, Counted.Work))
      Result.Slots += Gpu.slotsFor(New) / Gpu.slotsFor(Old);
  }
  Result.Made = std::move(Made);
  return After < Before ? std::optional(std::move(Result)) : std::nullopt;
}

/// Smaller batches follow a plan, in case it takes too many registers.
void addWithBatches(Family &Kernels, Plan Made) {
  if (Made.BatchBytes != 0 && llvm::all_of(Kernels.Members, [](const Family::Member &Own) {
        return hasRowsOf(Own, LongRowRounds);
      }))
    Made.BatchBytes = LongBatch;
  do
    Kernels.Plans.push_back(Made);
  while ((Made.BatchBytes /= 2) >= WidestAccess);
}

} // namespace

Family::Member::Member(const PassInput &Input, const Kernel &Subject, llvm::Function &Flattened,
                       bool TakesAnyGain)
    : Traced(Input, Subject, Flattened) {
  for (const TracedLaunch &Each : Traced.Launches)
    Plain.add(Traced, Each.Launch, Each.Trace, Input.Parsed.job().likelyGpu().Costs);
  Costly = costlyArraysOf(Input, *this, TakesAnyGain);
}

static void rankPlans(const PassInput &Input, Family &Kernels) {
  const Multiprocessor &Gpu = Input.Parsed.job().likelyGpu();
  Kernels.Plans.clear();
  bool HasRows = llvm::any_of(Kernels.Members,
                              [](const Family::Member &Own) { return !Own.Rows.Found.empty(); });
  std::vector<Rated> All;
  for (Order Dealt : Kernels.Pinned ? std::vector{Order()} : ordersFor(Kernels))
    if (auto Both = plansWith(Kernels, Dealt, HasRows, Gpu.Costs))
      for (Plan &Each : llvm::MutableArrayRef(*Both).take_front(HasRows ? 2 : 1))
        if (std::optional<Rated> Own = rate(Kernels, std::move(Each), Gpu))
          All.push_back(std::move(*Own));
  // A second change has to earn its risk.
  auto Merit = [&](const Rated &Each) {
    bool IsBoth = Each.Made.BatchBytes != 0 && !Each.Made.Dealt.isPlain();
    return Each.Slots * (IsBoth ? 1 + Gpu.Costs.StrideError : 1);
  };
  llvm::sort(All, [&](const Rated &A, const Rated &B) {
    return std::pair(Merit(A), A.Made.Dealt) < std::pair(Merit(B), B.Made.Dealt);
  });
  std::set<std::pair<bool, bool>> Forms;
  for (Rated &Each : All)
    if ((Kernels.TakesAnyGain || isClearGain(Each.Members, Gpu)) &&
        Forms.emplace(Each.Made.Dealt.isPlain(), Each.Made.BatchBytes == 0).second)
      addWithBatches(Kernels, std::move(Each.Made));
  if (Kernels.Plans.empty() && !All.empty())
    Kernels.Declined = noGain(All.front().Members);
}

void findPlans(const PassInput &Input, Family &Kernels) {
  findObstacles(Input, Kernels);
  rankPlans(Input, Kernels);
}

bool planWithoutLoop(const PassInput &Input, Family &Kernels, const Refusal &Cause) {
  bool IsInLoop = false;
  for (Family::Member &Own : Kernels.Members)
    std::erase_if(Own.Rows.Found, [&](const Walk &Each) {
      const Location &At = Cause.Where;
      if (At.File != Each.Text.First.File || At.Line < Each.Text.First.Line ||
          At.Line > Each.Text.Last.Line)
        return false;
      Own.Rows.Obstacles[Each.Traced] = Cause;
      return IsInLoop = true;
    });
  if (IsInLoop)
    rankPlans(Input, Kernels);
  return IsInLoop;
}

Times estimate(const Family::Member &Own, const Tally &After, const Multiprocessor &Gpu,
               Occupancy Built) {
  Times Result{.Overall = 0, .Worst = 0};
  for (auto [Number, Each] : llvm::enumerate(Own.Traced.Launches)) {
    BlockWork Old = Own.Plain.Work[Number], New = After.Work[Number];
    // The banks pass cures conflicts without a new order.
    New.Wavefronts +=
        std::max(0.0, Own.Plain.SharedWavefronts[Number] - After.SharedWavefronts[Number]);
    unsigned Threads = Each.Launch.Block.threads();
    unsigned Shared = Built.SharedBytes + Each.Launch.DynamicBytes.value_or(0);
    Old.ResidentBlocks = Gpu.residentBlocks(Threads, Built.RegistersBefore, Shared);
    New.ResidentBlocks = Gpu.residentBlocks(Threads, Built.Registers, Shared);
    // Strides that hide behind arithmetic or DRAM cost nothing, so the busiest unit must gain too.
    double Time = std::max(Gpu.slotsFor(New) / Gpu.slotsFor(Old),
                           std::min(1.0, Gpu.busiestUnit(New) / Gpu.busiestUnit(Old)));
    Result.Overall += Time / double(Own.Traced.Launches.size());
    Result.Worst = std::max(Result.Worst, Time);
  }
  return Own.Traced.Launches.empty() ? Times() : Result;
}

bool isClearGain(llvm::ArrayRef<Times> Members, const Multiprocessor &Gpu) {
  return llvm::all_of(Members, [](Times Each) { return Each.Worst <= Indifferent; }) &&
         llvm::any_of(Members,
                      [&](Times Each) { return Each.Overall * (1 + Gpu.Costs.StrideError) < 1; });
}

Refusal noGain(llvm::ArrayRef<Times> Members) {
  double Worst = std::ranges::max(Members, {}, &Times::Worst).Worst;
  double Best = std::ranges::min(Members, {}, &Times::Overall).Overall;
  return {Reason::NoGain, llvm::formatv("{0:F2}", 1 / (Worst > Indifferent ? Worst : Best)), {}};
}

bool hasRowsOf(const Family::Member &Own, unsigned Rounds) {
  return llvm::all_of(Own.Traced.Launches, [&](const TracedLaunch &Launch) {
    return llvm::all_of(Own.Rows.Found, [&](const Walk &Each) {
      LoopRuns Runs = Launch.Trace.Loops.lookup(Each.Traced->getHeader());
      return !Runs.IsSampled && (Runs.IsCutShort || Runs.Rounds >= Rounds * Runs.Entries);
    });
  });
}

} // namespace warpfit
