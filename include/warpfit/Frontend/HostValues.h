// The values that an integer or a dim3 in host code can have.
#pragma once

#include "warpfit/Frontend/Unit.h"

#include <array>
#include <optional>
#include <set>

namespace warpfit {

/// An integer is the first of the three. What is known only at run time is empty.
using HostValue = std::array<std::optional<int64_t>, 3>;

/// Which values the result must cover.
enum class Coverage : uint8_t {
  /// It may miss some. So it can also follow the fields of structs, and the cases of a switch.
  Likely,
  /// All, unless another source calls a function of this one.
  ThisSource,
  AllSources
};

/// Follows variables, assignments, parameters and returns. It is never empty.
std::set<HostValue> possibleValues(const Unit &Parsed, const clang::Expr &Value,
                                   Coverage Wanted = Coverage::ThisSource);

} // namespace warpfit
