// nvcc fuses a product into a sum when it can, which saves a rounding. So two kernels with the same
// arithmetic can give different bits.
#pragma once

#include "warpfit/Nvcc/Ptx.h"
#include "warpfit/Support/Location.h"

#include <set>

namespace warpfit {

/// Describes each product: what it multiplies, whether it is fused and, where two products meet in
/// one sum, which of them. Unrolling changes it only where it changes the bits.
///
/// A product is known by its source line, and also by the dataflow into it. Moving code changes the
/// first, and unrolling can change the second, so two kernels round alike if either agrees.
struct Rounding {
  /// With the place of each fact.
  std::map<std::string, Location> ByLine;
  std::map<size_t, Location> ByFlow;
  /// The forms of the sums on each line. Where both kernels have sums, they keep two expressions
  /// with the same dataflow from standing in for each other.
  std::map<Location, std::set<std::string>> Forms;
  /// Among those forms: which of two products stays unfused, by the order of their data.
  static constexpr const char *LeavesEarlier = "earlier", *LeavesLater = "later";
  /// Whether any product is left unfused that could have been fused.
  bool HasChoice = false;

  bool operator==(const Rounding &Other) const;
};

/// Of a kernel and of all that it calls.
Rounding roundingOf(const PtxModule &Ptx, llvm::StringRef Symbol);

/// The places of the products that the two treat differently, the likeliest first.
std::vector<Location> differences(const Rounding &Old, const Rounding &New);

/// A line on which two products meet in a sum, and only one of them can be fused.
struct Fusion {
  Location Where;
  /// Whether the original leaves that product unfused whose data comes later.
  bool LeavesLater = false;
  /// Whether the new code fuses the other one.
  bool IsSwapped = false;
};

/// Those on which the original always makes the same choice.
std::vector<Fusion> fusionsOf(const Rounding &Old, const Rounding &New);

} // namespace warpfit
