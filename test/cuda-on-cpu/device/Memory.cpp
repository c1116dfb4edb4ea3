// Device memory is host memory whose allocations are on record.
#include "Device.h"

#include <cuda.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <string_view>

using namespace cuda_on_cpu;

namespace {

constexpr size_t Alignment = 256;
constexpr size_t DeviceBytes = size_t(8) << 30;

std::map<char *, size_t> &allocations() {
  static auto *Sizes = new std::map<char *, size_t>;
  return *Sizes;
}

CUresult addressRange(CUdeviceptr *Base, size_t *Bytes, CUdeviceptr Address) {
  std::scoped_lock Lock(deviceMutex());
  for (auto [Start, Size] : allocations())
    if (Address - reinterpret_cast<CUdeviceptr>(Start) < Size) {
      *Base = reinterpret_cast<CUdeviceptr>(Start);
      *Bytes = Size;
      return CUDA_SUCCESS;
    }
  return CUDA_ERROR_NOT_FOUND;
}

unsigned long long Resets = 0;

CUresult contextId(CUcontext /*Context*/, unsigned long long *Id) {
  int Device = 0;
  cudaGetDevice(&Device);
  *Id = Resets << 8 | unsigned(Device);
  return CUDA_SUCCESS;
}

/// `CUDA_ON_CPU_FAIL_ALLOCATION=n` makes the program's nth allocation fail.
bool mustFail() {
  static long Count = 0;
  const char *Wanted = std::getenv("CUDA_ON_CPU_FAIL_ALLOCATION");
  return Wanted && ++Count == std::strtol(Wanted, nullptr, 10);
}

} // namespace

void cuda_on_cpu::freeAllocations() {
  std::scoped_lock Lock(deviceMutex());
  while (!allocations().empty())
    cudaFree(allocations().begin()->first);
  ++Resets;
}

cudaError_t cudaMalloc(void **Pointer, size_t Bytes) {
  std::scoped_lock Lock(deviceMutex());
  *Pointer = nullptr;
  if (Bytes == 0)
    return cudaSuccess;
  if (Bytes > DeviceBytes || mustFail() || posix_memalign(Pointer, Alignment, Bytes) != 0)
    return raise(cudaErrorMemoryAllocation);
  std::memset(*Pointer, 0x5a, Bytes);
  allocations()[static_cast<char *>(*Pointer)] = Bytes;
  return cudaSuccess;
}

cudaError_t cudaFree(void *Pointer) {
  std::scoped_lock Lock(deviceMutex());
  if (Pointer && allocations().erase(static_cast<char *>(Pointer)) == 0)
    return raise(cudaErrorInvalidValue);
  std::free(Pointer);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void **Pointer, size_t Bytes) { return cudaMalloc(Pointer, Bytes); }
cudaError_t cudaFreeHost(void *Pointer) { return cudaFree(Pointer); }
cudaError_t cudaHostAlloc(void **Pointer, size_t Bytes, unsigned /*Flags*/) {
  return cudaMalloc(Pointer, Bytes);
}
cudaError_t cudaMallocManaged(void **Pointer, size_t Bytes, unsigned /*Flags*/) {
  return cudaMalloc(Pointer, Bytes);
}

cudaError_t cudaMemGetInfo(size_t *Free, size_t *Total) {
  *Free = *Total = DeviceBytes;
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void *To, const void *From, size_t Bytes, cudaMemcpyKind /*Kind*/) {
  std::scoped_lock Lock(deviceMutex());
  std::memmove(To, From, Bytes);
  return cudaSuccess;
}

cudaError_t cudaMemset(void *To, int Value, size_t Bytes) {
  std::scoped_lock Lock(deviceMutex());
  std::memset(To, Value, Bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *To, const void *From, size_t Bytes, cudaMemcpyKind Kind,
                            cudaStream_t /*Stream*/) {
  return cudaMemcpy(To, From, Bytes, Kind);
}

cudaError_t cudaMemsetAsync(void *To, int Value, size_t Bytes, cudaStream_t /*Stream*/) {
  return cudaMemset(To, Value, Bytes);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *Symbol, void **Function,
                                             unsigned /*Version*/, unsigned long long /*Flags*/,
                                             cudaDriverEntryPointQueryResult * /*Status*/) {
  std::string_view Name = Symbol;
  *Function = nullptr;
  if (Name == "cuMemGetAddressRange")
    *Function = reinterpret_cast<void *>(addressRange);
  else if (Name == "cuCtxGetId")
    *Function = reinterpret_cast<void *>(contextId);
  return cudaSuccess;
}
