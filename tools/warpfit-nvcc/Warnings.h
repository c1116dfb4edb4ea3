// Tells whether a build's warnings are those that the original sources would get.
#pragma once

#include "warpfit/Nvcc/Overlay.h"

namespace warpfit {

/// Whether a warning may be about a line that was changed, copied or added.
bool warnsOfRewrite(llvm::StringRef Messages, const Overlay &Rewritten);

} // namespace warpfit
