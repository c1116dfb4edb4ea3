// Makes one plan out of a program's own launches, and then serves launches from it.
//
// Each step enqueues the launch that it is given. The next step may start when that work is done.
#pragma once

#include "Digest.h"
#include "Footprint.h"
#include "Plan.h"

namespace warpfit::runtime {

class Planner {
public:
  Planner();

  /// Learns what memory the kernel reads.
  void survey(Request &Launch);
  /// Runs the original kernel, and hashes that memory.
  void watch(Request &Launch);
  /// Learns which element each read takes.
  void record(Request &Launch);
  /// Enqueues no launch. Throws if the recording does not match the survey.
  void build(const Strategy &Chosen, const Request &Launch);
  /// Enqueues the checks, the refresh and the planned kernel, and waits for none of them.
  void serve(Request &Launch);

  /// Between the last two steps, as far as the host has heard.
  bool indicesChanged() const { return heard().Indices == Now; }
  bool valuesChanged() const { return heard().Values == Now || ValuesMoved; }
  /// Whether the host has heard that planned launches fall back to plain reads.
  bool isStale() const { return heard().Indices > Recorded; }
  size_t planBytes() const { return Current.bytes(); }

private:
  /// The latest step at which each kind of memory had changed.
  struct ChangeFlags {
    uint64_t Indices = 0;
    uint64_t Values = 0;
  };

  struct SharedState {
    ChangeFlags Flags;
    protocol::Survey Found;
    uint32_t SpareWord = 0;
  };

  const volatile ChangeFlags &heard() const { return Host->Flags; }
  SharedState *device() const { return Device.as<SharedState>(); }
  const Footprint &footprint(const Request &Launch);
  void runRecorder(Request &Launch, protocol::RecorderState &State);
  void hash(const Request &Launch);

  Pinned<SharedState> Host;
  Buffer Device;
  uint64_t Now = 0;
  uint64_t Recorded = 0;

  Footprint::Pointers Surveyed;
  std::optional<Footprint> Covered;
  /// By argument.
  std::map<unsigned, Digest> IndexDigests;
  std::map<unsigned, Digest> ValueDigests;
  std::map<unsigned, uint64_t> HashedValues;
  bool ValuesMoved = false;

  std::vector<ElementList> Reads;
  Plan Current;
  bool IsFilled = false;
};

} // namespace warpfit::runtime
