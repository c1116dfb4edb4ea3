// Tuning a single source, whose winners become annotations.
#pragma once

#include "Bundle.h"

namespace warpfit {

/// Sets the experiments and the hashes.
llvm::Error surveySource(const TuneRequest &Wanted, const ScratchFolder &Scratch,
                         Manifest &Contents);

/// Writes the choices of these builds above their declarations, where all instantiations have the same.
llvm::Error annotateSources(const Manifest &Contents, llvm::ArrayRef<std::optional<size_t>> Builds);

} // namespace warpfit
