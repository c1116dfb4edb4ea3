// The accesses that one block makes to one array, and their cost under a layout.
#pragma once

#include "warpfit/Layout/Layout.h"
#include "warpfit/Layout/Wavefronts.h"

#include <vector>

namespace warpfit {

struct ProfiledAccess {
  WarpAccess Access;
  /// Neighbouring accesses of this width, which ptxas merges while the layout lets it.
  unsigned PartBytes = 0;
  /// Which of the parts the code asks for, one bit each.
  unsigned Parts = 1;
  uint64_t Count = 1;
};

using Profile = std::vector<ProfiledAccess>;

/// The cost of one execution. Without `Merges`, each part is an instruction of its own.
Cost costOf(const ProfiledAccess &Profiled, const Layout &Arrangement, bool Merges = true);

/// The instruction that makes the access or, where the layout takes it apart, the first of them.
WarpAccess placed(const ProfiledAccess &Profiled, const Layout &Arrangement);

Cost costOf(const Profile &Accesses, const Layout &Arrangement);

} // namespace warpfit
