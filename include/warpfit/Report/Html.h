// The report as one page that needs no other file, and runs no script.
#pragma once

#include "warpfit/Report/Finding.h"

#include <map>

namespace warpfit {

/// What the selector found out about one strategy. A time of 0 was not taken.
struct MeasuredTrial {
  std::string Strategy;
  double Predicted = 0;
  double Time = 0;
};

/// One entry of the file that `WARPFIT_REPORT` names. Times are in microseconds.
struct MeasuredSite {
  std::string Kernel;
  std::string Strategy;
  uint64_t Launches = 0;
  uint64_t PlannedLaunches = 0;
  uint64_t PlanBytes = 0;
  double OriginalTime = 0;
  std::vector<MeasuredTrial> Trials;
};

llvm::Expected<std::vector<MeasuredSite>> readMeasurements(const std::string &File);

struct Page {
  llvm::ArrayRef<Finding> Findings;
  size_t Sources = 0;
  /// Why sources were left out.
  llvm::ArrayRef<std::string> Errors;
  /// The hunks of a unified diff, by real path.
  std::map<std::string, std::string> Diffs;
  std::vector<MeasuredSite> Measurements;
};

/// For a section of the template, which is shown for any string, even an empty one.
llvm::json::Value unlessEmpty(llvm::StringRef Text);
/// The file and the line.
std::string placeOf(const Location &Where);

/// Fills in one of the templates in lib/Report/page, which escape every value.
llvm::Error renderPage(llvm::StringRef Name, const llvm::json::Value &Data, llvm::raw_ostream &Out);

llvm::Error printHtml(const Page &Contents, llvm::raw_ostream &Out);

} // namespace warpfit
