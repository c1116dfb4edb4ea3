// Expressions that a value in host code is likely to equal. They choose launches to trace, and prove nothing.
#pragma once

#include "warpfit/Frontend/Unit.h"

namespace warpfit {

/// All that the source initializes or assigns a field with, in any object.
std::vector<const clang::Expr *> valuesGivenTo(const Unit &Parsed, const clang::FieldDecl &Field);

/// What the nearest of these says about a variable where it is used: the labels of a `case`, an `if`
/// that compares it, or an assignment.
std::vector<const clang::Expr *> valuesAt(const Unit &Parsed, const Reference &Use);

} // namespace warpfit
