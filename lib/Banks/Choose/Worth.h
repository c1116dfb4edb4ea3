// Decides, before any compile, whether a conflict is worth a layout and a warning.
#pragma once

#include "Candidates.h"

namespace warpfit {

/// Whether the kernel would hardly be faster without this array's conflicts.
bool isMinor(const PassInput &Input, const Instance &Seen);

/// Why no layout of the subgroup can pay, whatever it compiles to.
std::optional<Refusal> findFutility(const PassInput &Input, const Subgroup &Subject);

} // namespace warpfit
