// Host code sees a rewrite only through the declarations outside functions.
#pragma once

#include "warpfit/Frontend/Unit.h"

namespace warpfit {

/// Whether each of the original's is still there with its type, so that any host code means the same.
bool keepsDeclarations(const Unit &Original, const Unit &Rewritten);

} // namespace warpfit
