// Runs nvcc on the device side of a source as far as its PTX, with some of its files replaced.
#pragma once

#include "warpfit/Nvcc/Compilation.h"

namespace warpfit {

struct DevicePass {
  /// nvcc's first error. Empty if it succeeded.
  std::string Error;
  bool HasReadAll = false;
};

/// nvcc reads `Replaced` in place of the files on disk, by whatever route it reaches them.
llvm::Expected<DevicePass> runDevicePass(Compilation Job, FileContents Replaced,
                                         llvm::ArrayRef<std::string> Options,
                                         const ScratchFolder &Scratch);

/// Whether nvcc's front end takes the source.
llvm::Expected<bool> isAcceptedByNvcc(const Compilation &Job, const FileContents &Replaced);

} // namespace warpfit
