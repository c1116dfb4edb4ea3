// Settles which plan each kernel gets.
#pragma once

#include "Plans.h"

namespace warpfit {

/// Afterwards a family's first plan, if any is left, is the one in use. Without `Input.Vet` that is
/// a forecast.
llvm::Error decide(const PassInput &Input, std::deque<Family> &Families, EditSet &Edits);

} // namespace warpfit
