// Turns arrays with a layout, and the pointers into them, back into plain ones.
#pragma once

#include "TokenText.h"

#include "llvm/ADT/StringSet.h"

namespace warpfit {

/// The arrays with a layout in their types that a file declares.
llvm::StringSet<> typedArraysIn(const TokenText &Text);

/// `Arrays` are those of all files.
void removeLayouts(TokenText &Text, const llvm::StringSet<> &Arrays);

/// Gives widened rows their first length.
void removePadding(TokenText &Text);

} // namespace warpfit
