// What ties a decision to the kernel that was measured.
#pragma once

#include "warpfit/Frontend/Unit.h"

namespace warpfit {

/// A hash of what the kernel and the user's functions that it calls do, with macros and constants
/// filled in. Places, comments, paths and the toolkit's headers do not count, so it is the same on any machine.
std::string codeOf(const Unit &Parsed, const Kernel &Subject);

} // namespace warpfit
