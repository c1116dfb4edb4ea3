// The driver loads this into a program when CUDA_INJECTION64_PATH names it. At exit, it appends to
// the file that WARPFIT_TIMES names a line for each kernel: its nanoseconds in all, and its symbol.
#include <cupti.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <string>

#include <dlfcn.h>

// Linking CUPTI would tie every package of warpfit to it.
#define CUPTI(Name) reinterpret_cast<decltype(&(Name))>(dlsym(Library, #Name))

namespace {

void *Library = nullptr;
std::mutex Adding;
std::map<std::string, uint64_t> Nanoseconds;

void lend(uint8_t **Buffer, size_t *Bytes, size_t *MaxRecords) {
  *Bytes = size_t(4) << 20;
  *Buffer = new uint8_t[*Bytes];
  *MaxRecords = 0;
}

void collect(CUcontext /*Context*/, uint32_t /*Stream*/, uint8_t *Buffer, size_t /*Bytes*/,
             size_t Used) {
  std::scoped_lock Lock(Adding);
  auto *Next = CUPTI(cuptiActivityGetNextRecord);
  for (CUpti_Activity *Record = nullptr; Next(Buffer, Used, &Record) == CUPTI_SUCCESS;)
    if (Record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
      if (auto *Kernel = reinterpret_cast<CUpti_ActivityKernel9 *>(Record);
          Kernel->end > Kernel->start)
        Nanoseconds[Kernel->name] += Kernel->end - Kernel->start;
  delete[] Buffer;
}

void report() {
  CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  std::scoped_lock Lock(Adding);
  std::ofstream Out(std::getenv("WARPFIT_TIMES"), std::ios::app);
  for (const auto &[Symbol, Time] : Nanoseconds)
    Out << std::to_string(Time) << ' ' << Symbol << '\n' << std::flush;
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the driver calls it by this name.
extern "C" int InitializeInjection() {
  for (const char *Path : {CUPTI_LIBRARY, CUPTI_FOLDER "/" CUPTI_LIBRARY})
    Library = Library ? Library : dlopen(Path, RTLD_NOW);
  if (!Library || !std::getenv("WARPFIT_TIMES") ||
      CUPTI(cuptiActivityRegisterCallbacks)(lend, collect) != CUPTI_SUCCESS ||
      CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) != CUPTI_SUCCESS) {
    std::fputs("warpfit: cannot time kernels: " CUPTI_LIBRARY " is missing or in use\n", stderr);
    return 0;
  }
  std::atexit(report);
  return 1;
}
