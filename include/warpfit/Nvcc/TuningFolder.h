// How `warpfit tune` steers the wrappers in a build, whatever that build does with WARPFIT_FLAGS.
#pragma once

#include "warpfit/Support/Child.h"

namespace warpfit {

class TuningFolder {
public:
  static constexpr const char *Variable = "WARPFIT_TUNING";

  explicit TuningFolder(std::string Path) : Path(std::move(Path)) {}

  /// Of the analysis. Nothing makes the build a plain one.
  llvm::Error setOptions(const std::optional<Words> &Options) const;
  std::optional<Words> options() const;

  std::string findings() const { return Path + "/findings"; }

  llvm::Error noteOutput(const std::string &Source, const std::string &Output) const;
  /// What each source has been compiled into, by real paths.
  std::multimap<std::string, std::string> outputs() const;

  std::string assignment() const { return Variable + ("=" + Path); }

private:
  std::string Path;
};

} // namespace warpfit
