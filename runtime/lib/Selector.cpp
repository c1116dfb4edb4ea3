#include "Selector.h"

#include "Settings.h"

#include <algorithm>
#include <cmath>

namespace warpfit::runtime {
namespace {

using namespace std::chrono_literals;

/// Planning costs a few launches and a few milliseconds. A site must have run for several times that.
constexpr uint64_t MinLaunches = 32;
constexpr double MinTotalTime = 20'000;
/// The checks alone take about this long.
constexpr double MinKernelTime = 20;
constexpr unsigned SamplesPerTiming = 2;
/// A plan must win by more than the noise of a timing.
constexpr double MaxTimeRatio = 0.97;
constexpr uint64_t RetimeEvery = 16;
constexpr unsigned MaxDoublings = 20;

/// A host that runs far ahead of the device would never see a timing. After two more launches it
/// pauses, which costs the device nothing, since those are still queued.
constexpr unsigned LaunchesBeforeWaiting = 2;
constexpr auto Patience = 20ms;

std::string microseconds(double Time) { return std::to_string(std::lround(Time)) + " us"; }

} // namespace

void Selector::launch(Request &Launch) {
  const Strategy *Forced = settings().Forced;
  ++Launches;
  if (Idle > 0 || (!Forced && Launches < MinLaunches)) {
    Idle -= std::min<uint64_t>(Idle, 1);
    return Launch.enqueue(protocol::Variant::Original);
  }
  if (Next >= Step::Trial && Work->isStale())
    throw std::runtime_error("the indices changed");

  if (Awaiting && Timer) {
    bool Waits = Next != Step::Serve && (Forced || ++*Awaiting > LaunchesBeforeWaiting);
    if (std::optional<double> Time = Timer->read(Waits ? Patience : 0ms)) {
      Awaiting.reset();
      conclude(Launch, *Time);
    }
  }
  if (Next == Step::Serve && (Forced || Awaiting || Launches % RetimeEvery != 0))
    return Work->serve(Launch);
  if (Awaiting || Idle > 0)
    return Launch.enqueue(protocol::Variant::Original);

  if (Forced && Next == Step::Time) {
    Chosen = Forced;
    Next = Step::Survey;
  }
  if (!Timer)
    Timer.emplace();
  Timer->start(Launch->Stream);
  take(Launch);
  Timer->stop(Launch->Stream);
  Awaiting = 0;
}

void Selector::take(Request &Launch) {
  switch (Next) {
  case Step::Time:
    return Launch.enqueue(protocol::Variant::Original);
  case Step::Survey:
    Work = std::make_unique<Planner>();
    return Work->survey(Launch);
  case Step::Hash:
  case Step::Rehash:
    return Work->watch(Launch);
  case Step::Record:
    return Work->record(Launch);
  case Step::Fill:
  case Step::Trial:
  case Step::Serve:
    return Work->serve(Launch);
  }
}

void Selector::conclude(const Request &Launch, double Time) {
  bool IsForced = settings().Forced != nullptr;
  switch (Next) {
  case Step::Time:
    return concludeTiming(Time);
  case Step::Survey:
    Next = IsForced ? Step::Record : Step::Hash;
    return;
  case Step::Hash:
    Next = Step::Rehash;
    return;
  case Step::Rehash:
    if (Work->indicesChanged())
      throw std::runtime_error("the indices do not hold still");
    if (Work->valuesChanged() && !Chosen->SuitsChangingValues)
      throw std::runtime_error("the gathered values change, so copying them would not pay");
    Next = Step::Record;
    return;
  case Step::Record:
    Work->build(*Chosen, Launch);
    log(Launch->Kernel, std::string("built a ") + Chosen->Name + " plan of " +
                            std::to_string(planBytes()) + " bytes");
    Next = IsForced ? Step::Serve : Step::Fill;
    return;
  case Step::Fill:
    Next = Step::Trial;
    return;
  case Step::Trial:
  case Step::Serve:
    return concludePlanned(Launch, Time);
  }
}

void Selector::concludeTiming(double Time) {
  OriginalTime = Samples == 0 ? Time : std::min(OriginalTime, Time);
  if (++Samples < SamplesPerTiming)
    return;
  Samples = 0;
  if (OriginalTime < MinKernelTime)
    throw std::runtime_error("the kernel takes only " + microseconds(OriginalTime));
  if (auto Needed = uint64_t(MinTotalTime / OriginalTime); Launches < Needed)
    Idle = Needed - Launches;
  else
    Next = Step::Survey;
}

void Selector::concludePlanned(const Request &Launch, double Time) {
  std::string Times = std::string(Chosen->Name) + " takes " + microseconds(Time) +
                      " and the original " + microseconds(OriginalTime);
  Losses = Time < MaxTimeRatio * OriginalTime ? 0 : Losses + 1;
  if (Losses >= SamplesPerTiming)
    throw std::runtime_error(Times);
  if (Losses == 0 && Next == Step::Trial) {
    log(Launch->Kernel, "keeps the plan: " + Times);
    Next = Step::Serve;
  }
}

void Selector::giveUp(const char *Kernel, const std::string &Why) {
  Work.reset();
  Awaiting.reset();
  Next = Step::Time;
  Samples = Losses = 0;
  Idle = settings().Forced ? 0 : (8 * MinLaunches) << std::min(Failures++, MaxDoublings);
  log(Kernel, "runs the original: " + Why);
}

} // namespace warpfit::runtime
