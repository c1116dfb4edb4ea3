// Kernels are loaded when they are first used, and each is a module of its own.
#include "Device.h"

#include "cuda_on_cpu/grid.h"

#include <map>
#include <set>
#include <string>

using namespace cuda_on_cpu;

namespace {

struct Kernels {
  std::mutex Mutex;
  /// With their contexts.
  std::set<std::pair<const void *, unsigned long long>> Loaded;
  std::map<const void *, std::string> Names;
};

Kernels &kernels() {
  static auto *All = new Kernels;
  return *All;
}

// Before there are threads: ThreadSanitizer does not see the guard of a static in this library.
[[maybe_unused]] const Kernels &Early = kernels();

CUresult sameHandle(const void **To, const void *From) {
  *To = From;
  return CUDA_SUCCESS;
}

CUresult nameOf(const char **Name, const void *Kernel) {
  std::scoped_lock Lock(kernels().Mutex);
  *Name =
      kernels().Names.try_emplace(Kernel, std::to_string(uintptr_t(Kernel))).first->second.c_str();
  return CUDA_SUCCESS;
}

} // namespace

bool cuda_on_cpu::isLoaded(const void *Kernel) {
  std::scoped_lock Lock(kernels().Mutex);
  return kernels().Loaded.contains({Kernel, contextId()});
}

void cuda_on_cpu::load(const void *Kernel) {
  std::scoped_lock Lock(kernels().Mutex);
  if (kernels().Loaded.emplace(Kernel, contextId()).second)
    mayWaitToLoad();
}

DriverFunctions cuda_on_cpu::kernelFunctions() {
  return {{"cuKernelGetLibrary", erased(sameHandle)},
          {"cuLibraryGetModule", erased(sameHandle)},
          {"cuKernelGetName", erased(nameOf)},
          {"cuFuncGetName", erased(nameOf)},
          {"cuModuleGetLoadingMode", erased(+[](CUmoduleLoadingMode *Mode) {
             *Mode = CU_MODULE_LAZY_LOADING;
             return CUDA_SUCCESS;
           })},
          {"cuModuleGetFunctionCount", erased(+[](unsigned *Count, const void * /*Module*/) {
             *Count = 1;
             return CUDA_SUCCESS;
           })},
          {"cuModuleEnumerateFunctions",
           erased(+[](const void **Functions, unsigned /*Count*/, const void *Module) {
             return sameHandle(Functions, Module);
           })},
          {"cuFuncIsLoaded", erased(+[](CUfunctionLoadingState *State, const void *Kernel) {
             *State = isLoaded(Kernel) ? CU_FUNCTION_LOADING_STATE_LOADED
                                       : CU_FUNCTION_LOADING_STATE_UNLOADED;
             return CUDA_SUCCESS;
           })}};
}

cudaError_t cudaGetKernel(cudaKernel_t *Handle, const void *Kernel) {
  *Handle = static_cast<cudaKernel_t>(const_cast<void *>(Kernel));
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *Attributes, const void *Kernel) {
  load(Kernel);
  *Attributes = {};
  Attributes->maxThreadsPerBlock = 1024;
  Attributes->maxDynamicSharedSizeBytes = 227 * 1024;
  return cudaSuccess;
}

cudaError_t cudaFuncGetName(const char ** /*Name*/, const void * /*Kernel*/) {
  return cudaErrorNotSupported;
}

cudaError_t cudaFuncSetAttribute(const void *Kernel, cudaFuncAttribute /*Attribute*/,
                                 int /*Value*/) {
  load(Kernel);
  return cudaSuccess;
}
