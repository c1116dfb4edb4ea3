// How long a program's kernels took, and how they were launched.
#pragma once

#include "warpfit/Guide/KernelName.h"

#include "llvm/Support/Error.h"

#include <array>
#include <optional>

namespace warpfit {

/// What is known of a kernel's launches from a run.
struct SeenLaunches {
  /// Those with the most time first.
  std::vector<std::array<unsigned, 3>> Blocks;
  std::vector<unsigned> DynamicBytes;

  void add(const SeenLaunches &Further);
};

/// Times are in microseconds.
struct KernelTime {
  uint64_t Launches = 0;
  double Total = 0;
  /// How far `Total` may be off.
  double Noise = 0;
  SeenLaunches Shapes;

  void add(const KernelTime &Further);
};

struct TimeProfile {
  /// A kernel's time includes its variants, and the runtime's kernels that served it.
  std::vector<KernelName> Names;
  std::vector<KernelTime> Times;

  double total() const;
  /// For each of these kernels. One that never ran has no launches.
  std::vector<KernelTime> timesOf(llvm::ArrayRef<KernelName> Kernels) const;
  /// The time up to which a kernel is cold: all that take no longer hardly count together.
  double coldTime() const;
};

/// From what `warpfit profile` wrote, or from the kernel summary of Nsight Systems as CSV.
llvm::Expected<TimeProfile> readProfile(const std::string &File);

} // namespace warpfit
