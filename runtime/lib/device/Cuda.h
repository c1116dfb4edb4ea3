// Owners of CUDA resources. A call that fails throws, and the launch then runs its original kernel.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <stdexcept>

/// Going through the runtime API keeps programs from having to link the driver's library.
#define WARPFIT_DRIVER(Name)                                                                       \
  ([] {                                                                                            \
    static auto *Found = reinterpret_cast<decltype(Name) *>(driverFunction(#Name));                \
    return Found;                                                                                  \
  }())

namespace warpfit::runtime {

using Clock = std::chrono::steady_clock;

void check(cudaError_t Status);
void check(CUresult Status);

void *driverFunction(const char *Name);

/// Where the runtime's own kernels go.
struct Queue {
  Queue(cudaStream_t Stream, bool StartsEarly = false) : Stream(Stream), StartsEarly(StartsEarly) {}
  Queue(std::nullptr_t) {}

  cudaStream_t Stream = nullptr;
  /// As warpfit/overlap.h explains.
  bool StartsEarly = false;
};

/// Whether a kernel was compiled with what an early start needs.
bool canStartEarly(const void *Kernel);

/// Of the current device.
int deviceAttribute(cudaDeviceAttr Which);

/// Changes when the device is reset. 0 if the thread has no context that is alive.
uint64_t currentContextId();

/// Whether the work behind a query's status is over. Work that has failed is.
bool isOver(cudaError_t Queried);

/// While another thread captures a graph, a query here would otherwise spoil its capture.
class RelaxedCapture {
public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&Mode); }
  RelaxedCapture(const RelaxedCapture &) = delete;
  RelaxedCapture &operator=(const RelaxedCapture &) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&Mode); }

private:
  cudaStreamCaptureMode Mode = cudaStreamCaptureModeRelaxed;
};

/// Destroys a resource, unless a reset has done so already.
template <class Handle, cudaError_t (*Destroy)(Handle *)> struct InContext {
  uint64_t Context = currentContextId();

  void operator()(Handle *Resource) const {
    if (currentContextId() == Context)
      Destroy(Resource);
  }
};

template <class Handle, cudaError_t (*Destroy)(Handle *)>
using Owned = std::unique_ptr<Handle, InContext<Handle, Destroy>>;

class Event {
public:
  explicit Event(unsigned Flags = cudaEventDefault);

  cudaEvent_t get() const { return Handle.get(); }
  /// Also true before it is first recorded.
  bool isReached() const { return isOver(cudaEventQuery(get())); }

private:
  Owned<CUevent_st, cudaEventDestroy> Handle;
};

/// Times a stretch of one stream's work.
class Stopwatch {
public:
  void start(cudaStream_t Stream) const { check(cudaEventRecord(Start.get(), Stream)); }
  void stop(cudaStream_t Stream) const { check(cudaEventRecord(Stop.get(), Stream)); }
  bool isDone() const { return Stop.isReached(); }
  double microseconds() const;

private:
  Event Start;
  Event Stop;
};

/// The pause before the next poll. It grows with the wait, and so adds little to it.
Clock::duration pauseAfter(Clock::time_point WaitingSince);

} // namespace warpfit::runtime
