// Keeps nvcc's device builds from one run to the next, since they are most of a vetting's time.
#pragma once

#include "warpfit/Frontend/DeviceIdentity.h"
#include "warpfit/Vet/DeviceBuild.h"

namespace warpfit {

llvm::json::Value toJSON(const KernelResources &Used);
bool fromJSON(const llvm::json::Value &Json, KernelResources &Used, llvm::json::Path At);

/// As `buildDeviceCode`, for the text whose parse has this identity.
llvm::Expected<DeviceBuild> findOrBuild(const Compilation &Job, const FileContents &Replaced,
                                        const DeviceIdentity &Identity);

/// As `assemble`, for each GPU of the target. A kernel is known by its own PTX, so one that a later
/// trial leaves as it is costs nothing.
llvm::Expected<Reports> findOrAssemble(const Compilation &Job, const DeviceTarget &Target,
                                       const PtxModule &Code,
                                       llvm::ArrayRef<llvm::StringRef> Entries);

} // namespace warpfit
