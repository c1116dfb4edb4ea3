// What the generated kernel wraps, and what the runtime is told about it.
// runtime/lib/launch/Description.h explains each part.
#pragma once

#include "Subscripts.h"

namespace warpfit {

using protocol::Mobility;
using protocol::Role;

/// Each costs the generated kernels registers and parameter space.
constexpr size_t MaxSites = 32;

struct Site {
  Role Does = Role::Gather;
  Field Through;
  /// The same for the irregular reads of arrays that share an index. 0 for any other site.
  unsigned Record = 0;

  bool isIndex() const { return Does == Role::Index || Does == Role::Guard; }
  bool decidesPlan() const { return Does == Role::Gather || isIndex(); }
  bool operator==(const Site &Other) const {
    return Does == Other.Does && Through == Other.Through;
  }
};

/// An operand of a sum of two products. A copy can keep it from being fused.
struct Addend {
  SiteText Where;
  /// The real path and the line of the sum.
  std::pair<std::string, unsigned> Line;
  bool IsRight = false;
};

struct Signature {
  std::map<SiteText, Site> Sites;
  /// To the callees that read the thread's ids.
  std::set<Route> IdReaders;
  std::vector<Addend> Addends;
  /// Those of them that the copy keeps from being fused.
  std::set<SiteText> Rounded;
  std::set<Field> Written, Restrict, Stable, Unseen, Shaping, Placing, Tails;
  Mobility Moves = Mobility::Threads;
  /// `__ldg` cannot read shared memory.
  bool CanStage = true;
  /// Whether no store can change what the kernel goes on to read, even if pointers alias.
  bool StoresLast = true;
  /// The line and the column of every instruction, and of the calls that brought it in.
  std::set<std::pair<unsigned, unsigned>> Positions;

  size_t gathers() const;
  /// A bit for the number of each site that has a record.
  unsigned packable() const;
  /// Whether the kernel reaches the same sites when it runs without its stores.
  bool canRehearse() const;
  /// In the order of their numbers.
  std::vector<std::pair<SiteText, Site>> numbered() const;
  /// The routes to every function that needs a copy, and to none else.
  std::set<Route> routes() const;
  std::string description() const;

  /// All that it says, in a form that compares across parses.
  using Facts =
      std::tuple<std::string, bool, bool, size_t, std::vector<std::pair<unsigned, unsigned>>>;
  Facts facts() const;
};

/// What is right for all instantiations of a kernel, which share its text, if anything is.
std::optional<Signature> commonSignature(llvm::ArrayRef<const Signature *> Instances);

} // namespace warpfit
