// Learns what a kernel reads, by running two of the program's launches through the recording variant.
// The first, a survey, finds the extent and the number of the reads. The second lists them.
#pragma once

#include "Reads.h"
#include "select/Forecast.h"

namespace warpfit::runtime {

/// The indices changed under a plan, or while it was made.
struct Setback : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Recorder {
public:
  /// Makes room for the survey.
  Recorder(const Request &Like, Workspace &Work);
  void survey(Request &Launch);

  /// Once the survey is done, and before anything below.
  void readSurvey(const Request &Like, Workspace &Work);
  const Footprint &footprint() const { return *Covered; }
  /// By array.
  const std::vector<Traffic> &traffic() const { return Flows; }

  /// The arrays, without any lists.
  Reads outline() const;
  /// Room for the elements of the sites of the wanted arrays.
  Reads blankLists(const std::vector<bool> &Wanted, Workspace &Work);
  /// Room for the same sites as `Earlier` has, in the same layout.
  Reads blankCopy(Reads Earlier, Workspace &Work);
  /// Enqueues a launch that fills the latest such lists.
  void record(Request &Launch, const Reads &Blank);
  /// Once such a launch is done: whether it read the same ranges as the survey, and all fitted.
  bool confirm(const Request &Like, Workspace &Work);

private:
  struct RowCounts {
    /// Empty if each warp has one row.
    std::vector<uint32_t> ByWarp;
    uint64_t Total = 0;
  };

  std::vector<protocol::SiteSummary> readSummaries(Workspace &Work) const;
  void enqueue(Request &Launch, const std::vector<protocol::RecorderSite> &Sites,
               unsigned BlockStride, unsigned ListedThreads);
  Traffic trafficOf(const Array &Of, const Request &Launch, Workspace &Work) const;

  Geometry Shape;
  Buffer<protocol::SiteSummary> Summaries;
  Footprint::Origin LastRun;
  /// By site, while the survey runs.
  std::vector<Words> RowsNeeded, Samples;

  std::unique_ptr<Footprint> Covered;
  std::vector<Traffic> Flows;
  /// By site.
  std::vector<RowCounts> Rows;
};

} // namespace warpfit::runtime
