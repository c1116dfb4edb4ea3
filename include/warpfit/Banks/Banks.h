// The banks pass: gives shared arrays with conflicts a better layout.
#pragma once

#include "warpfit/Edit/Pass.h"

namespace warpfit {

llvm::Error runBanks(const PassInput &Input, PassResult &Result);

} // namespace warpfit
