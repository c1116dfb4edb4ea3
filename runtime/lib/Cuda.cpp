#include "Cuda.h"

#include "Settings.h"

#include <cuda.h>

#include <map>
#include <mutex>
#include <thread>

namespace warpfit::runtime {
namespace {

/// Going through the runtime API keeps programs from having to link the driver's library.
template <class Function> Function *driverFunction(const char *Name) {
  constexpr unsigned SinceVersion = 12000;
  void *Found = nullptr;
  check(cudaGetDriverEntryPointByVersion(Name, &Found, SinceVersion, cudaEnableDefault, nullptr));
  if (!Found)
    throw std::runtime_error(std::string("the driver lacks ") + Name);
  return reinterpret_cast<Function *>(Found);
}

/// The bytes that plans may still take in each context.
class Budgets {
public:
  void take(uint64_t Context, size_t Bytes) {
    std::scoped_lock Lock(Mutex);
    auto Entry = Left.find(Context);
    if (Entry == Left.end()) {
      size_t Free = 0, Total = 0;
      check(cudaMemGetInfo(&Free, &Total));
      Entry = Left.emplace(Context, settings().MemoryBudget.value_or(Free / 10)).first;
    }
    if (Bytes > Entry->second)
      throw std::runtime_error("a plan would exceed the memory budget");
    Entry->second -= Bytes;
  }

  void giveBack(uint64_t Context, size_t Bytes) {
    std::scoped_lock Lock(Mutex);
    Left[Context] += Bytes;
  }

private:
  std::mutex Mutex;
  std::map<uint64_t, size_t> Left;
};

Budgets &budgets() {
  static auto *All = new Budgets;
  return *All;
}

} // namespace

void check(cudaError_t Status) {
  if (Status != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(Status));
}

uint64_t currentContext() {
  static auto *GetId = driverFunction<decltype(cuCtxGetId)>("cuCtxGetId");
  unsigned long long Id = 0;
  if (GetId(nullptr, &Id) != CUDA_SUCCESS)
    throw std::runtime_error("this thread has no context");
  return Id;
}

std::optional<Extent> allocationOf(uint64_t Address) {
  static auto *GetRange = driverFunction<decltype(cuMemGetAddressRange)>("cuMemGetAddressRange");
  CUdeviceptr Base = 0;
  size_t Bytes = 0;
  if (GetRange(&Base, &Bytes, Address) != CUDA_SUCCESS)
    return std::nullopt;
  return Extent{Base, Base + Bytes};
}

Buffer::Buffer(size_t Bytes) {
  uint64_t Context = currentContext();
  budgets().take(Context, Bytes);
  void *Raw = nullptr;
  cudaError_t Status = cudaMalloc(&Raw, Bytes);
  if (Status != cudaSuccess)
    budgets().giveBack(Context, Bytes);
  check(Status);
  Memory = {Raw, Release{Bytes, Context}};
}

void Buffer::Release::operator()(void *Memory) const {
  cudaFree(Memory);
  budgets().giveBack(Context, Bytes);
}

Stopwatch::Stopwatch() {
  for (Event *Each : {&Start, &Stop}) {
    cudaEvent_t Created = nullptr;
    check(cudaEventCreate(&Created));
    Each->reset(Created);
  }
}

std::optional<double> Stopwatch::read(std::chrono::milliseconds Patience) const {
  auto Deadline = std::chrono::steady_clock::now() + Patience;
  while (cudaEventQuery(Stop.get()) == cudaErrorNotReady) {
    cudaGetLastError();
    if (std::chrono::steady_clock::now() >= Deadline)
      return std::nullopt;
    std::this_thread::yield();
  }
  float Milliseconds = 0;
  check(cudaEventElapsedTime(&Milliseconds, Start.get(), Stop.get()));
  return 1000.0 * Milliseconds;
}

} // namespace warpfit::runtime
