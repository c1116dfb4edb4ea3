// Finds out, on the device and without waiting for it, when the memory behind a plan changes.
#pragma once

#include "Digest.h"
#include "Footprint.h"
#include "device/Background.h"

#include <map>

namespace warpfit::runtime {

class Watcher {
public:
  explicit Watcher(Background &Own);

  /// Makes room for the hashes of an array. One whose values are taken to change at every launch is
  /// not hashed. This is for the planning thread.
  void prepare(unsigned Number, const Array &Of, bool IsStable, bool Changes);

  /// Starts the next launch. Launches are counted from 1.
  void advance();
  uint64_t now() const { return Now; }
  /// Enqueues this launch's check of an array that was prepared.
  void check(unsigned Number, const Array &Of, const Request &Launch, Queue Into);

  /// From this launch on, other indices make every plan stale.
  void pinIndices() { Stale = {Device.data(), Now}; }
  /// For the device to decide on.
  IfChanged stale() const { return Stale; }
  /// As far as the host has heard.
  bool isStale() const { return Stale.Changed && indicesChanged() > Stale.Since; }
  /// When a copy that was filled at `Since` needs a refresh. Nothing if it surely does not.
  std::optional<IfChanged> valuesAfter(unsigned Number, uint64_t Since) const;

  /// The last launch that found a change, as far as the host has heard.
  uint64_t indicesChanged() const { return heard(0); }
  uint64_t valuesChanged(unsigned Number) const;

private:
  struct Watched {
    std::optional<Digest> Hashes;
    Extent Range;
    bool IsStable = false;
    bool IsTrusted = false;
    /// The last launch at which the host itself knew of a change.
    uint64_t KnownChange = 0;
  };

  uint64_t heard(size_t Flag) const { return __atomic_load_n(&Host[Flag], __ATOMIC_RELAXED); }

  cudaStream_t OwnStream;
  /// The first flag serves all indices, and the others an array each.
  std::array<uint64_t, PinnedBlock::FlagCount> &Host;
  Buffer<uint64_t> Device;
  std::map<unsigned, Watched> Arrays;
  uint64_t Now = 0;
  IfChanged Stale;
  uint64_t SeenInvalidations = commons().Invalidations;
};

} // namespace warpfit::runtime
