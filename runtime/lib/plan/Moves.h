// Fixed ways of copying elements: into a plan's copy before its kernel, and out of one after it.
#pragma once

#include "Reads.h"
#include "check/IfChanged.h"

namespace warpfit::runtime {

struct Shuffle;

/// `To[Targets[i]] = From[Sources[i]]`. Empty targets are the identity, and a gap moves nothing.
struct MoveList {
  Words Sources;
  Words Targets;
  /// Takes the place of the lists where it is faster.
  std::shared_ptr<Shuffle> Streamed;
};

/// One use of such a list.
struct Move {
  const MoveList *List;
  uint64_t From;
  uint64_t To;
  /// The bytes that a step of 1 in each list stands for.
  unsigned SourceStride;
  unsigned TargetStride;
  const Array *Of;
  IfChanged When;
};

/// They share launches, so none may read what another writes. The device skips all if `Stale` holds.
void enqueue(const std::vector<Move> &All, IfChanged Stale, Queue Into);

} // namespace warpfit::runtime
