// The layouts that are legal for a subgroup, can be written down, and cut its wavefronts.
#pragma once

#include "Rewrite/Rewrite.h"
#include "Uses/Group.h"

namespace warpfit {

struct Shortlist {
  const Group *Owner;
  const Subgroup *Subject;
  /// Best first. Beside an obstacle, they are advice.
  std::vector<Layout> Candidates;
  bool IsDictated = false;
  std::optional<Refusal> Obstacle;
  /// Why the candidates are legal, but not worth a compile.
  std::optional<Refusal> Futility;
  /// The lengths of rows that can be widened, each with the subscripts that must then be divided.
  std::map<unsigned, std::set<Location>> Rows;
  /// What stands in the way of a layout in the type, where rows can be widened all the same.
  std::optional<Refusal> TypeObstacle;
  /// What the code reads and writes as a whole. Missing if it may depend on the whole layout.
  std::optional<Uses> Needs;
  /// The layouts that can be stored in the source, best first, or why none can.
  std::vector<Layout> Storable;
  std::string BuildOnly;

  const std::optional<Refusal> &objection() const { return Obstacle ? Obstacle : Futility; }
  /// Whether a layout only makes the rows wider.
  bool widens(const Layout &Arrangement) const;
  /// Whether it splits nothing, and has room.
  bool allows(const Layout &Arrangement) const;
  /// Of an array of so many bytes. A widened one has the padding after its last row too.
  unsigned storageUnder(const Layout &Arrangement, unsigned Bytes) const {
    return widens(Arrangement) ? Arrangement.place(Bytes) : Arrangement.storage(Bytes);
  }
  uint64_t wavefrontsUnder(const Layout &Arrangement) const;
};

/// Whether a layout takes hardly more wavefronts than its rival.
bool isAsGood(uint64_t Wavefronts, uint64_t Rivals);

/// One layout for each list of a group, in the plainest form that can spell them all.
Assignment assignmentOf(llvm::ArrayRef<Shortlist> Lists, llvm::ArrayRef<Layout> Layouts,
                        bool MayWiden = true);
/// Refuses what cannot be written down, or lies in a file that must not change.
llvm::Error checkEdits(const PassInput &Input, const Assignment &Trial);
/// Calls `Visit` with the lists of each group.
void forEachGroup(llvm::MutableArrayRef<Shortlist> Lists,
                  llvm::function_ref<void(llvm::MutableArrayRef<Shortlist>)> Visit);

/// One for each subgroup, in their order. It is empty for one without a conflict.
std::vector<Shortlist> findCandidates(const PassInput &Input, const std::deque<Group> &Groups);

} // namespace warpfit
