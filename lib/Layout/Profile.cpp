#include "warpfit/Layout/Profile.h"

namespace warpfit {

static void forEachPiece(const ProfiledAccess &Profiled, const Layout &Arrangement, bool Merges,
                         auto Visit) {
  const WarpAccess &Declared = Profiled.Access;
  WarpAccess Piece = Declared;
  while (Piece.Bytes > Profiled.PartBytes &&
         !(Merges && Arrangement.keepsWhole(Piece.Bytes, Piece.Bytes)))
    Piece.Bytes /= 2;

  unsigned PartsOfPiece = (1U << (Piece.Bytes / Profiled.PartBytes)) - 1;
  for (unsigned Start = 0; Start < Declared.Bytes; Start += Piece.Bytes) {
    if ((Profiled.Parts >> (Start / Profiled.PartBytes) & PartsOfPiece) == 0)
      continue;
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      Piece.Offsets[Lane] = Arrangement.place(Declared.Offsets[Lane] + Start);
    Visit(Piece);
  }
}

Cost costOf(const ProfiledAccess &Profiled, const Layout &Arrangement, bool Merges) {
  Cost Total;
  forEachPiece(Profiled, Arrangement, Merges,
               [&](const WarpAccess &Piece) { Total.add(costOf(Piece)); });
  return Total;
}

WarpAccess placed(const ProfiledAccess &Profiled, const Layout &Arrangement) {
  std::vector<WarpAccess> Pieces;
  forEachPiece(Profiled, Arrangement, true,
               [&](const WarpAccess &Piece) { Pieces.push_back(Piece); });
  return Pieces.front();
}

Cost costOf(const Profile &Accesses, const Layout &Arrangement) {
  Cost Total;
  for (const ProfiledAccess &Profiled : Accesses)
    Total.add(costOf(Profiled, Arrangement), Profiled.Count);
  return Total;
}

} // namespace warpfit
