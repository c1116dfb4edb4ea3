#include "Uses.h"

namespace warpfit {

static bool keepsAll(const std::set<Object> &Objects, const Layout &Arrangement) {
  return llvm::all_of(Objects, [&](const Object &Each) {
    return Arrangement.keepsWhole(Each.Bytes, Each.Alignment);
  });
}

void Uses::merge(const Uses &Other) {
  llvm::append_range(Changes, Other.Changes);
  Whole.insert(Other.Whole.begin(), Other.Whole.end());
  Structs.insert(Other.Structs.begin(), Other.Structs.end());
  Members.insert(Other.Members.begin(), Other.Members.end());
  TilePitches.insert(Other.TilePitches.begin(), Other.TilePitches.end());
  Variables.insert_range(Other.Variables);
  Functions.insert_range(Other.Functions);
  MergePoints.insert_range(Other.MergePoints);
  Measures.insert_range(Other.Measures);
  if (!Blocked)
    Blocked = Other.Blocked;
}

bool Uses::splitsStructs(const Layout &Arrangement) const {
  return !keepsAll(Structs, Arrangement);
}

bool Uses::allows(const Layout &Arrangement) const {
  auto FollowsRows = [&](unsigned Pitch) {
    return Arrangement.pitch(Pitch) && Arrangement.keepsWhole(TileAlignment, WidestAccess);
  };
  return keepsAll(Whole, Arrangement) && llvm::all_of(TilePitches, FollowsRows) &&
         (!splitsStructs(Arrangement) || keepsAll(Members, Arrangement));
}

} // namespace warpfit
