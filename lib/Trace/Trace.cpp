#include "warpfit/Trace/Trace.h"

#include "Collector.h"
#include "Warp.h"

#include "warpfit/dealing.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {

Tracer::Tracer(llvm::Function &Kernel) : Steps(std::make_unique<Program>(Kernel, Scope::Shared)) {}
Tracer::~Tracer() = default;

std::array<unsigned, 3> Scenario::idOf(unsigned Thread) const {
  auto [Width, Height, Depth] = Block.Extents;
  unsigned X = Thread % Width, Y = Thread / Width % Height, Z = Thread / Width / Height % Depth;
  runDown(Dealt.Planes, Dealt.Adapts, X, Z, Width, Depth);
  runDown(Dealt.Rows, Dealt.Adapts, X, Y, Width, Height);
  return {X, Y, Z};
}

std::string Scenario::text() const {
  std::string Text = llvm::formatv(
      "{0}x{1}x{2} {3} {4}/{5}/{6}", Block.Extents[0], Block.Extents[1], Block.Extents[2],
      DynamicBytes ? int64_t(*DynamicBytes) : -1, Dealt.Rows, Dealt.Planes, Dealt.Adapts);
  for (const std::optional<int64_t> &Each : Arguments)
    Text += Each ? " " + std::to_string(*Each) : " ?";
  return Text;
}

unsigned Tracer::dimensions() const { return dimensionsOf(Steps->kernel()); }

unsigned dimensionsOf(const llvm::Function &Kernel) {
  unsigned Dimensions = 1;
  for (const llvm::Instruction &Each : llvm::instructions(Kernel))
    if (const auto *Call = llvm::dyn_cast<llvm::CallBase>(&Each)) {
      llvm::StringRef Name = Call->getCalledOperand()->getName();
      if (Name.ends_with("sreg.tid.y") || Name.ends_with("sreg.tid.z"))
        Dimensions = std::max(Dimensions, Name.ends_with("y") ? 2U : 3U);
    }
  return Dimensions;
}

std::optional<KernelTrace> Tracer::trace(const Scenario &Launch, llvm::ArrayRef<Region> Regions,
                                         uint64_t StepLimit, bool StopAtBounds) const {
  unsigned Warps = llvm::divideCeil(Launch.Block.threads(), WarpSize);
  for (unsigned IterationCap : {128, 32, 8, 4, 2, 1}) {
    Collector Accesses(*Steps, Launch, Regions);
    bool Finished = true;
    // The last warp is the likeliest to leave the bounds.
    for (unsigned Number = Warps;
         Finished && Number-- > 0 && !(StopAtBounds && Accesses.leavesBounds());)
      Finished = Warp(*Steps, Launch, Number, {IterationCap}, Accesses).run(StepLimit / Warps);
    if (Finished)
      return Accesses.finish();
  }
  return std::nullopt;
}

} // namespace warpfit
