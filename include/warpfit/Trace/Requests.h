// Runs one block of a flattened kernel, and lists what its warps ask of global and shared memory.
//
// Every value gets a sample. A size that the launch does not show is large, and loaded data is
// random but the same for one address. The result chooses among fixes; it never proves anything.
#pragma once

#include "warpfit/Trace/Trace.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace warpfit {

/// One instruction of one warp. Global offsets count from the pointer that the launch gives.
struct WarpRequest {
  const llvm::Instruction *By;
  const llvm::Value *Address;
  WarpAccess Access;
  uint16_t Warp;
  /// The barriers that the warp has passed.
  uint16_t Phase;
  bool IsShared;
  /// Whether data that differs between lanes has a part in the address, or a sampled size.
  bool HasData;
  bool HasSample;
};

struct LoopRuns {
  uint64_t Entries = 0;
  uint64_t Rounds = 0;
  /// Whether a sample decided when it ends, and whether the trace ended it early.
  bool IsSampled = false;
  bool IsCutShort = false;
};

struct RequestTrace {
  std::vector<WarpRequest> Requests;
  /// Accesses that at times made no request, since a register or a wider access had their value.
  llvm::DenseSet<const llvm::Instruction *> Saved;
  uint64_t Instructions = 0;
  uint64_t Barriers = 0;
  /// By each loop's first block.
  llvm::DenseMap<const llvm::BasicBlock *, LoopRuns> Loops;
  Manner Runs;
};

class RequestTracer {
public:
  explicit RequestTracer(llvm::Function &Kernel);
  ~RequestTracer();

  /// It doubts the samples if that shows more of the kernel. Gives nothing past the step limit.
  std::optional<RequestTrace> trace(const Scenario &Launch, uint64_t StepLimit) const;
  /// Traces that were made in the same manner can be compared.
  std::optional<RequestTrace> traceIn(Manner Runs, const Scenario &Launch,
                                      uint64_t StepLimit) const;

private:
  std::unique_ptr<Program> Steps;
};

} // namespace warpfit
