// The values that an integer or a dim3 in host code can have.
#pragma once

#include "warpfit/Frontend/Unit.h"

#include <array>
#include <optional>
#include <set>

namespace warpfit {

/// An integer is the first of the three. What is known only at run time is empty.
using HostValue = std::array<std::optional<int64_t>, 3>;

/// Who is taken to call a function that other sources can name.
enum class Callers : uint8_t { ThisSource, Any };

/// Follows variables, assignments, parameters and returns. The result is never empty, and covers
/// every value that the expression can have in this translation unit.
std::set<HostValue> possibleValues(const Unit &Parsed, const clang::Expr &Value,
                                   Callers Assumed = Callers::ThisSource);

} // namespace warpfit
