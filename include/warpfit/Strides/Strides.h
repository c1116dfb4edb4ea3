// The strides pass: coalesces global accesses whose addresses are regular.
#pragma once

#include "warpfit/Report/Pass.h"

namespace warpfit {

extern const Pass StridesPass;

} // namespace warpfit
