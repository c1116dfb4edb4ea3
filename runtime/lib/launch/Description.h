// Reads the text in which rewritten code describes a kernel. warpfit/description.h has the grammar.
#pragma once

#include "warpfit/description.h"
#include "warpfit/protocol.h"

#include <string_view>
#include <vector>

namespace warpfit::runtime {

using protocol::Field;
using protocol::Mobility;
using protocol::Role;

struct Description {
  struct Pointer {
    Field At;
    /// `writes`
    bool IsWritten = false;
    /// `restrict`
    bool IsRestrict = false;
    /// `stable`: it changes only before a call of `warpfit::invalidate`.
    bool IsStable = false;
    /// `unseen`: it has an access that is no site, or a lookup.
    bool IsUnseen = false;
    /// `together`: the pointers of one such clause are read at the same index. This is the clause's
    /// number, from 1.
    unsigned Record = 0;
  };

  struct Site {
    Role Does;
    unsigned Through;
  };

  /// A first clause `tail` names the last bytes of some arguments, which follow a closure. nvcc may
  /// have made that larger, and the fields in those bytes then lie so much further on.
  Description(std::string_view Text, const protocol::Argument *Arguments);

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

  unsigned Records = 0;
};

} // namespace warpfit::runtime
