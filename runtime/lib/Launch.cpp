// The entry point: finds the selector for a launch, and makes sure that the kernel runs whatever fails.
#include "Report.h"
#include "Selector.h"
#include "Settings.h"

#include <algorithm>
#include <cstdlib>
#include <list>
#include <mutex>

namespace warpfit::runtime {
namespace {

/// The keys that a kernel keeps in each context. The one that was used least recently goes.
constexpr size_t MaxKeys = 8;

struct Site {
  std::mutex Mutex;
  SiteReport Report;
  /// By context, most recent first. Those of a context that was reset stay, as nothing can free them.
  std::map<uint64_t, std::list<std::pair<std::string, Selector>>> Selectors;

  Selector &selectorFor(const Request &Launch) {
    uint64_t Context = currentContext();
    std::string Key = Launch.key(Context);
    auto &Recent = Selectors[Context];
    auto Found = std::find_if(Recent.begin(), Recent.end(),
                              [&](const auto &Each) { return Each.first == Key; });
    if (Found != Recent.end()) {
      Recent.splice(Recent.begin(), Recent, Found);
    } else {
      Recent.resize(std::min(Recent.size(), MaxKeys - 1));
      Recent.emplace_front(std::move(Key), Selector());
    }
    return Recent.front().second;
  }
};

class Sites {
public:
  /// Never destroyed: by then the CUDA runtime may be gone.
  static Sites &all() {
    static auto *Instance = new Sites;
    return *Instance;
  }

  Site &of(const protocol::Launch &Launch) {
    std::scoped_lock Lock(Mutex);
    auto [Entry, IsNew] =
        ByKernel.try_emplace(Launch.Functions[static_cast<size_t>(protocol::Variant::Planned)]);
    if (IsNew)
      Entry->second.Report.Kernel = Launch.Kernel;
    return Entry->second;
  }

private:
  Sites() {
    if (!settings().ReportPath.empty())
      std::atexit([] { all().report(); });
  }

  void report() {
    std::scoped_lock Lock(Mutex);
    std::vector<SiteReport> Reports;
    for (auto &[Kernel, Each] : ByKernel) {
      std::scoped_lock SiteLock(Each.Mutex);
      Reports.push_back(Each.Report);
    }
    writeReport(settings().ReportPath, Reports);
  }

  std::mutex Mutex;
  std::map<const void *, Site> ByKernel;
};

/// While another thread captures a graph, an allocation here would otherwise spoil its capture.
class RelaxedCapture {
public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&Mode); }
  RelaxedCapture(const RelaxedCapture &) = delete;
  RelaxedCapture &operator=(const RelaxedCapture &) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&Mode); }

private:
  cudaStreamCaptureMode Mode = cudaStreamCaptureModeRelaxed;
};

void launchThrough(Site &Kernel, Request &Launch) {
  Selector *Chooser = nullptr;
  RelaxedCapture Relaxed;
  try {
    // A graph is replayed without any host code that could check a plan.
    cudaStreamCaptureStatus Capture = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(Launch->Stream, &Capture));
    if (Capture != cudaStreamCaptureStatusNone)
      return;
    Chooser = &Kernel.selectorFor(Launch);
    Chooser->launch(Launch);
  } catch (const std::exception &Failure) {
    if (Chooser)
      Chooser->giveUp(Launch->Kernel, Failure.what());
    if (!Launch.hasFailed())
      cudaGetLastError();
  }
  if (Launch.wasPlanned()) {
    ++Kernel.Report.PlannedLaunches;
    Kernel.Report.Strategy = Chooser->strategy().Name;
    Kernel.Report.PlanBytes = std::max(Kernel.Report.PlanBytes, Chooser->planBytes());
  }
}

} // namespace
} // namespace warpfit::runtime

void warpfitLaunch(const warpfit::protocol::Launch *Request) {
  using namespace warpfit::runtime;
  Site &Kernel = Sites::all().of(*Request);
  warpfit::runtime::Request Launch(*Request);
  {
    std::scoped_lock Lock(Kernel.Mutex);
    ++Kernel.Report.Launches;
    // Thrust would clear an error that the program has yet to see.
    if (!settings().IsOff && cudaPeekAtLastError() == cudaSuccess)
      launchThrough(Kernel, Launch);
  }
  if (!Launch.isEnqueued())
    Request->Enqueue(Request->Closure, warpfit::protocol::Variant::Original, nullptr);
}
