// The gathers pass: sends kernels with irregular reads through the runtime.
#pragma once

#include "warpfit/Edit/Pass.h"

namespace warpfit {

/// The generated kernels include the edits that `Result` already has.
llvm::Error runGathers(const PassInput &Input, PassResult &Result);

} // namespace warpfit
