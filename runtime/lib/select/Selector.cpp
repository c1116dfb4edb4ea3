#include "Selector.h"

#include "Attempt.h"
#include "Threads.h"
#include "launch/Serving.h"
#include "launch/Settings.h"

namespace warpfit::runtime {
namespace {

/// Even a timing is not worth it for fewer.
constexpr uint64_t MinLaunches = 32;
constexpr size_t SamplesPerTiming = 2;
constexpr uint64_t LaunchesBetweenPolls = 7;
/// The checks alone take about this many microseconds.
constexpr double MinKernelTime = 20;
constexpr uint64_t Backoff = 4;
/// A kernel that gained nothing runs at least this long before it pays for another survey.
constexpr double MinPause = 1'000'000;

std::atomic<bool> IsInLockstep;

/// Returns whether the cause of its end lies with the kernel.
bool plan(const SavedRequest &Like, Context &Home, Relay &Shared, Account &Costs,
          SiteReport &Report) try {
  Home.makeCurrent();
  Serving ForTheTimer(*Like);
  Background Own(Home, Shared.Thread);
  Attempt(Like, Shared, Own, Costs, Report).run();
} catch (const Interruption &Why) {
  if (!isClosed())
    log(Report.kernel(), std::string("frees its memory: ") + Why.what());
  return false;
} catch (const std::exception &Why) {
  logFallback(Report.kernel(), Why);
  return true;
}

} // namespace

Selector::Selector(Context &Home, SiteReport &Report)
    : Home(Home), Report(Report), Idle(isForced() ? 0 : MinLaunches) {}

Selector::~Selector() {
  if (Planning)
    Planning->Thread.IsDismissed = true;
}

Selector::Length Selector::launch(Request &Launch) {
  std::unique_lock Lock(Turn, std::try_to_lock);
  if (!Lock)
    return Length::Unknown;
  ++Costs->Launches;
  if (Idle > 0) {
    --Idle;
    return Known;
  }
  try {
    RelaxedCapture Relaxed;
    step(Launch);
  } catch (const std::exception &Why) {
    logFallback(Report.kernel(), Why);
    Launch.clearOwnError();
    Timers.clear();
    if (!Planning)
      backOff();
  }
  return Known;
}

void Selector::step(Request &Launch) {
  bool Waits = isForced() || IsInLockstep;
  if (Planning && Waits)
    Planning->awaitPlanning();
  if (Planning && Planning->ending() != Relay::Ending::None) {
    if (std::exchange(Planning, nullptr)->ending() == Relay::Ending::Failed)
      backOff();
    else
      Idle = isForced() ? 0 : std::max(MinLaunches, Costs->launchesUntil(Costs->surveyCost()));
    if (Idle > 0)
      return;
  }
  if (!Planning && !IsTimed && !isForced())
    return time(Launch);
  if (!Planning) {
    if (currentUse().Evictions != 0)
      return;
    startPlanning(Launch);
    if (Waits)
      Planning->awaitPlanning();
  }
  Planning->offer(Launch);
}

void Selector::time(Request &Launch) {
  if (Timers.size() < SamplesPerTiming) {
    const Stopwatch &Timer = Timers.emplace_back();
    Timer.start(Launch->Stream);
    Launch.enqueue();
    Timer.stop(Launch->Stream);
    return;
  }
  if (!Timers.back().isDone()) {
    Idle = LaunchesBetweenPolls;
    return;
  }
  double Least = Timers.front().microseconds();
  for (const Stopwatch &Each : std::exchange(Timers, {}))
    Least = std::min(Least, Each.microseconds());
  Report.noteOriginalTime(Costs->OriginalTime = Least);
  Known = Least < MinKernelTime ? Length::TooShort : Length::LongEnough;
  if (Known == Length::TooShort)
    throw std::runtime_error("the kernel takes only " + microseconds(Least));
  IsTimed = true;
  Idle = Costs->launchesUntil(Costs->surveyCost());
}

void Selector::startPlanning(const Request &Launch) {
  auto Fresh = std::make_shared<Relay>();
  // An eviction waits for this count, so it must not begin only on the new thread.
  std::shared_ptr<DeviceUse> Counted(&currentUse(), [](DeviceUse *Use) { --Use->PlanningThreads; });
  ++Counted->PlanningThreads;
  startThread(Fresh->Thread, [Fresh, Counted, Like = std::make_shared<SavedRequest>(Launch),
                              Costs = Costs, &Home = Home, &Report = Report]() mutable {
    Fresh->end(plan(*Like, Home, *Fresh, *Costs, Report));
    Counted.reset();
  });
  Planning = std::move(Fresh);
}

void Selector::backOff() {
  IsTimed = false;
  uint64_t Pause = Known == Length::LongEnough ? uint64_t(MinPause / Costs->OriginalTime) : 0;
  Idle = isForced() ? 0 : std::max(Backoff * Costs->Launches, Pause);
}

void planInLockstep() { IsInLockstep = true; }

} // namespace warpfit::runtime
