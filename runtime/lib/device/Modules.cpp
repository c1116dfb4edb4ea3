#include "Modules.h"

#include "Cuda.h"

#include <string_view>
#include <vector>

namespace warpfit::runtime {
namespace {

CUkernel handleOf(const void *Kernel) {
  cudaKernel_t Handle = nullptr;
  check(cudaGetKernel(&Handle, Kernel));
  return Handle;
}

/// This loads the kernel's module, but none of its functions.
std::vector<CUfunction> functionsBeside(CUkernel Kernel) {
  CUlibrary Library = nullptr;
  CUmodule Module = nullptr;
  unsigned Count = 0;
  check(WARPFIT_DRIVER(cuKernelGetLibrary)(&Library, Kernel));
  check(WARPFIT_DRIVER(cuLibraryGetModule)(&Module, Library));
  check(WARPFIT_DRIVER(cuModuleGetFunctionCount)(&Count, Module));
  std::vector<CUfunction> Functions(Count);
  check(WARPFIT_DRIVER(cuModuleEnumerateFunctions)(Functions.data(), Count, Module));
  return Functions;
}

bool isLoaded(CUfunction Function) {
  CUfunctionLoadingState State{};
  check(WARPFIT_DRIVER(cuFuncIsLoaded)(&State, Function));
  return State == CU_FUNCTION_LOADING_STATE_LOADED;
}

} // namespace

void loadOwnKernels() {
  for (const OwnModule *Each = OwnModule::First; Each; Each = Each->Next)
    for (CUfunction Function : functionsBeside(handleOf(Each->Kernel)))
      if (!isLoaded(Function))
        check(WARPFIT_DRIVER(cuFuncLoad)(Function));
}

bool ownKernelsCanStartEarly() {
  return OwnModule::First && canStartEarly(OwnModule::First->Kernel);
}

void load(const void *Kernel) {
  cudaFuncAttributes Unused{};
  check(cudaFuncGetAttributes(&Unused, Kernel));
}

bool mayLoadAlong(const void *Kernel) {
  CUmoduleLoadingMode Mode = CU_MODULE_LAZY_LOADING;
  check(WARPFIT_DRIVER(cuModuleGetLoadingMode)(&Mode));
  if (Mode == CU_MODULE_EAGER_LOADING)
    return true;
  CUkernel Handle = handleOf(Kernel);
  const char *Wanted = nullptr, *Name = nullptr;
  check(WARPFIT_DRIVER(cuKernelGetName)(&Wanted, Handle));
  for (CUfunction Function : functionsBeside(Handle)) {
    check(WARPFIT_DRIVER(cuFuncGetName)(&Name, Function));
    if (std::string_view(Name) == Wanted)
      return !isLoaded(Function);
  }
  return false;
}

} // namespace warpfit::runtime
