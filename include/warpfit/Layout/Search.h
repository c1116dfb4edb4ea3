// Finds the layouts that cut an array's wavefronts most.
#pragma once

#include "warpfit/Layout/Profile.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace warpfit {

struct SearchSpace {
  /// The layouts that rearrange this many bytes are tried.
  uint32_t Bytes = 0;
  /// The sizes of an element, a row, a plane and so on, after any of which padding can go.
  llvm::SmallVector<unsigned> Strides;
  /// One profile for each kernel and launch shape. A layout may make none of them worse.
  llvm::SmallVector<const Profile *> Profiles;
  /// Layouts that keep so many bytes whole and aligned are ranked apart from those that do not.
  unsigned Widest = WidestAccess;
  /// Whether some of the accesses have a part that was sampled, since data decides it.
  bool HasDataAddresses = false;
};

/// The best few legal layouts, best first. They differ in kind or in granule, because those decide
/// what ptxas makes of them. Each takes fewer wavefronts than the array as declared.
std::vector<Layout> searchLayouts(const SearchSpace &Space,
                                  llvm::function_ref<bool(const Layout &)> IsLegal);

} // namespace warpfit
