#include "warpfit/Layout/Sectors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace warpfit {

constexpr unsigned LinesPerCycle = 4;

static llvm::SmallVector<uint32_t, WarpSize> sortedOffsetsOf(const WarpAccess &Access) {
  llvm::SmallVector<uint32_t, WarpSize> Offsets;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    if (Access.isActive(Lane))
      Offsets.push_back(Access.Offsets[Lane]);
  llvm::sort(Offsets);
  return Offsets;
}

llvm::SmallVector<uint32_t, WarpSize> piecesOf(const WarpAccess &Access, unsigned Bytes) {
  llvm::SmallVector<uint32_t, WarpSize> Pieces = sortedOffsetsOf(Access);
  for (uint32_t &Each : Pieces)
    Each /= Bytes;
  Pieces.erase(llvm::unique(Pieces), Pieces.end());
  return Pieces;
}

SectorCount sectorsOf(const WarpAccess &Access) {
  llvm::SmallVector<uint32_t, WarpSize> Offsets = sortedOffsetsOf(Access);
  SectorCount Count;
  unsigned Distinct = 0, OnAddress = 0, Turns = 0;
  for (auto [Number, Offset] : llvm::enumerate(Offsets)) {
    if (Number == 0 || Offset / SectorBytes != Offsets[Number - 1] / SectorBytes)
      Turns = 0;
    if (Number == 0 || Offset != Offsets[Number - 1]) {
      OnAddress = 0;
      ++Distinct;
    }
    OnAddress = Access.Kind == AccessKind::Atomic ? OnAddress + 1 : 1;
    Count.Sectors += OnAddress > Turns ? 1 : 0;
    Turns = std::max(Turns, OnAddress);
  }
  Count.Ideal = llvm::divideCeil(Distinct * Access.Bytes, SectorBytes);
  return Count;
}

unsigned cacheCyclesOf(const WarpAccess &Load) {
  // The cache has the banks of shared memory, and looks up a few lines at a time.
  return std::max(costOf(Load).Wavefronts,
                  llvm::divideCeil(piecesOf(Load, LineBytes).size(), LinesPerCycle));
}

} // namespace warpfit
