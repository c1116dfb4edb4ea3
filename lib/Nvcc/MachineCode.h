// What only the machine code shows: which shared loads ptxas has merged.
#pragma once

#include "warpfit/Nvcc/DeviceBuild.h"

namespace warpfit {

/// Sets `LoadsPerByte` for the kernels that a cubin holds.
llvm::Error countSharedLoads(llvm::StringRef Cubin, std::vector<KernelResources> &Kernels);

} // namespace warpfit
