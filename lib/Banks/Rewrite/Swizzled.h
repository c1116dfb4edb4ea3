// The edits that make an array a `warpfit::Swizzled`. Each only adds text or moves the name, so
// `restore` can give back the same bytes.
#pragma once

#include "Rewrite.h"

namespace warpfit {

/// Whether `warpfit::Swizzled` applies the layout to an array of these sizes.
bool suitsSwizzled(const Layout &Arrangement, const Shape &Sizes);

/// All arrays of the assignment share their declaration and their layout.
llvm::Error addSwizzled(const Unit &Parsed, const Assignment &Assigned, Scope &Source);

} // namespace warpfit
