// Runs the user's build again and again, with other decisions.
#pragma once

#include "Bundle.h"

#include "warpfit/Nvcc/TuningFolder.h"

#include "llvm/Support/Chrono.h"

namespace warpfit {

class Builder {
public:
  Builder(const TuneRequest &Wanted, const Bundle &Into, const ScratchFolder &Scratch);
  Builder(const Builder &) = delete;
  Builder &operator=(const Builder &) = delete;
  /// Removes the objects of a trial, so that the user's next build makes them again, and puts the
  /// plain programs back if the bundle has them.
  ~Builder();

  /// Comes first, and finds the sources that go through the wrapper.
  llvm::Error buildPlain();
  /// Gives the findings of all sources, with real paths.
  llvm::Expected<Report> buildWith(const TunedKernels &Decided);
  /// Copies the programs of the last build into the bundle.
  llvm::Error keepAs(size_t Build) const;
  void leaveAsBuilt() { IsTrial = false; }

private:
  llvm::Error run();
  /// The names of the sources with a kernel whose decision has changed. All, before the first analysis.
  std::set<std::string> staleUnder(const TunedKernels &Decided);
  void removeOutputsOf(llvm::function_ref<bool(llvm::StringRef Name)> IsStale) const;

  const TuneRequest &Wanted;
  const Bundle &Into;
  const ScratchFolder &Scratch;
  TuningFolder Steering;
  Words Variables;
  llvm::sys::TimePoint<> Start;
  bool IsTrial = false;
  /// By the code of a kernel: the names of the sources that have it, and its last decision.
  std::map<std::string, std::set<std::string>> Holders;
  std::map<std::string, std::string> Previous;
};

} // namespace warpfit
