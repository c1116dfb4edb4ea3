// Lets a GPU choose among the best fixes. A bundle is a folder of builds that can be timed on
// another machine, and brought back.
#pragma once

#include "warpfit/Pipeline/Pipeline.h"
#include "warpfit/Support/Child.h"

namespace warpfit {

/// What has to stay the same, besides the command's standard output and error.
struct OutputRules {
  Words Files;
  /// Regular expressions for lines that do not count.
  Words Ignored;
};

struct TuneRequest {
  /// For `sh`. If it is empty, `Analysis` has a source and the flags that make a program of it, and
  /// the winners become annotations.
  std::string Build;
  Request Analysis;
  /// The same analysis, for the wrappers in a build.
  Words Options;
  /// For `sh`. The program of a single source is in `$PROGRAM`.
  std::string Command;
  OutputRules Compared;
  unsigned MaxBuilds = 0;
  /// The file to write, with `Build`.
  std::string Decisions;
};

llvm::Error makeBundle(const TuneRequest &Wanted, const std::string &Folder,
                       llvm::raw_ostream &Out);

/// Prints the times of a bundle that has been run, and stores the winners. `Decisions`, if given,
/// takes the place of the file that the bundle names.
llvm::Error applyTimes(const std::string &Folder, const std::string &Decisions,
                       llvm::raw_ostream &Out);

/// Builds, times and stores the winners on this machine.
llvm::Error tuneHere(const TuneRequest &Wanted, llvm::raw_ostream &Out);

} // namespace warpfit
