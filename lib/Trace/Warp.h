// Runs one warp through a program. Lanes that diverge meet again at the first block they share.
#pragma once

#include "Observer.h"

#include "warpfit/Trace/Trace.h"

#include <map>

namespace warpfit {

class Warp {
public:
  Warp(const Program &Steps, const Scenario &Launch, unsigned Number, Manner Runs,
       Observer &Accesses);

  /// Fails when it would take more than `StepLimit` steps.
  bool run(uint64_t StepLimit);

private:
  struct LoopState {
    unsigned Iterations = 0;
    /// How often lanes both left and stayed, because the condition was unknown.
    unsigned Guesses = 0;
  };

  void execute(const Step &Next, uint32_t Active);
  Lanes addressOf(const Step &Next, uint32_t Active);
  uint64_t nextSeed() { return (++Seeds * WarpSize) + Number; }
  std::optional<Lanes> specialRegister(const llvm::Instruction &Read) const;
  uint32_t decidedLanes(const llvm::Instruction &Terminator, const Lanes &Condition,
                        uint32_t Active);
  void branch(const llvm::Instruction &Terminator, uint32_t Active);
  void follow(const llvm::BasicBlock *From, const llvm::BasicBlock *To, uint32_t Active);
  void arrive(const llvm::BasicBlock *From, const llvm::BasicBlock *To, uint32_t Active);

  const Program &Steps;
  const Scenario &Launch;
  unsigned Number;
  Manner Runs;
  Observer &Accesses;
  uint64_t Seeds = 0;
  std::vector<Lanes> Values;
  /// The lanes that wait at each block, by its position.
  std::map<unsigned, uint32_t> Waiting;
  llvm::DenseMap<const llvm::Loop *, LoopState> Loops;
};

} // namespace warpfit
