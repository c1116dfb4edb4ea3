#include "Relay.h"

#include "launch/Serving.h"

#include <thread>

namespace warpfit::runtime {
namespace {

using namespace std::chrono_literals;

/// How soon a thread that waits for launches notices an interruption.
constexpr auto Tick = 20ms;
/// `awaitPlanning` gives the last errand so long, once, and the thread's own stream so long.
constexpr auto ErrandPatience = 20ms;
constexpr auto StreamPatience = 1s;
/// CUDA blocks a launch when about so many are ahead of it.
constexpr double MaxQueuedLaunches = 1024;

/// A launch that finds that queue full holds a lock of the driver, and the next one takes it again at
/// once. A planning thread that seems stuck gets a gap between two.
void makeWay(Signals &Thread) {
  constexpr auto StuckTime = 2ms;
  constexpr auto Gap = 50us;
  Clock::time_point Since = Thread.RunningSince, Now = Clock::now();
  if (Since < Now - StuckTime && Thread.RunningSince.compare_exchange_strong(Since, Now))
    std::this_thread::sleep_for(Gap);
}

} // namespace

void Relay::offer(Request &Launch) {
  makeWay(Thread);
  std::unique_lock Lock(Mutex);
  bool Wakes = ++Offered == WakeAt;
  bool IsPosted = Taken < Posted.size();
  if (!Failure && (IsPosted || Credit > 0)) {
    std::shared_ptr<Errand> Kept = Standing;
    const Errand &Do = IsPosted ? Posted[Taken].Do : *Kept;
    const Stopwatch *Timer = IsPosted ? Posted[Taken].Timer : nullptr;
    cudaEvent_t Marker = LastUse->get();
    Credit -= IsPosted ? 0 : 1;
    IsInErrand = true;
    Lock.unlock();

    std::exception_ptr Thrown;
    try {
      Serving ForTheTimer(Launch);
      if (Timer)
        Timer->start(Launch->Stream);
      Do(Launch);
      if (Timer)
        Timer->stop(Launch->Stream);
    } catch (const std::exception &) {
      Thrown = std::current_exception();
      Launch.clearOwnError();
    }
    cudaEventRecord(Marker, Launch->Stream);

    Lock.lock();
    IsInErrand = false;
    ++Errands;
    Taken += IsPosted ? 1 : 0;
    Failure = Failure ? Failure : std::move(Thrown);
    Wakes |= IsPosted || Failure;
  }
  if (Wakes)
    Changed.notify_all();
}

void Relay::awaitPlanning() {
  std::unique_lock Lock(Mutex);
  auto Start = Clock::now();
  auto Deadline = std::exchange(LastAwaited, Errands) == Errands ? Start : Start + ErrandPatience;
  while (Ended == Ending::None && !wantsLaunches()) {
    if (LastUse && !LastUse->isReached()
            ? Clock::now() >= Deadline
            : Clock::now() - StreamPatience > Thread.WaitingSince.load())
      return;
    Changed.wait_for(Lock, pauseAfter(Start));
  }
}

void Relay::end(bool Failed) {
  std::scoped_lock Lock(Mutex);
  Ended = Failed ? Ending::Failed : Ending::Interrupted;
  Changed.notify_all();
}

Borrower::Borrower(Relay &Shared, Background &Own, const Account &Costs)
    : Shared(Shared), Own(Own), Costs(Costs) {
  std::scoped_lock Lock(Shared.Mutex);
  Shared.LastUse = &LastUse;
}

Borrower::~Borrower() {
  withdraw();
  std::scoped_lock Lock(Shared.Mutex);
  Shared.LastUse = nullptr;
}

std::vector<double> Borrower::borrow(const std::vector<Errand> &Errands) {
  std::vector<Stopwatch> Timers(Errands.size());
  {
    std::scoped_lock Lock(Shared.Mutex);
    Shared.Posted.clear();
    Shared.Taken = 0;
    for (size_t Each = 0; Each < Errands.size(); ++Each)
      Shared.Posted.push_back({Errands[Each], &Timers[Each]});
    Shared.Changed.notify_all();
  }
  await([&] { return Shared.Taken == Errands.size(); }, [&] { return Timers.back().isDone(); });
  std::vector<double> Times;
  Times.reserve(Timers.size());
  for (const Stopwatch &Each : Timers)
    Times.push_back(Each.microseconds());
  return Times;
}

void Borrower::stand(Errand Standing, uint64_t Credit) {
  std::scoped_lock Lock(Shared.Mutex);
  Shared.Standing = std::make_shared<Errand>(std::move(Standing));
  Shared.Credit = Credit;
}

void Borrower::letPass(uint64_t Launches) {
  {
    std::scoped_lock Lock(Shared.Mutex);
    Shared.WakeAt = Shared.Offered + Launches;
    Shared.Changed.notify_all();
  }
  await([&] { return Shared.Offered >= Shared.WakeAt; }, [] { return true; });
}

void Borrower::withdraw() {
  std::unique_lock Lock(Shared.Mutex);
  // This turns launches away, and keeps what a running errand refers to.
  Shared.Failure = std::make_exception_ptr(Interruption("the errands are withdrawn"));
  while (Shared.IsInErrand)
    Shared.Changed.wait(Lock);
  Shared.Posted.clear();
  Shared.Taken = Shared.Credit = Shared.WakeAt = 0;
  Shared.Failure = nullptr;
  Lock.unlock();
  Own.outlast([&] { return LastUse.isReached(); });
}

void Borrower::await(const std::function<bool()> &IsMet, const std::function<bool()> &IsDone) try {
  for (auto Since = Clock::now();;) {
    std::unique_lock Lock(Shared.Mutex);
    Shared.Thread.pausing([&] {
      if (!IsMet()) {
        Shared.Changed.wait_for(Lock, Tick, [&] { return Shared.Failure || IsMet(); });
        Since = Clock::now();
      } else if (!Shared.Failure) {
        Shared.Changed.wait_for(Lock, pauseAfter(Since));
      }
    });
    if (Shared.Failure)
      std::rethrow_exception(Shared.Failure);
    bool WasMet = IsMet(), IsInErrand = Shared.IsInErrand;
    uint64_t Offered = Shared.Offered, Errands = Shared.Errands;
    Lock.unlock();

    Own.checkpoint();
    checkIdle(Offered, Errands, IsInErrand);
    if (WasMet && IsDone())
      return;
  }
} catch (const std::exception &) {
  withdraw();
  throw;
}

void Borrower::checkIdle(uint64_t Offered, uint64_t Errands, bool IsInErrand) {
  auto Now = Clock::now();
  auto TimeOf = [&](double Launches) {
    return std::chrono::duration_cast<Clock::duration>(Launches * Costs.OriginalTime * 1us);
  };
  // A launch without an errand leaves no event, and the host may be far ahead of it.
  double Originals = double(Offered - SeenOffered) - double(Errands - SeenErrands);
  if (Errands != SeenErrands)
    BusyUntil = Now;
  if (Offered != SeenOffered || IsInErrand || !LastUse.isReached())
    BusyUntil =
        std::min(std::max(BusyUntil, Now) + TimeOf(Originals), Now + TimeOf(MaxQueuedLaunches));
  SeenOffered = Offered;
  SeenErrands = Errands;
  if (Now > BusyUntil + MaxIdleTime)
    throw Interruption("the kernel is idle");
}

} // namespace warpfit::runtime
