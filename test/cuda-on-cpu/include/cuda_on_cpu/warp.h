// Shuffles and votes.
#pragma once

#include "grid.h"

#include <cstring>

namespace cuda_on_cpu {

/// A source outside the lane's group of `Width` lanes gives the lane its own value.
template <class Item> Item shuffle(unsigned Mask, Item Value, int Source, int Width) {
  uint64_t Bits = 0;
  std::memcpy(&Bits, &Value, sizeof(Item));
  WarpMeeting Met = meetWarp(Mask, Bits);
  if (Source >= 0 && Source / Width == int(laneid()) / Width)
    std::memcpy(&Value, &Met.Values[Source], sizeof(Item));
  return Value;
}

} // namespace cuda_on_cpu

inline void __syncwarp(unsigned Mask = ~0U) { cuda_on_cpu::meetWarp(Mask, 0); }

template <class Item> Item __shfl_sync(unsigned Mask, Item Value, int Lane, int Width = warpSize) {
  int Group = int(cuda_on_cpu::laneid()) / Width * Width;
  return cuda_on_cpu::shuffle(Mask, Value, Group + (Lane & (Width - 1)), Width);
}

template <class Item>
Item __shfl_up_sync(unsigned Mask, Item Value, unsigned By, int Width = warpSize) {
  return cuda_on_cpu::shuffle(Mask, Value, int(cuda_on_cpu::laneid() - By), Width);
}

template <class Item>
Item __shfl_down_sync(unsigned Mask, Item Value, unsigned By, int Width = warpSize) {
  return cuda_on_cpu::shuffle(Mask, Value, int(cuda_on_cpu::laneid() + By), Width);
}

/// A lane may read from an earlier group, but not from a later one.
template <class Item>
Item __shfl_xor_sync(unsigned Mask, Item Value, int Flip, int Width = warpSize) {
  int Own = int(cuda_on_cpu::laneid()), Source = Own ^ Flip;
  return cuda_on_cpu::shuffle(Mask, Value, Source / Width > Own / Width ? Own : Source, warpSize);
}

inline unsigned __ballot_sync(unsigned Mask, int Vote) {
  cuda_on_cpu::WarpMeeting Met = cuda_on_cpu::meetWarp(Mask, Vote != 0 ? 1 : 0);
  unsigned Votes = 0;
  for (int Lane = 0; Lane < warpSize; ++Lane)
    Votes |= unsigned(Met.Values[Lane]) << Lane;
  return Votes & Met.Present;
}

inline int __any_sync(unsigned Mask, int Vote) { return int(__ballot_sync(Mask, Vote) != 0); }
inline int __all_sync(unsigned Mask, int Vote) {
  return int(__ballot_sync(Mask, int(Vote == 0)) == 0);
}
