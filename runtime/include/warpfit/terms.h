// A flat index in a template, such as `terms(y * W) + x`. A layout takes its terms one by one, and
// an instantiation without one gets the original's own sum, with its types and its overflows.
#pragma once

#include "inline.h"

extern "C++" {
namespace warpfit {
namespace detail {

struct NoTerms {
  template <class Pointer> WARPFIT_INLINE Pointer addedTo(Pointer Start) const { return Start; }
};

template <class Number, class Others> struct Terms {
  Number Sum;
  Others Earlier;
  unsigned Last;

  template <class Term> WARPFIT_INLINE auto operator+(Term Next) const {
    return Terms<decltype(Sum + Next), Terms>{Sum + Next, *this, unsigned(Next)};
  }
  template <class Term> WARPFIT_INLINE auto operator-(Term Next) const {
    return Terms<decltype(Sum - Next), Others>{Sum - Next, Earlier, Last - unsigned(Next)};
  }
  template <class Pointer> WARPFIT_INLINE Pointer addedTo(Pointer Start) const {
    return Earlier.addedTo(Start) + Last;
  }
};

} // namespace detail

template <class Number> WARPFIT_INLINE detail::Terms<Number, detail::NoTerms> terms(Number First) {
  return {First, {}, unsigned(First)};
}

} // namespace warpfit
}
