// The ways to fix one kernel, ranked by the estimate.
#pragma once

#include "Rows/Walk.h"

#include <deque>

namespace warpfit {

struct Plan {
  Order Dealt;
  /// The most that a widened loop moves of a row at a time. 0 if no loop is widened.
  unsigned BatchBytes = 0;
  /// For each instantiation.
  std::vector<Tally> After;
};

/// All instantiations of one kernel, which share their text.
struct Family {
  struct Member {
    Member(const PassInput &Input, const Kernel &Subject, llvm::Function &Flattened,
           bool TakesAnyGain);

    Instance Traced;
    Tally Plain;
    /// The arrays whose strides cost enough time to matter.
    std::set<size_t> Costly;
    Walks Rows;
  };

  std::deque<Member> Members;
  bool TakesAnyGain = false;
  /// The best first.
  std::vector<Plan> Plans;
  /// Why the ids must keep their order.
  std::optional<Refusal> Pinned;
  /// Why nothing may change, or why the best plan was not used.
  std::optional<Refusal> Declined;
};

void findPlans(const PassInput &Input, Family &Kernels);

/// Returns false unless the objection lies in a widened loop.
bool planWithoutLoop(const PassInput &Input, Family &Kernels, const Refusal &Cause);

/// What ptxas gave a kernel before and after.
struct Occupancy {
  unsigned RegistersBefore = 32, Registers = 32, SharedBytes = 0;
};

/// Against the original's, over all launches and for the launch that gains least.
struct Times {
  double Overall = 1, Worst = 1;
};

Times estimate(const Family::Member &Own, const Tally &After, const Multiprocessor &Gpu,
               Occupancy Built = {});

/// Whether no launch loses, and some instantiation gains beyond the estimate's error.
bool isClearGain(llvm::ArrayRef<Times> Members, const Multiprocessor &Gpu);
Refusal noGain(llvm::ArrayRef<Times> Members);

/// Whether every launch is known to run each widened loop for this many rounds.
bool hasRowsOf(const Family::Member &Own, unsigned Rounds);

} // namespace warpfit
