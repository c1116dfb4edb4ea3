// What the launches in a source ask of a kernel. Unlike the shapes that are traced, none is a guess.
#pragma once

#include "warpfit/Frontend/Unit.h"

#include <array>

namespace warpfit {

using BlockExtents = std::array<unsigned, 3>;

struct LaunchSizes {
  /// Empty unless every launch has a known shape.
  std::vector<BlockExtents> Blocks;
  /// Whether no other source can launch the kernel, or choose the shape of a launch in this one.
  bool AreAllInSight = false;
  /// The sizes that blocks may have. Empty if they may have any up to `MaxThreads`.
  std::vector<unsigned> Threads;
  unsigned MaxThreads = MaxBlockThreads;
  /// The most that a launch is known to ask for, and whether another may ask for more.
  unsigned DynamicBytes = 0;
  bool MayAskForMore = true;

  /// Spells all of the above.
  std::string text() const;

  /// `Symbol` may be one that the user's files do not define, of which nothing is known then.
  static LaunchSizes of(const Unit &Parsed, llvm::StringRef Symbol);
};

} // namespace warpfit
