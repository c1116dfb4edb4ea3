// The folder in which builds are timed. tools/timer/run is its script, and fills in the runs.
#pragma once

#include "Experiment.h"

#include "warpfit/Measure/Tune.h"

namespace warpfit {

/// What a bundle remembers.
struct Manifest {
  Agenda Planned;
  OutputRules Compared;
  /// The file to write, as it was given. Empty if the winners become annotations.
  std::string Decisions;
  /// Whether only some kernels or passes were tried, so that earlier decisions on the others stay.
  bool IsPartial = false;
  /// The files to annotate, as they were when the builds were made: a hash of each, by real path.
  std::map<std::string, std::string> Hashes;
};

std::string hashOf(llvm::StringRef Text);

class Bundle {
public:
  explicit Bundle(const std::string &Folder);

  /// Fills a new or empty folder with all that it needs to time builds.
  llvm::Error create(const TuneRequest &Wanted) const;

  const std::string &path() const { return Folder; }
  std::string folderOf(size_t Build) const { return Folder + "/build-" + std::to_string(Build); }
  /// The folders of a build's runs. None if it has not been timed.
  std::vector<std::string> runsOf(size_t Build) const;
  /// The profile that the builds are given, if there is one.
  std::string profileFile() const { return Folder + "/profile"; }
  llvm::Expected<std::optional<TimeProfile>> profile() const;

  /// Times one build as it stands in the current folder, or else all that the bundle holds.
  llvm::Error time(std::optional<size_t> Build, const ScratchFolder &Scratch) const;

  llvm::Error write(const Manifest &Contents) const;
  llvm::Expected<Manifest> read() const;

private:
  std::string Folder;
};

} // namespace warpfit
