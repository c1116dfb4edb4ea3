// What `warpfit tune` has settled for each kernel. docs/measuring.md has the format.
#pragma once

#include "warpfit/Guide/TimeProfile.h"
#include "warpfit/Layout/Layout.h"

#include "llvm/Support/JSON.h"

#include <map>

namespace warpfit {

/// The choices for strides and gathers. An array's is `Off` or a layout, as an annotation spells it.
namespace choice {
constexpr const char *Off = "off", *On = "on", *AnyGain = "any-gain";
} // namespace choice

struct TunedKernel {
  std::string Name;
  /// Changes with the kernel's code.
  std::string Code;
  /// For the reader. 0 if it was not measured.
  double Speedup = 0;
  SeenLaunches Shapes;
  /// Empty leaves the choice to warpfit.
  std::string Strides, Gathers;
  std::map<std::string, std::string> Arrays;

  /// Nothing unless the array has one.
  std::optional<Layout> layoutOf(const std::string &Array) const;
};

using TunedKernels = std::vector<TunedKernel>;

llvm::Expected<TunedKernels> readDecisions(const std::string &File);
/// One line for each kernel.
std::string textOf(const TunedKernels &All);

} // namespace warpfit
