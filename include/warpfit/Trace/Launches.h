// The launches that a source shows for a kernel, and guesses for what it does not show.
#pragma once

#include "warpfit/Frontend/HostValues.h"
#include "warpfit/Guide/TimeProfile.h"
#include "warpfit/Trace/Trace.h"

namespace warpfit {

/// A launch whose block may be known in part.
struct Sketch {
  HostValue Block;
  Scenario Rest;

  auto operator<=>(const Sketch &) const = default;
};

/// What a run has seen fills in what the source does not show.
std::set<Sketch> sketchLaunches(const Unit &Parsed, const Kernel &Subject,
                                const SeenLaunches &Seen);

/// Whether every launch is known to have blocks enough to fill a GPU.
bool hasLargeGrids(const Unit &Parsed, const Kernel &Subject);

/// The shapes that agree with what is known, commonest first.
std::vector<BlockShape> plausibleShapes(const HostValue &Known, unsigned Dimensions,
                                        unsigned Bound);

struct LikelyLaunch {
  Scenario Launch;
  /// Whether the block's shape stands in for one that is not known.
  bool IsGuessed = false;
};

/// A few that cover the known block shapes, and the commonest ones for an unknown shape.
std::vector<LikelyLaunch> likelyLaunches(const Unit &Parsed, const Kernel &Subject,
                                         const llvm::Function &Inlined,
                                         const SeenLaunches &Seen = {});

} // namespace warpfit
