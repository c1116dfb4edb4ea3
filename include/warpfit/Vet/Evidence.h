// All that the checks found out about one rewritten text.
#pragma once

#include "warpfit/Vet/DeviceBuild.h"
#include "warpfit/Vet/Rounding.h"
#include "warpfit/Vet/Variant.h"
#include "warpfit/Vet/Verdict.h"

namespace warpfit {

/// One kernel's code for one GPU, before and after.
struct BuildPair {
  const Multiprocessor *Gpu;
  KernelResources Old, New;
  std::map<unsigned, PtxLoop> OldLoops, NewLoops;
};

struct KernelEvidence {
  Verdict Judged;
  /// Empty if nothing about the kernel has changed.
  std::vector<BuildPair> Builds;
  /// On the new copies that its launches can go to.
  std::map<Variant, Verdict> Copies;
  /// Of the original, once against each of those copies.
  std::vector<Fusion> Fusions;
  /// What the pass itself has measured in the parse of the text.
  std::vector<double> Measured;

  /// The first against the kernel or one of its copies that `Counts`.
  std::optional<Refusal> objection(llvm::function_ref<bool(Reason)> Counts = {}) const;
};

/// By Clang's symbol. A kernel that it lacks is unknown.
using Evidence = std::map<std::string, KernelEvidence>;

/// Whether another layout or variant of the same edits could meet such an objection.
bool leavesChoices(Reason Why);

} // namespace warpfit
