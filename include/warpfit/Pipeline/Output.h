// Delivers rewritten files.
#pragma once

#include "warpfit/Nvcc/DeviceBuild.h"

namespace warpfit {

/// Writes all files or none. Each is replaced atomically, and keeps its mode and its symlinks.
llvm::Error writeAll(const FileContents &Files);

/// A unified diff from the files on disk to these.
llvm::Error printDiff(const FileContents &Files, llvm::raw_ostream &Out);

/// The same changes, for clang-apply-replacements.
llvm::Expected<std::string> fixesAsYaml(const FileContents &Files);

} // namespace warpfit
