// Streams and events. All work is done by the time that its call returns.
#include "Device.h"

#include "cuda_on_cpu/grid.h"

#include <atomic>
#include <chrono>
#include <optional>

struct CUstream_st {
  unsigned long long Id;
};

struct CUevent_st {
  double Microseconds;
};

static std::optional<double> Spent;

void cuda_on_cpu::spend(double Microseconds) { Spent = Spent.value_or(0) + Microseconds; }

cudaError_t cudaStreamCreate(cudaStream_t *Stream) {
  static std::atomic<unsigned long long> LastId;
  *Stream = new CUstream_st{++LastId};
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *Stream, unsigned /*Flags*/) {
  return cudaStreamCreate(Stream);
}

cudaError_t cudaStreamDestroy(cudaStream_t Stream) {
  delete Stream;
  return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t Stream, unsigned long long *Id) {
  bool IsDefault = !Stream || Stream == cudaStreamLegacy || Stream == cudaStreamPerThread;
  *Id = IsDefault ? 0 : Stream->Id;
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t /*Stream*/, cudaStreamCaptureStatus *Status) {
  *Status = cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode * /*Mode*/) {
  return cudaSuccess;
}
cudaError_t cudaStreamSynchronize(cudaStream_t /*Stream*/) { return cudaSuccess; }
cudaError_t cudaStreamWaitEvent(cudaStream_t /*Stream*/, cudaEvent_t /*Event*/,
                                unsigned /*Flags*/) {
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *Event) {
  *Event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *Event, unsigned /*Flags*/) {
  return cudaEventCreate(Event);
}

cudaError_t cudaEventDestroy(cudaEvent_t Event) {
  delete Event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t Event, cudaStream_t /*Stream*/) {
  std::chrono::duration<double, std::micro> Now =
      std::chrono::steady_clock::now().time_since_epoch();
  Event->Microseconds = Spent.value_or(Now.count());
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t /*Event*/) { return cudaSuccess; }
cudaError_t cudaEventSynchronize(cudaEvent_t /*Event*/) { return cudaSuccess; }

cudaError_t cudaEventElapsedTime(float *Milliseconds, cudaEvent_t Start, cudaEvent_t End) {
  *Milliseconds = float((End->Microseconds - Start->Microseconds) / 1000);
  return cudaSuccess;
}
