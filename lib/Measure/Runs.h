// Reads what the runs of a bundle's builds have left.
#pragma once

#include "Bundle.h"

#include "llvm/Support/Regex.h"

namespace warpfit {

llvm::Expected<std::vector<llvm::Regex>> compilePatterns(llvm::ArrayRef<std::string> Patterns);

class Runs {
public:
  /// Refuses a bundle whose plain build has failed, or has not run.
  static llvm::Expected<Runs> of(const Bundle &Timed, const OutputRules &Compared);

  /// Each kernel's best run. An error says why the build cannot win.
  llvm::Expected<TimeProfile> timesOf(size_t Build) const;
  /// Says which parts of the output cannot be compared.
  void printLeftOut(llvm::raw_ostream &Out) const;

  TimeProfile Plain;

private:
  struct Output {
    /// In a run's folder, and for the user.
    std::string File, Name;
    std::vector<std::string> Plain;
  };

  explicit Runs(Bundle Timed) : Timed(std::move(Timed)) {}

  Bundle Timed;
  std::vector<Output> Outputs;
  std::vector<llvm::Regex> Ignored;
};

} // namespace warpfit
