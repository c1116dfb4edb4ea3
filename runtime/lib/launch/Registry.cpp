#include "Registry.h"

#include "Settings.h"
#include "device/Modules.h"
#include "select/Threads.h"

#include <cstdlib>
#include <thread>

namespace warpfit::runtime {
namespace {

/// The keys that a kernel keeps in each context. The one that was used least recently goes.
constexpr size_t MaxKeys = 16;
/// After so many launches that were too short or had a new key, only one in so many is looked at.
constexpr uint64_t QuietLaunches = 64;

std::atomic<unsigned> AwaitedLoads;

/// Loading a module would wait for the stream anyway, but without a bound.
bool drains(cudaStream_t Stream) {
  constexpr std::chrono::seconds Patience(1);
  for (auto Start = Clock::now(); Clock::now() - Start < Patience; std::this_thread::yield())
    if (isOver(cudaStreamQuery(Stream)))
      return true;
  return false;
}

struct Kernels {
  std::mutex Mutex;
  std::map<const void *, KernelState> ByRecorder;

  std::vector<KernelState *> all() {
    std::scoped_lock Lock(Mutex);
    std::vector<KernelState *> Known;
    Known.reserve(ByRecorder.size());
    for (auto &[Recorder, Each] : ByRecorder)
      Known.push_back(&Each);
    return Known;
  }
};

Kernels &kernels();

void report() {
  std::vector<const SiteReport *> Reports;
  for (KernelState *Each : kernels().all())
    Reports.push_back(&Each->Report);
  writeReport(settings().ReportPath, Reports);
}

/// Never destroyed: by then the CUDA runtime may be gone.
Kernels &kernels() {
  static Kernels *All = [] {
    if (!settings().ReportPath.empty())
      std::atexit(report);
    return new Kernels;
  }();
  return *All;
}

} // namespace

KernelState::KernelState(const protocol::Launch &First) : Report(First.Kernel) {
  std::copy_n(First.Functions, Functions.size(), Functions.begin());
  try {
    auto Read = std::make_unique<Description>(First.Description, First.Arguments);
    Request(First, *Read).checkFields();
    Described = std::move(Read);
  } catch (const std::exception &Failure) {
    logFallback(First.Kernel, Failure);
  }
  if (!Described || settings().IsOff)
    QuietUntil = UINT64_MAX;
}

void KernelState::launch(Request &Launch) {
  // The runtime would take the blame for an error that the program has yet to see.
  if (isClosed() || cudaPeekAtLastError() != cudaSuccess)
    return;
  try {
    // A graph is replayed without any host code that could check a plan.
    cudaStreamCaptureStatus Capture = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(Launch->Stream, &Capture));
    Context &Home = Context::current();
    bool IsCaptured = Capture != cudaStreamCaptureStatusNone;
    if (!isLoaded(Home, IsCaptured ? nullptr : Launch->Stream))
      return considerQuiet(Selector::Length::Unknown, /*IsNew=*/true);
    if (IsCaptured || commons().IsPaused)
      return;
    bool IsNew = false;
    Selector::Length Known = selectorFor(Home, Launch, IsNew)->launch(Launch);
    considerQuiet(Known, IsNew);
  } catch (const std::exception &Failure) {
    logFallback(Report.kernel(), Failure);
    Launch.clearOwnError();
  }
}

KernelState::Code KernelState::exchange(Context &Home, Code Expected, Code Next) {
  std::scoped_lock Lock(Mutex);
  Code &Variants = ByContext[&Home].Variants;
  return Variants == Expected ? std::exchange(Variants, Next) : Variants;
}

bool KernelState::isLoaded(Context &Home, cudaStream_t Stream) {
  if (Code Before = exchange(Home, Code::NeverLaunched, Code::Missing);
      Before != Code::NeverLaunched)
    return Before == Code::Loaded;
  RelaxedCapture Relaxed;
  if (mayLoadAlong(Functions[size_t(Variant::Original)]) &&
      (Home.HasOwnKernels || !Stream || drains(Stream))) {
    loadVariants(Home);
    return true;
  }
  log(Report.kernel(),
      "runs the original until a cudaDeviceSynchronize, since loading its variants now could hang");
  ++AwaitedLoads;
  exchange(Home, Code::Missing, Code::Awaited);
  return false;
}

void KernelState::loadVariants(Context &Home) {
  if (!Home.HasOwnKernels)
    loadOwnKernels();
  Home.HasOwnKernels = true;
  for (const void *Each : Functions)
    if (Each)
      load(Each);
  exchange(Home, Code::Missing, Code::Loaded);
}

void KernelState::catchUpOnLoading() try {
  Context &Home = Context::current();
  if (exchange(Home, Code::Awaited, Code::Missing) != Code::Awaited)
    return;
  --AwaitedLoads;
  loadVariants(Home);
  QuietUntil = HopelessInARow = 0;
} catch (const std::exception &Failure) {
  logFallback(Report.kernel(), Failure);
  cudaGetLastError();
}

std::shared_ptr<Selector> KernelState::selectorFor(Context &Home, const Request &Launch,
                                                   bool &IsNew) {
  std::string Key = Launch.key();
  // A selector destroys events, so it must go after the lock does.
  std::list<Entry> Forgotten;
  std::scoped_lock Lock(Mutex);
  std::list<Entry> &Recent = ByContext[&Home].Selectors;
  auto Found = std::find_if(Recent.begin(), Recent.end(),
                            [&](const Entry &Each) { return Each.Key == Key; });
  IsNew = Found == Recent.end();
  if (IsNew)
    Recent.push_front({std::move(Key), std::make_shared<Selector>(Home, Report)});
  else
    Recent.splice(Recent.begin(), Recent, Found);
  if (Recent.size() > MaxKeys)
    Forgotten.splice(Forgotten.end(), Recent, std::prev(Recent.end()));
  return Recent.front().Chooser;
}

void KernelState::considerQuiet(Selector::Length Known, bool IsNew) {
  if (Known == Selector::Length::LongEnough)
    HasLongLaunches = true;
  if (HasLongLaunches || isForced() || (Known == Selector::Length::Unknown && !IsNew)) {
    HopelessInARow = 0;
    return;
  }
  // The gaps differ, or a long launch in a fixed cycle of short ones might never be met.
  if (uint64_t Count = ++HopelessInARow; Count > QuietLaunches)
    QuietUntil = Report.launches() + QuietLaunches + (Count % QuietLaunches);
}

KernelState &stateOf(const protocol::Launch &Launch) {
  if (void *Known = __atomic_load_n(Launch.State, __ATOMIC_ACQUIRE))
    return *static_cast<KernelState *>(Known);
  std::scoped_lock Lock(kernels().Mutex);
  KernelState &Own =
      kernels()
          .ByRecorder.try_emplace(Launch.Functions[size_t(Variant::Recording)], Launch)
          .first->second;
  __atomic_store_n(Launch.State, &Own, __ATOMIC_RELEASE);
  return Own;
}

void loadAwaitedKernels() {
  if (AwaitedLoads == 0 || isClosed() || Background::current() ||
      cudaPeekAtLastError() != cudaSuccess)
    return;
  RelaxedCapture Relaxed;
  for (KernelState *Each : kernels().all())
    Each->catchUpOnLoading();
}

} // namespace warpfit::runtime
