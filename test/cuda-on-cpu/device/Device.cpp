// Two devices, their errors and their kernels' attributes.
#include "Device.h"

#include <utility>

constexpr int Devices = 2;

static thread_local cudaError_t Pending = cudaSuccess;
static thread_local int Current = 0;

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
  *Count = Devices;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int *Device) {
  *Device = Current;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int Device) {
  if (Device < 0 || Device >= Devices)
    return cuda_on_cpu::raise(cudaErrorInvalidValue);
  Current = Device;
  return cudaSuccess;
}

/// A small cache and a memory of 1 MB/s, so that arrays of a test's size count as large.
cudaError_t cudaDeviceGetAttribute(int *Value, cudaDeviceAttr Attribute, int /*Device*/) {
  if (Attribute == cudaDevAttrL2CacheSize)
    *Value = 16 * 1024;
  else if (Attribute == cudaDevAttrMemoryClockRate)
    *Value = 62;
  else if (Attribute == cudaDevAttrGlobalMemoryBusWidth)
    *Value = 64;
  else
    return cuda_on_cpu::raise(cudaErrorInvalidValue);
  return cudaSuccess;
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
