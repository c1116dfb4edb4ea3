// Notices, on the device, when a range of memory changes.
//
// Each 512 bytes get two NH hashes (Black et al., "UMAC", 1999) under independent random keys.
// One misses a change with probability at most 2^-32, so both do with at most 2^-64.
#pragma once

#include "IfChanged.h"
#include "device/Buffer.h"

namespace warpfit::runtime {

/// Where a change is announced: for kernels, and for the host to see whenever it next looks.
struct ChangeFlag {
  uint64_t *OnDevice;
  uint64_t *OnHost;
};

class Digest {
public:
  Digest(uint64_t Bytes, cudaStream_t Stream);

  /// Hashes the range that starts at `Address`. If it differs from the last time, `Flag` gets the
  /// value `Now`. Hashes of ranges that start at different addresses do not compare.
  /// Once the plan is `Stale`, this does nothing.
  void update(uint64_t Address, ChangeFlag Flag, uint64_t Now, IfChanged Stale, Queue Into) const;

private:
  uint64_t Bytes;
  Buffer<ulonglong2> Hashes;
};

} // namespace warpfit::runtime
