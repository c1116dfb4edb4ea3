// Predicts a launch's time under each strategy. It decides only what is worth a trial.
//
// Costs are in bytes: an operation costs as many as the memory could stream while it takes place.
#pragma once

#include "launch/Description.h"

#include <algorithm>

namespace warpfit::runtime {

struct Strategy;

/// What one launch does with one array.
struct Traffic {
  Role Does = Role::Gather;
  double Reads = 0;
  /// The distinct segments of each block, summed. The block's other reads hit its own cache.
  double Segments = 0;
  double Bytes = 0;
  double ElementBytes = 0;
  bool Changes = false;
  bool IsStable = false;
  /// As in `Description::Pointer`.
  unsigned Record = 0;

  bool isIrregular() const { return Does == Role::Gather || Does == Role::Lookup; }
  double elements() const { return std::min(Reads, Bytes / ElementBytes); }
};

class Forecast {
public:
  /// For the current device. Times are in microseconds.
  Forecast(std::vector<Traffic> Arrays, double Threads, bool ThreadsMove, double OriginalTime);

  double launchTime(const Strategy &Chosen) const;
  double planningTime(const Strategy &Chosen) const;

  /// One read at a random place in a range.
  double scattered(double RangeBytes) const;
  /// A copy of so many of an array's elements, in a random order.
  double copying(const Traffic &Of, double Elements) const;

  /// The arrays that are read at one index.
  struct Record {
    double Arrays = 0;
    double Bytes = 0;
    /// For one element of each.
    double Segments = 0;
  };
  Record recordOf(const Traffic &Member) const;

  double Threads;
  double CacheBytes;

private:
  double packedTime() const;
  double timeWith(double SavedBytes, double AddedBytes, size_t Launches) const;
  double regroupingCost(const Traffic &Of) const;

  std::vector<Traffic> Arrays;
  bool ThreadsMove;
  double OriginalTime;
  double BytesPerMicrosecond;
};

} // namespace warpfit::runtime
