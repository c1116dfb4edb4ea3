// Arithmetic that the headers do at compile time.
#pragma once

#include "inline.h"

extern "C++" {
namespace warpfit {
namespace detail {

/// The position of the highest bit that is set.
WARPFIT_INLINE constexpr unsigned shiftOf(unsigned long long Number) {
  unsigned Shift = 0;
  while ((Number >>= 1) != 0)
    ++Shift;
  return Shift;
}

} // namespace detail
} // namespace warpfit
}
