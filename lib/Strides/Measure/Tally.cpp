#include "Tally.h"

#include "llvm/ADT/SmallSet.h"

#include <bit>

namespace warpfit {
namespace {

/// Indices may well be sorted, and then the order that the source gives its threads is the best.
WarpAccess asIfSorted(WarpAccess Access, const Scenario &Launch, unsigned Warp) {
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    auto [X, Y, Z] = Launch.idOf((Warp * WarpSize) + Lane);
    Access.Offsets[Lane] = ((((Z * MaxBlockThreads) + Y) * MaxBlockThreads) + X) * Access.Bytes;
  }
  return Access;
}

/// nvcc has one lane do a warp's integer atomic, where it sees that all have one address.
bool isCombined(const WarpRequest &Made) {
  const auto *Update = llvm::dyn_cast<llvm::AtomicRMWInst>(Made.By);
  return Update && !Update->isFloatingPointOperation() && piecesOf(Made.Access, 1).size() == 1;
}

/// A hash or a search scatters addresses too, but not by a stride.
bool isRegular(const WarpAccess &Access) {
  constexpr size_t MaxGaps = 8;
  llvm::SmallSet<uint32_t, MaxGaps + 1> Gaps;
  for (unsigned Lane = 1; Lane < WarpSize; ++Lane)
    if (Access.isActive(Lane) && Access.isActive(Lane - 1))
      Gaps.insert(Access.Offsets[Lane] - Access.Offsets[Lane - 1]);
  return Gaps.size() <= MaxGaps;
}

double cyclesOf(const WarpAccess &Access, const FittedCosts &Costs) {
  if (Access.Kind == AccessKind::Load)
    return cacheCyclesOf(Access);
  return Costs.CyclesPerStoredLine * double(Access.Kind == AccessKind::Atomic
                                                ? sectorsOf(Access).Sectors
                                                : piecesOf(Access, LineBytes).size());
}

} // namespace

void SiteTally::add(const SiteTally &Other) {
  if (Requests == 0 || sectorsOf(Other.Worst).excess() > sectorsOf(Worst).excess())
    Worst = Other.Worst;
  Array = Other.Array;
  Requests += Other.Requests;
  Count.add(Other.Count);
  HasSample |= Other.HasSample;
  IsRegular &= Other.IsRegular;
}

void Tally::add(const Instance &Kernel, const Scenario &Launch, const RequestTrace &Trace,
                const FittedCosts &Costs) {
  BlockWork &Own = Work.emplace_back(
      BlockWork{.Instructions = double(Trace.Instructions),
                .Barriers = double(Trace.Barriers),
                .Warps = unsigned(llvm::divideCeil(Launch.Block.threads(), WarpSize))});
  double &Shared = SharedWavefronts.emplace_back();
  llvm::DenseSet<uint64_t> Fetched;
  for (const WarpRequest &Each : Trace.Requests) {
    WarpAccess Access = Each.HasData ? asIfSorted(Each.Access, Launch, Each.Warp) : Each.Access;
    if (Each.IsShared) {
      Shared += double(costOf(Access).Wavefronts);
      continue;
    }
    if (isCombined(Each))
      Access.ActiveLanes &= 0 - Access.ActiveLanes;
    size_t Array = Kernel.arrayOf(*Each.Address);
    Own.Wavefronts += cyclesOf(Access, Costs);
    for (uint32_t Sector : piecesOf(Each.Access, SectorBytes))
      Fetched.insert((((2 * Array) + (Access.Kind == AccessKind::Load ? 0 : 1)) << 32) + Sector);
    if (Each.HasData)
      Partial.insert(Array);
    else
      Sites[{Each.By, Each.Address}].add(
          {Array, 1, sectorsOf(Access), Access, Each.HasSample, isRegular(Access)});
  }
  Own.Wavefronts += Shared;
  Own.GlobalBytes = double(Fetched.size()) * SectorBytes;
}

uint64_t Tally::sectors() const {
  uint64_t Sum = 0;
  for (const SiteTally &Each : llvm::make_second_range(Sites))
    Sum += Each.Count.Sectors;
  return Sum;
}

RequestTrace withoutStrides(RequestTrace Trace, llvm::function_ref<bool(const Site &)> IsCured) {
  // Each address gets the next free place when it is first met, so what is reused stays so.
  llvm::DenseMap<uint64_t, uint32_t> Places;
  uint32_t Free = 0;
  for (WarpRequest &Each : Trace.Requests) {
    if (!IsCured({Each.By, Each.Address}))
      continue;
    WarpAccess &Access = Each.Access;
    if (Access.Kind == AccessKind::Atomic)
      Access.Kind = AccessKind::Store;
    uint32_t First = Access.Offsets[std::countr_zero(Access.ActiveLanes)];
    auto [Start, IsNew] = Places.try_emplace(First, Free);
    auto Distinct = piecesOf(Access, 1);
    Free += IsNew ? llvm::alignTo(Distinct.size() * Access.Bytes, SectorBytes) : 0;
    for (uint32_t &Offset : Access.Offsets)
      Offset =
          Start->second + ((llvm::lower_bound(Distinct, Offset) - Distinct.begin()) * Access.Bytes);
  }
  return Trace;
}

} // namespace warpfit
