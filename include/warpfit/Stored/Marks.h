// The text by which `warpfit restore` finds what was stored. It is part of a stored format.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace warpfit::marks {

/// After the number that is added to a bound.
constexpr llvm::StringLiteral Padding = "/* warpfit: avoids bank conflicts */";
/// How the comment after the declaration of a `warpfit::Swizzled` begins.
constexpr llvm::StringLiteral Swizzle = "/* warpfit: against bank conflicts,";

} // namespace warpfit::marks
