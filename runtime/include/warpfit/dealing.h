// The order of a regrouped block. Kernels and warpfit's own trace compute it with the same code.
#pragma once

#include "inline.h"

extern "C++" {
namespace warpfit {

WARPFIT_INLINE unsigned floorOfLog2(unsigned Number) {
#ifdef WARPFIT_NVCC_DEVICE
  return 31 - __clz(int(Number));
#else
  return 31 - __builtin_clz(Number);
#endif
}

/// Renumbers a `Width` by `Height` grid in bands of `Depth` rows, a power of two, so that each band
/// is read by columns. Rows after the last whole band stay as they are. So every place is taken
/// once, for any size, and nothing is divided. If it `Adapts`, a low grid gets shallower bands.
WARPFIT_INLINE void runDown(unsigned Depth, bool Adapts, unsigned &Column, unsigned &Row,
                            unsigned Width, unsigned Height) {
  unsigned Shift = floorOfLog2(Adapts && Height < Depth ? Height : Depth);
  unsigned Mask = (1U << Shift) - 1, InBand = ((Row & Mask) * Width) + Column;
  if (Depth > 1 && (Row | Mask) < Height) {
    Column = InBand >> Shift;
    Row = (Row & ~Mask) | (InBand & Mask);
  }
}

} // namespace warpfit
}
