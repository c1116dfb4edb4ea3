#include "Cuda.h"

#include <algorithm>
#include <string>

namespace warpfit::runtime {

void check(cudaError_t Status) {
  if (Status != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(Status));
}

void check(CUresult Status) {
  if (Status != CUDA_SUCCESS)
    throw std::runtime_error("the driver reports error " + std::to_string(Status));
}

void *driverFunction(const char *Name) {
  constexpr unsigned SinceVersion = 12050;
  void *Found = nullptr;
  check(cudaGetDriverEntryPointByVersion(Name, &Found, SinceVersion, cudaEnableDefault, nullptr));
  if (!Found)
    throw std::runtime_error(std::string("the driver lacks ") + Name);
  return Found;
}

bool canStartEarly(const void *Kernel) {
  cudaFuncAttributes Own{};
  check(cudaFuncGetAttributes(&Own, Kernel));
  return Own.ptxVersion >= 90;
}

int deviceAttribute(cudaDeviceAttr Which) {
  int Device = 0, Value = 0;
  check(cudaGetDevice(&Device));
  check(cudaDeviceGetAttribute(&Value, Which, Device));
  return Value;
}

uint64_t currentContextId() {
  unsigned long long Id = 0;
  return WARPFIT_DRIVER(cuCtxGetId)(nullptr, &Id) == CUDA_SUCCESS ? Id + 1 : 0;
}

bool isOver(cudaError_t Queried) {
  if (Queried != cudaSuccess)
    cudaGetLastError();
  return Queried != cudaErrorNotReady;
}

Event::Event(unsigned Flags) {
  cudaEvent_t Created = nullptr;
  check(cudaEventCreateWithFlags(&Created, Flags));
  Handle.reset(Created);
}

double Stopwatch::microseconds() const {
  float Milliseconds = 0;
  check(cudaEventElapsedTime(&Milliseconds, Start.get(), Stop.get()));
  return 1000.0 * Milliseconds;
}

Clock::duration pauseAfter(Clock::time_point WaitingSince) {
  using namespace std::chrono_literals;
  return std::min<Clock::duration>((Clock::now() - WaitingSince) / 8, 20ms);
}

} // namespace warpfit::runtime
