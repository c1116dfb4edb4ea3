// Compiles a source's device code with nvcc, and reads what ptxas says about it.
#pragma once

#include "warpfit/Nvcc/Compilation.h"

namespace warpfit {

struct KernelResources {
  std::string Symbol;
  /// The number in "sm_90".
  unsigned Architecture = 0;
  unsigned Registers = 0;
  /// Stack and spills.
  unsigned LocalBytes = 0;
  unsigned SharedBytes = 0;
  /// Shared-memory load instructions in the machine code, for each byte that they load.
  double LoadsPerByte = 0;
  size_t CodeBytes = 0;

  /// The largest block that has enough registers.
  unsigned maxThreads() const;
  unsigned blocksPerMultiprocessor(unsigned Threads, unsigned DynamicBytes) const;
};

struct DeviceBuild {
  /// nvcc's first error. Empty if it succeeded.
  std::string Error;
  std::vector<KernelResources> Kernels;
  /// One text for each virtual architecture.
  std::vector<std::string> Ptx;

  /// The entries for a kernel that Clang calls `Symbol`, one for each architecture. Where the two
  /// compilers spell template arguments differently, it is all instantiations of that template.
  std::vector<const KernelResources *> kernelsLike(llvm::StringRef Symbol) const;
};

/// nvcc reads `Replaced` in place of the files on disk, by whatever route it reaches them.
llvm::Expected<DeviceBuild> buildDeviceCode(Compilation Job, FileContents Replaced);

/// The source as it is. It is an error if nvcc cannot compile it.
llvm::Expected<DeviceBuild> buildOriginal(const Compilation &Job);

std::vector<KernelResources> parseResourceReport(llvm::StringRef Report);

/// A kernel's qualified name with its template arguments, which nvcc and Clang spell alike.
std::string demangledName(llvm::StringRef Symbol);

} // namespace warpfit
