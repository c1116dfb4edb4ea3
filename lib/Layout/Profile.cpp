#include "warpfit/Layout/Profile.h"

namespace warpfit {

Cost costOf(const ProfiledAccess &Profiled, const Layout &Arrangement, bool Merges) {
  const WarpAccess &Declared = Profiled.Access;
  WarpAccess Piece = Declared;
  while (Piece.Bytes > Profiled.PartBytes &&
         !(Merges && Arrangement.keepsWhole(Piece.Bytes, Piece.Bytes)))
    Piece.Bytes /= 2;

  Cost Total;
  unsigned PartsOfPiece = (1U << (Piece.Bytes / Profiled.PartBytes)) - 1;
  for (unsigned Start = 0; Start < Declared.Bytes; Start += Piece.Bytes) {
    if ((Profiled.Parts >> (Start / Profiled.PartBytes) & PartsOfPiece) == 0)
      continue;
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      Piece.Offsets[Lane] = Arrangement.place(Declared.Offsets[Lane] + Start);
    Total.add(costOf(Piece));
  }
  return Total;
}

Cost costOf(const Profile &Accesses, const Layout &Arrangement) {
  Cost Total;
  for (const ProfiledAccess &Profiled : Accesses)
    Total.add(costOf(Profiled, Arrangement), Profiled.Count);
  return Total;
}

} // namespace warpfit
