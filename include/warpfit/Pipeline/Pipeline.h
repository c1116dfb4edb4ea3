// The one call that every tool makes: a translation unit in, findings and rewritten files out.
#pragma once

#include "warpfit/Frontend/Parse.h"
#include "warpfit/Report/Finding.h"
#include "warpfit/Support/Fingerprints.h"
#include "warpfit/Trace/Trace.h"
#include "warpfit/Vet/WorkLimit.h"

#include <set>

namespace warpfit {

/// In the order in which they run.
PassList allPasses();

struct Request {
  std::string Source;
  /// nvcc's flags.
  std::vector<std::string> Flags;
  std::vector<const Pass *> Passes = allPasses();
  /// Glob patterns for a kernel's name, or for its file's path or name.
  std::vector<std::string> Only;
  std::vector<std::string> Skip;
  uint64_t StepLimit = DefaultStepLimit;
  uint64_t WorkLimit = DefaultWorkLimit;
  /// Whether to rewrite wherever the counts fall, whatever the estimate says.
  bool TakesAnyGain = false;
  /// Files. Empty for none.
  std::string Profile, Decisions;
  /// Where the rewritten source will go, if not in its own place.
  std::optional<std::string> Output;
  /// Whether people will keep and edit the result. Fixes that could then go wrong are left out.
  bool Stores = false;
  /// Whether all sources that include a header are known, so that it may be changed for good.
  bool KnowsIncluders = false;
  /// Whether padding is always put into an array's type. The tests reach that code with it.
  bool KeepsRows = false;
  /// The real paths of files that must not change.
  std::vector<std::string> Frozen;

  /// What an editor holds in place of the files on disk, by real path.
  FileContents Unsaved;
  /// Without this, nothing is compiled. Findings are then forecasts, and no file changes.
  bool Vets = true;
  std::optional<Focus> OnlyFixes;
  Pause Paused;
};

struct Outcome : Report {
  /// Without `Request::Output`, the files that change, by their real paths. With it, that file and
  /// the copies of headers that go beside it.
  FileContents Files;
  /// The real paths of the files that give this source device code.
  std::set<std::string> DeviceFiles;
  /// The real paths of the source, and of all that the user's files include.
  std::set<std::string> Inputs;
  /// Of the user's files. `Files` is right only for these.
  Fingerprints Read;
};

/// Refuses what is not text, or is too large.
llvm::Expected<std::string> readSource(const std::string &Path);

/// An error is an `llvm::FileError` that names the source, around the cause.
llvm::Expected<Outcome> analyze(const Request &Wanted);

} // namespace warpfit
