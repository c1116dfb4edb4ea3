// Finds the source and the flags through which an open file is analyzed.
#pragma once

#include "warpfit/Pipeline/Pipeline.h"

namespace warpfit {

struct Settings {
  /// Where `compile_commands.json` is. Empty to look above each file.
  std::string BuildFolder;
  /// Added to the database's flags. Without a database, they replace the defaults.
  std::vector<std::string> Flags;
  /// An absolute path, or empty.
  std::string Profile;
  /// The client's workspace folder, if it has one.
  std::string Root;
};

/// Changes when the database for a file appears, changes or goes.
std::string databaseStamp(const Settings &Given, const std::string &Path);

/// Fills in the source and flags of `Wanted` for the open file at `Path`, and runs the pipeline.
/// It changes the process's folder and variables.
llvm::Expected<Outcome> analyzeOpenFile(const Settings &Given, const std::string &Path,
                                        Request Wanted);

} // namespace warpfit
