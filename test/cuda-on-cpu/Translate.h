// Turns preprocessed CUDA into C++.
#pragma once

#include "llvm/Support/Error.h"

#include <string>

namespace cuda_on_cpu {

/// An error names a feature that the CPU runner lacks.
llvm::Expected<std::string> translate(const std::string &Preprocessed);

} // namespace cuda_on_cpu
