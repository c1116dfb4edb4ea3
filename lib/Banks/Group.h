// Arrays that are rewritten together, because they share their text, a pointer or their memory.
#pragma once

#include "Rewrite.h"
#include "Survey.h"

namespace warpfit {

/// One array as one kernel sees it, which is what a finding is about.
struct Instance {
  const KernelSurvey *Survey;
  size_t Region;
  /// The layouts that were compiled, in that order.
  std::vector<std::pair<Layout, Trial>> Trials;

  const SharedArray &array() const { return *Survey->Arrays[Region].front(); }
  /// Summed over the kernel's scenarios.
  Cost costUnder(const Layout &Arrangement) const;
};

/// The instances that take one layout.
struct Target {
  /// Empty where one layout serves every shape.
  Shape Sizes;
  std::vector<Instance> Instances;
  /// The uses of the group's arrays that have this shape.
  Uses Found;
  /// Best first. In a blocked group they are advice.
  std::vector<Layout> Candidates;
  bool IsDictated = false;

  Layout Chosen;
  std::optional<Refusal> Declined;
};

/// The lines of loops that stay loops in a rewritten kernel.
struct RolledLoops {
  /// Those that nvcc unrolls in the original.
  std::set<unsigned> Newly;
  /// Those whose loads wait for the layout's arithmetic, each with its instructions.
  std::map<unsigned, size_t> Slowed;
};

struct Group {
  std::vector<const SharedArray *> Arrays;
  Uses Found;
  std::vector<Target> Targets;
  /// Whether loops may be unrolled further than in the original.
  bool MayVenture = true;

  /// With each target's chosen layout. Nothing if they are all plain.
  std::optional<Assignment> assignment() const;
  void decline(const Refusal &Cause);
  /// Asks for those loops to be unrolled that gain by it. Returns whether that changes the edits.
  bool unroll(const Unit &Parsed, const RolledLoops &Lines);
  /// Goes back to the original's unrolling for good. Returns whether that changes the edits.
  bool stopVenturing();
};

std::deque<Group> formGroups(const Unit &Parsed, const std::deque<SharedArray> &Arrays,
                             const std::deque<KernelSurvey> &Surveys);

/// Fills in the candidates of the targets that have a conflict, or says why they have none.
void findCandidates(const PassInput &Input, std::deque<Group> &Groups);

Finding findingOf(const Unit &Parsed, const Target &Subject, const Instance &Seen);

} // namespace warpfit
