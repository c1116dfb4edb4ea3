// Delivers rewritten files.
#pragma once

#include "warpfit/Nvcc/DeviceBuild.h"

namespace warpfit {

/// Adds one source's files to those of others. Two different versions of a file are an error.
llvm::Error combine(FileContents &All, FileContents Added);

/// Writes all files or none. Each is replaced atomically, and keeps its mode and its symlinks.
llvm::Error writeAll(const FileContents &Files);

/// A unified diff from the files on disk to these.
llvm::Error printDiff(const FileContents &Files, llvm::raw_ostream &Out);

} // namespace warpfit
