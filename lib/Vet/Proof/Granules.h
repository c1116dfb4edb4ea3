// Follows an address that a layout gave. The bytes around it lie elsewhere.
#pragma once

#include "warpfit/Layout/Layout.h"

#include "llvm/IR/InstrTypes.h"

namespace warpfit {

/// The bytes from an address on that a use of it touches.
struct Extent {
  uint64_t Bytes = 0;
  /// What the use takes the address to be a multiple of.
  unsigned Alignment = 1;
};

/// Nothing if that is not known.
std::optional<Extent> extentOf(const llvm::Use &Address);

struct PlacedUses {
  /// The first use that may reach bytes which the layout does not keep with the address.
  const llvm::Instruction *Stray = nullptr;
  /// The wmma accesses that start there.
  std::vector<const llvm::Instruction *> Tiles;
};

/// `Place` is a `Marker::Place`.
PlacedUses followPlaced(const llvm::CallBase &Place, const Layout &Arrangement);

} // namespace warpfit
