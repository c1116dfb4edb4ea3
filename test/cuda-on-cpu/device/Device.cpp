// One device, its errors and its kernels' attributes.
#include "Device.h"

#include <utility>

static thread_local cudaError_t Pending = cudaSuccess;

std::recursive_mutex &cuda_on_cpu::deviceMutex() {
  static auto *Mutex = new std::recursive_mutex;
  return *Mutex;
}

cudaError_t cuda_on_cpu::raise(cudaError_t Error) { return Pending = Error; }

cudaError_t cudaPeekAtLastError() { return Pending; }
cudaError_t cudaGetLastError() { return std::exchange(Pending, cudaSuccess); }

const char *cudaGetErrorString(cudaError_t Error) {
  if (Error == cudaSuccess)
    return "no error";
  return Error == cudaErrorMemoryAllocation ? "out of memory" : "invalid argument";
}

cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }

cudaError_t cudaDeviceReset() {
  cuda_on_cpu::freeAllocations();
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *Count) {
  *Count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int *Device) {
  *Device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int Device) {
  return Device == 0 ? cudaSuccess : cuda_on_cpu::raise(cudaErrorInvalidValue);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *Attributes, const void * /*Kernel*/) {
  *Attributes = {};
  Attributes->maxThreadsPerBlock = 1024;
  Attributes->maxDynamicSharedSizeBytes = 227 * 1024;
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void * /*Kernel*/, cudaFuncAttribute /*Attribute*/,
                                 int /*Value*/) {
  return cudaSuccess;
}
