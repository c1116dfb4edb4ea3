// The wrapper's WARPFIT_ variables. Its command line belongs to nvcc.
#pragma once

#include "warpfit/Nvcc/TuningFolder.h"

namespace warpfit {

struct Settings {
  /// An error names a variable whose value makes no sense.
  static llvm::Expected<Settings> read();

  Words Flags;
  Limits Analysis;
  /// The folder for each source's findings, or empty.
  std::string Findings;
  bool IsStrict = false;
  bool Logs = false;
  /// Under `warpfit tune`, which starts with a build in which nothing is analyzed.
  std::optional<TuningFolder> Tuning;
  bool IsPlain = false;
};

/// The words that make ccache tell versions and settings of warpfit apart, if this is its -E call.
Words ccacheWords(const Words &Arguments);

} // namespace warpfit
