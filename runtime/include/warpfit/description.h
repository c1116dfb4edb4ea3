// What warpfit found out about a kernel. Rewritten code carries it as text, in clauses:
//
//   "gather 1; index 2; output 0; writes 0; shaping 2 3; moves threads"
//
// A number is a parameter's position, and `4.16.8` the 8 bytes at offset 16 of a struct parameter.
// The names of the roles below start clauses that list a pointer for each site. Sites are numbered
// in that order, which is that of `Role`. runtime/lib/launch/Description.h has the other clauses.
#pragma once

#include <cstdint>
#include <tuple>

namespace warpfit {
namespace protocol {

enum class Role : uint8_t {
  /// An irregular read, or another read of an array that has one.
  Gather,
  /// A read that decides where, or whether, a site is reached.
  Index,
  /// One of those that the kernel still needs when a plan serves the gathers.
  Guard,
  /// A regular read, which regrouping would scatter.
  Companion,
  /// A store of a whole element, which regrouping would scatter.
  Output,
  /// The same, for an element that is read too, as one that is added to.
  Update,
  /// Any other access to an array that the kernel writes.
  Reach,
  /// An irregular read whose address no check can foresee. Only `pack` serves it.
  Lookup
};

constexpr const char *RoleNames[] = {"gather", "index",  "guard", "companion",
                                     "output", "update", "reach", "lookup"};

/// The smallest set of threads that can do another's work.
enum class Mobility : uint8_t { Nothing, Blocks, Warps, Threads };

constexpr const char *MobilityNames[] = {"nothing", "blocks", "warps", "threads"};

/// A parameter, or a member of one.
struct Field {
  unsigned Argument = 0;
  unsigned Offset = 0;
  /// 0 for all of the argument.
  unsigned Bytes = 0;

  bool operator==(const Field &Other) const { return key() == Other.key(); }
  bool operator<(const Field &Other) const { return key() < Other.key(); }

private:
  std::tuple<unsigned, unsigned, unsigned> key() const { return {Argument, Offset, Bytes}; }
};

} // namespace protocol
} // namespace warpfit
