#include "Scatter.h"

#include "warpfit/Trace/Launches.h"
#include "warpfit/Trace/Requests.h"

namespace warpfit {

/// A few rounds of each loop show its pattern.
constexpr uint64_t StepLimit = DefaultStepLimit / 16;

Scatter::Seen Scatter::lookUp(const llvm::Instruction &Access) const {
  if (Traced)
    return Traced->lookup(&Access);
  Traced.emplace();
  RequestTracer Tracing(Code);
  for (const LikelyLaunch &Launch : likelyLaunches(Parsed, Subject, Code))
    for (const WarpRequest &Each :
         Tracing.trace(Launch.Launch, StepLimit).value_or(RequestTrace()).Requests) {
      if (Each.IsShared)
        continue;
      Seen &Own = (*Traced)[Each.By];
      if (!Own.Worst || sectorsOf(Each.Access).excess() > sectorsOf(*Own.Worst).excess())
        Own.Worst = Each.Access;
      Own.HasFullWarp |= piecesOf(Each.Access, 1).size() == WarpSize;
    }
  return Traced->lookup(&Access);
}

bool Scatter::readsWholeRows(const llvm::Instruction &Access) const {
  Seen Own = lookUp(Access);
  return Own.Worst && Own.HasFullWarp && !sectorsOf(*Own.Worst).isUncoalesced();
}

std::optional<WarpAccess> Scatter::worstOf(const llvm::Instruction &Access) const {
  return lookUp(Access).Worst;
}

} // namespace warpfit
