// Sums up a trace: the sectors of each access, and the work that the estimate takes.
#pragma once

#include "Instance.h"

#include "warpfit/Layout/Sectors.h"

#include "llvm/ADT/MapVector.h"

namespace warpfit {

struct SiteTally {
  size_t Array = 0;
  uint64_t Requests = 0;
  SectorCount Count;
  /// The first of the requests that waste the most.
  WarpAccess Worst;
  bool HasSample = false;
  bool IsRegular = true;

  bool isUncoalesced() const { return IsRegular && Count.isUncoalesced(Requests); }
  void add(const SiteTally &Other);
};

/// An instruction and its address, since a copy has two.
using Site = std::pair<const llvm::Instruction *, const llvm::Value *>;
/// The global accesses whose addresses do not come from data.
using SiteTallies = llvm::MapVector<Site, SiteTally>;

struct Tally {
  SiteTallies Sites;
  /// One for each launch. `ResidentBlocks` is left to the caller.
  std::vector<BlockWork> Work;
  /// The part of each one's `Wavefronts` that is shared memory's.
  std::vector<double> SharedWavefronts;
  /// The arrays that also have addresses from data.
  std::set<size_t> Partial;

  void add(const Instance &Kernel, const Scenario &Launch, const RequestTrace &Trace,
           const FittedCosts &Costs);
  uint64_t sectors() const;
};

/// The trace as it would be if these sites were coalesced.
RequestTrace withoutStrides(RequestTrace Trace, llvm::function_ref<bool(const Site &)> IsCured);

} // namespace warpfit
