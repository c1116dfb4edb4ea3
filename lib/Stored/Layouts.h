// Turns arrays with a layout, and the pointers into them, back into plain ones.
#pragma once

#include "TokenText.h"

#include "llvm/ADT/StringMap.h"

namespace warpfit {

/// The names of arrays with a layout in their types, each with whether other files can see it.
using TypedArrays = llvm::StringMap<bool>;
void addTypedArrays(const TokenText &Text, TypedArrays &Arrays);

/// `Arrays` are those of all files. Only the first release stored pointers with a layout.
void removeLayouts(TokenText &Text, const TypedArrays &Arrays, bool HasPointers);

/// Gives widened rows their first length.
void removePadding(TokenText &Text);

} // namespace warpfit
