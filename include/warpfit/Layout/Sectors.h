// What one global-memory instruction costs a warp. Offsets count from an aligned address.
#pragma once

#include "warpfit/Layout/Wavefronts.h"

#include "llvm/ADT/SmallVector.h"

namespace warpfit {

constexpr unsigned SectorBytes = 32;
constexpr unsigned LineBytes = 128;

struct SectorCount {
  uint64_t Sectors = 0;
  /// What the same bytes would take side by side.
  uint64_t Ideal = 0;

  uint64_t excess() const { return Sectors - Ideal; }
  /// A run that only starts in the middle of a sector is coalesced.
  bool isUncoalesced(uint64_t Requests = 1) const {
    return Sectors >= 2 * Ideal && excess() > Requests;
  }
  void add(const SectorCount &Other) {
    Sectors += Other.Sectors;
    Ideal += Other.Ideal;
  }
};

/// Atomics on one address take turns, and each turn counts its sector again.
SectorCount sectorsOf(const WarpAccess &Access);

/// The numbers of the aligned pieces of this size that it touches, in order.
llvm::SmallVector<uint32_t, WarpSize> piecesOf(const WarpAccess &Access, unsigned Bytes);

/// The cycles for which a load keeps the L1 cache busy.
unsigned cacheCyclesOf(const WarpAccess &Load);

} // namespace warpfit
