// What a running warp tells about itself.
#pragma once

#include "Program.h"

namespace warpfit {

enum class LoopEvent : uint8_t { Entered, Repeated, Sampled, CutShort };

class Observer {
public:
  virtual ~Observer() = default;

  virtual void touch(const Step &At, const Step::Touch &Touch, const Lanes &Address,
                     const Lanes &Stride, uint32_t Active) = 0;
  /// Ends a run of instructions within which ptxas can merge accesses.
  virtual void flush() = 0;
  /// Adds a basic block that a warp ran.
  virtual void noteBlock(const Block &Ran) = 0;
  virtual void noteBarrier() {}
  virtual void noteLoop(const llvm::Loop & /*Running*/, LoopEvent /*What*/) {}
};

} // namespace warpfit
