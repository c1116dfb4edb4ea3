// The memory that a kernel's sites and watched reads cover, relative to its pointer arguments.
#pragma once

#include "Request.h"

#include <map>
#include <vector>

namespace warpfit::runtime {

struct Reach {
  /// From the argument, so it may be negative.
  int64_t Offset = 0;
  uint64_t Bytes = 0;

  Extent from(uint64_t Pointer) const { return {Pointer + Offset, Pointer + Offset + Bytes}; }
  bool operator==(const Reach &Other) const {
    return Offset == Other.Offset && Bytes == Other.Bytes;
  }
};

struct Footprint {
  struct Site {
    unsigned Argument;
    unsigned MostPerThread;
    unsigned ElementBytes;
    unsigned ElementAlignment;
    Reach Covered;
  };

  /// The pointers that a launch's sites and watched reads went through, by position.
  using Pointers = std::map<unsigned, uint64_t>;
  static Pointers pointersOf(const Request &Launch);

  Footprint(const protocol::Survey &Found, const Request &Launch, const Pointers &Surveyed);

  bool operator==(const Footprint &Other) const;

  /// Throws unless all of it lies in live allocations that this launch does not write to.
  void checkOwned(const Request &Launch) const;

  std::vector<Site> Sites;
  /// By argument.
  std::map<unsigned, Reach> Values;
  std::map<unsigned, Reach> Indices;
};

} // namespace warpfit::runtime
