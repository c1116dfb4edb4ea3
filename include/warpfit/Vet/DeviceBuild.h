// Compiles a source's device code with nvcc, and single kernels of it with ptxas.
#pragma once

#include "warpfit/Nvcc/Compilation.h"
#include "warpfit/Nvcc/Ptx.h"

#include <set>

namespace warpfit {

struct KernelResources {
  std::string Symbol;
  Architecture Gpu;
  unsigned Registers = 0;
  /// Stack and spills.
  unsigned LocalBytes = 0;
  unsigned SharedBytes = 0;
  /// Shared-memory load instructions in the machine code, for each byte that they load.
  double LoadsPerByte = 0;
  size_t CodeBytes = 0;
};

/// By nvcc's symbol and the GPU.
using Reports = std::map<std::pair<std::string, Architecture>, KernelResources>;

struct DeviceBuild {
  /// nvcc's first error. Empty if it succeeded.
  std::string Error;
  /// One for each virtual architecture.
  std::vector<PtxModule> Ptx;
  /// All that nvcc has included.
  std::set<std::string> Headers;

  /// Null if there is none.
  const PtxModule *ptxFor(Architecture Virtual) const;
};

/// The GPUs that a build assembles a target for. PTX that is left to the driver gets its own.
std::vector<Architecture> gpusFor(const DeviceTarget &Target);

/// nvcc reads `Replaced` in place of the files on disk, by whatever route it reaches them.
llvm::Expected<DeviceBuild> buildDeviceCode(const Compilation &Job, const FileContents &Replaced);

/// Has ptxas compile these entries, and perhaps others. Refuses code that it rejects.
llvm::Expected<std::vector<KernelResources>> assemble(const Compilation &Job,
                                                      const DeviceTarget &Target, Architecture Gpu,
                                                      const PtxModule &Code,
                                                      llvm::ArrayRef<llvm::StringRef> Entries);

std::vector<KernelResources> parseResourceReport(llvm::StringRef Report);

} // namespace warpfit
