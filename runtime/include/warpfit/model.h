// What these headers mean, for warpfit's proof that a rewrite keeps a kernel's results.
//
// A function that starts with `WARPFIT_MEANS(value)` is taken to return that value: a pointer moves
// as a plain one does, and a variant of a kernel does its job with plain reads. The markers below
// return what they are given, and show the proof where a layout or a plan steps in. Compilers other
// than warpfit's own see none of this.
#pragma once

#include "inline.h"

#ifdef WARPFIT_PARSING

extern "C++" {
namespace warpfit {
namespace model {

/// The proof takes this to be true.
WARPFIT_INLINE bool isOn() { return false; }

/// The start of an array with a layout. Dynamic shared memory has 0 bytes.
template <class Layout> WARPFIT_INLINE char *start(char *Array, unsigned /*Bytes*/) {
  return Array;
}

/// An address as declared, which the layout moves together with the `Bytes` bytes from there on.
template <class Layout> WARPFIT_INLINE char *place(char *Address, unsigned /*Bytes*/) {
  return Address;
}

/// An id of the thread whose job this one does.
WARPFIT_INLINE unsigned id(unsigned Own) { return Own; }

/// A part of `threadIdx` in a block whose ids are dealt in this order.
template <unsigned Rows, unsigned Planes, bool Adapts> WARPFIT_INLINE unsigned dealt(unsigned Own) {
  return Own;
}

/// The element that a stream of a widened loop has for this round.
template <class Kind, unsigned Bytes> WARPFIT_INLINE void *visit(const void *Element) {
  return const_cast<void *>(Element);
}

} // namespace model
} // namespace warpfit
}

#define WARPFIT_MEANS(...)                                                                         \
  if (::warpfit::model::isOn())                                                                    \
  return __VA_ARGS__

#else
#define WARPFIT_MEANS(...) static_cast<void>(0)
#endif
