// Chooses between the original kernel and a plan, for launches with one key, by timing both.
#pragma once

#include "Planner.h"

namespace warpfit::runtime {

class Selector {
public:
  /// Enqueues the launch, unless it throws first. `giveUp` must follow a throw.
  void launch(Request &Launch);

  /// Drops the plan, and lets twice as many launches pass as the last time before it tries again.
  void giveUp(const char *Kernel, const std::string &Why);

  const Strategy &strategy() const { return *Chosen; }
  size_t planBytes() const { return Work ? Work->planBytes() : 0; }

private:
  /// What the next launch does, in the order that the steps come.
  enum class Step : uint8_t { Time, Survey, Hash, Rehash, Record, Fill, Trial, Serve };

  void take(Request &Launch);
  /// Acts on what the last timed step took, in microseconds.
  void conclude(const Request &Launch, double Time);
  void concludeTiming(double Time);
  void concludePlanned(const Request &Launch, double Time);

  Step Next = Step::Time;
  uint64_t Launches = 0;
  uint64_t Idle = 0;
  unsigned Failures = 0;

  std::optional<Stopwatch> Timer;
  /// The launches since the timed one, while its time is not yet known.
  std::optional<unsigned> Awaiting;
  unsigned Samples = 0;
  double OriginalTime = 0;
  unsigned Losses = 0;

  const Strategy *Chosen = &Strategies.front();
  std::unique_ptr<Planner> Work;
};

} // namespace warpfit::runtime
