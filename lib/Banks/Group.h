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

struct Group {
  std::vector<const SharedArray *> Arrays;
  Uses Found;
  std::vector<Target> Targets;

  /// With each target's chosen layout. Nothing if they are all plain.
  std::optional<Assignment> assignment() const;
  void decline(const Refusal &Cause);
  /// Asks for the loops on these lines to be unrolled. Returns whether that changes the edits.
  bool keepUnrolled(const Unit &Parsed, const std::set<unsigned> &Lines);
};

std::deque<Group> formGroups(const Unit &Parsed, const std::deque<SharedArray> &Arrays,
                             const std::deque<KernelSurvey> &Surveys);

/// Fills in the candidates of the targets that have a conflict, or says why they have none.
void findCandidates(const PassInput &Input, std::deque<Group> &Groups);

Finding findingOf(const Unit &Parsed, const Target &Subject, const Instance &Seen);

} // namespace warpfit
