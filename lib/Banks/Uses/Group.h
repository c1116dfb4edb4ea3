// Arrays that are rewritten together, because they share their text, a pointer or their memory.
#pragma once

#include "Measure/TracedKernel.h"
#include "Uses.h"

namespace warpfit {

/// One array as one kernel sees it, which is what a finding is about.
struct Instance {
  const TracedKernel *Kernel;
  size_t Region;

  const SharedArray &array() const { return *Kernel->Arrays[Region].front(); }
  /// The array's name, and its number if the kernel has several of that name.
  std::string label() const;
  /// Summed over the kernel's scenarios.
  Cost costUnder(const Layout &Arrangement) const;
};

/// The instances that take one layout.
struct Subgroup {
  /// Empty where one layout serves every shape.
  Shape Sizes;
  std::vector<Instance> Instances;
  /// The uses of the group's arrays that have this shape.
  Uses Found;
};

struct Group {
  std::vector<const SharedArray *> Arrays;
  Uses Found;
  std::vector<Subgroup> Subgroups;
};

std::deque<Group> formGroups(const Unit &Parsed, const std::deque<SharedArray> &Arrays,
                             const std::deque<TracedKernel> &Kernels);

} // namespace warpfit
