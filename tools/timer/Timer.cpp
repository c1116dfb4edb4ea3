// The driver loads this into each process in which CUDA_INJECTION64_PATH names it. It writes the
// time of every launch into a new file in the folder WARPFIT_TIMES. tools/front/Times.h has the format.
#include <cupti.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

// Linking CUPTI would tie every package of warpfit to it.
#define CUPTI(Name) reinterpret_cast<decltype(&(Name))>(dlsym(Library, #Name))

namespace {

using KernelRecord = CUpti_ActivityKernel9;

/// A process that is killed, or leaves through `_exit`, loses the launches of at most so long.
constexpr std::chrono::milliseconds FlushPeriod(25);
constexpr size_t BufferBytes = size_t(1) << 20;

void *Library = nullptr;
thread_local const char *ServedHere = nullptr;

class Log {
public:
  explicit Log(int File) : File(File) {}

  void write(const std::string &Lines) const {
    if (::write(File, Lines.data(), Lines.size()) != ssize_t(Lines.size()))
      std::perror("warpfit: cannot write the times of kernels");
  }

  void noteServing(uint32_t Launch, const char *Symbol) {
    std::scoped_lock Lock(Mutex);
    Served[Launch] = Symbol;
  }

  void add(uint8_t *Buffer, size_t Bytes) {
    std::scoped_lock Lock(Mutex);
    std::string Lines;
    std::map<size_t, std::string> Times;
    auto *Next = CUPTI(cuptiActivityGetNextRecord);
    for (CUpti_Activity *Record = nullptr; Next(Buffer, Bytes, &Record) == CUPTI_SUCCESS;)
      if (const auto *Kernel = reinterpret_cast<KernelRecord *>(Record);
          Record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && Kernel->end > Kernel->start) {
        auto Owner = Served.extract(Kernel->correlationId);
        size_t Kind = kindOf(*Kernel, Owner ? Owner.mapped() : "", Lines);
        Times[Kind] += " " + std::to_string(nanosecondsOf(*Kernel, bool(Owner)));
      }
    for (const auto &[Kind, Each] : Times)
      Lines += "times " + std::to_string(Kind) + Each + "\n";
    write(Lines);
  }

  /// Returns false once the log has ended. A child of `fork` has the log, but not CUPTI's threads.
  bool flush(bool IsLast) {
    if (getpid() != Process)
      return false;
    std::scoped_lock Lock(Flushing);
    if (HasEnded)
      return false;
    CUPTI(cuptiActivityFlushAll)(IsLast ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    HasEnded = IsLast;
    if (IsLast)
      write("ended\n");
    return !IsLast;
  }

private:
  size_t kindOf(const KernelRecord &Kernel, const std::string &Owner, std::string &Lines) {
    std::string Line = "kind";
    for (int Each : {Kernel.blockX, Kernel.blockY, Kernel.blockZ, Kernel.dynamicSharedMemory})
      Line += " " + std::to_string(Each);
    Line.append(" ").append(Kernel.name).append(Owner == Kernel.name ? "" : " " + Owner);
    auto [Known, IsNew] =
        Kinds.try_emplace({Line, {Kernel.gridX, Kernel.gridY, Kernel.gridZ}}, Kinds.size());
    Lines += IsNew ? Line + "\n" : "";
    return Known->second;
  }

  /// A launch of a plan starts while the one before it drains, and that time must not count twice.
  uint64_t nanosecondsOf(const KernelRecord &Kernel, bool MayStartEarly) {
    uint64_t Before = std::exchange(LastEnds[{Kernel.contextId, Kernel.streamId}], Kernel.end);
    bool Overlaps = MayStartEarly && Before > Kernel.start && Before < Kernel.end;
    return Kernel.end - (Overlaps ? Before : Kernel.start);
  }

  const int File;
  const pid_t Process = getpid();
  std::mutex Mutex, Flushing;
  bool HasEnded = false;
  std::map<std::pair<std::string, std::array<int, 3>>, size_t> Kinds;
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> LastEnds;
  std::map<uint32_t, std::string> Served;
};

/// CUPTI's threads outlive the destructors.
Log *Own = nullptr;

void lend(uint8_t **Buffer, size_t *Bytes, size_t *MaxRecords) {
  *Buffer = new uint8_t[BufferBytes];
  *Bytes = BufferBytes;
  *MaxRecords = 0;
}

void collect(CUcontext /*Context*/, uint32_t /*Stream*/, uint8_t *Buffer, size_t /*Bytes*/,
             size_t Used) {
  Own->add(Buffer, Used);
  delete[] Buffer;
}

void noteLaunch(void * /*Data*/, CUpti_CallbackDomain /*Domain*/, CUpti_CallbackId /*Id*/,
                const void *Details) {
  const auto &Call = *static_cast<const CUpti_CallbackData *>(Details);
  if (ServedHere && Call.callbackSite == CUPTI_API_ENTER)
    Own->noteServing(Call.correlationId, ServedHere);
}

bool watchLaunches() {
  CUpti_SubscriberHandle Handle = nullptr;
  if (CUPTI(cuptiSubscribe)(&Handle, noteLaunch, nullptr) != CUPTI_SUCCESS)
    return false;
  for (CUpti_CallbackId Each :
       {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
        CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz})
    CUPTI(cuptiEnableCallback)(1, Handle, CUPTI_CB_DOMAIN_DRIVER_API, Each);
  return true;
}

/// The thread takes none of the program's signals.
void flushRegularly() {
  sigset_t All, Before;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Before);
  std::thread([] {
    do
      std::this_thread::sleep_for(FlushPeriod);
    while (Own->flush(/*IsLast=*/false));
  }).detach();
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
}

int fail(const std::string &Cause) {
  Own->write("failed " + Cause + "\n");
  return 0;
}

} // namespace

/// The runtime says here which kernel this thread's next launches are for. Null for none.
extern "C" void warpfitServe(const char *Symbol) {
  static const bool Watches = Own && Library && watchLaunches();
  ServedHere = Watches ? Symbol : nullptr;
}

// NOLINTNEXTLINE(readability-identifier-naming): the driver calls it by this name.
extern "C" int InitializeInjection() {
  const char *Folder = std::getenv("WARPFIT_TIMES");
  if (Own || !Folder)
    return Own ? 1 : 0;
  std::string Path = Folder + std::string("/XXXXXX");
  int File = mkostemp(Path.data(), O_APPEND | O_CLOEXEC);
  if (File < 0) {
    std::perror(("warpfit: cannot time kernels: " + std::string(Folder)).c_str());
    return 0;
  }
  Own = new Log(File);
  for (std::string Place :
       {"", CUPTI_FOLDER "/", "/usr/local/cuda/lib64/", "/usr/local/cuda/extras/CUPTI/lib64/"})
    Library = Library ? Library : dlopen(Place.append(CUPTI_LIBRARY).c_str(), RTLD_NOW);
  if (!Library)
    return fail("CUPTI is missing: put the folder of " CUPTI_LIBRARY " into LD_LIBRARY_PATH");
  if (CUPTI(cuptiActivityRegisterCallbacks)(lend, collect) != CUPTI_SUCCESS ||
      CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) != CUPTI_SUCCESS)
    return fail("CUPTI does not start: another profiler may be running, or the driver is too old");
  std::atexit([] { Own->flush(/*IsLast=*/true); });
  flushRegularly();
  return 1;
}
