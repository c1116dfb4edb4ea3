// A fixed gather, `To[i] = From[Sources[i]]`, in two passes that only stream.
//
// Both arrays are cut into tiles that fit in shared memory. The first pass loads each tile of `From`,
// and writes out a run of elements for each tile of `To`. The second loads the runs of a tile of `To`,
// and puts their elements in order. Runs are whole 16-byte vectors.
#pragma once

#include "Reads.h"
#include "check/IfChanged.h"

namespace warpfit::runtime {

struct Shuffle {
  /// Null where a plain gather is as fast, or the budget or the device has no room.
  static std::shared_ptr<Shuffle> of(const Words &Sources, size_t SourceElements,
                                     unsigned ElementBytes, const Geometry &Shape, Workspace &Work);

  void enqueue(uint64_t From, uint64_t To, IfChanged When, IfChanged Stale, Queue Into) const;
  /// Without the runs.
  size_t bytes() const;

  size_t SourceElements = 0;
  size_t TargetElements = 0;
  unsigned ElementBytes = 0;
  unsigned TileBytes = 0;
  /// What the second pass holds of one tile, at most.
  unsigned RunBytes = 0;

  /// The runs, by source tile. The caller makes room for as many as `Vectors` names, which the shuffles of one stream can share.
  Buffer<uint4> Runs;
  /// The vectors of `Runs`, by target tile.
  Words Vectors;
  /// Each tile's first place in those two, and then the end.
  Words SourceStarts, TargetStarts;
  /// For each element of `Runs` and of `To`: its position in shared memory.
  Buffer<uint16_t> InSourceTile, InRuns;
};

} // namespace warpfit::runtime
