// Expressions that a value in host code is likely to equal. They choose launches to trace, and prove nothing.
#pragma once

#include "warpfit/Frontend/Unit.h"

namespace warpfit {

/// What the nearest of these says about a variable where it is used: the labels of a `case`, an `if`
/// that compares it, or an assignment.
std::vector<const clang::Expr *> valuesAt(const Unit &Parsed, const Reference &Use);

} // namespace warpfit
