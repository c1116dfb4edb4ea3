// The file that WARPFIT_REPORT names.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpfit::runtime {

struct SiteReport {
  std::string Kernel;
  /// Of the last planned launch.
  const char *Strategy = "original";
  uint64_t Launches = 0;
  uint64_t PlannedLaunches = 0;
  size_t PlanBytes = 0;
};

/// `%p` in the path stands for the process id.
void writeReport(std::string Path, const std::vector<SiteReport> &Sites);

} // namespace warpfit::runtime
