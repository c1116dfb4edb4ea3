// What warpfit found out about a kernel. Rewritten code carries it as text, in clauses:
//
//   "gather 1; index 2; output 0; writes 0; shaping 2 3; moves threads"
//
// A number is a parameter's position, and `4.16.8` the 8 bytes at offset 16 of a struct parameter.
// The names of the roles below start clauses that list a pointer for each site. Sites are numbered
// in that order, which is that of `Role`. The other clauses are named at the members that they set.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpfit::runtime {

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
  /// Any other access to an array that the kernel writes.
  Reach
};

/// The smallest set of threads that can do another's work.
enum class Mobility : uint8_t { Nothing, Blocks, Warps, Threads };

struct Field {
  unsigned Argument = 0;
  unsigned Offset = 0;
  /// 0 for all of the argument.
  unsigned Bytes = 0;
};

struct Description {
  struct Pointer {
    Field At;
    /// `writes`
    bool IsWritten = false;
    /// `restrict`
    bool IsRestrict = false;
    /// `stable`: it changes only before a call of `warpfit::invalidate`.
    bool IsStable = false;
    /// `unseen`: it has an access that is no site.
    bool IsUnseen = false;
  };

  struct Site {
    Role Does;
    unsigned Through;
  };

  explicit Description(std::string_view Text);

  std::vector<Pointer> Pointers;
  std::vector<Site> Sites;
  /// `shaping`: the values that reach a site's address or condition.
  std::vector<Field> Shaping;
  /// `placing`: further values that do so only for `Reach` sites.
  std::vector<Field> Placing;
  /// `moves nothing`, `blocks`, `warps` or `threads`
  Mobility Moves = Mobility::Nothing;

private:
  Pointer &pointerAt(const Field &At);
  void add(std::string_view Clause, const Field &At);
};

} // namespace warpfit::runtime
