#include "warpfit/Nvcc/ChildAnalysis.h"

#include "warpfit/Nvcc/Listing.h"

#include "llvm/ADT/STLExtras.h"

namespace warpfit {

using llvm::StringRef;

/// Empty if the process ended by itself.
static StringRef interruptionOf(const Ending &Done) {
  if (Done.TimedOut)
    return "the analysis takes longer than WARPFIT_ANALYSIS_SECONDS";
  if (Done.Status != 0 && StringRef(Done.Errors).contains("out of memory"))
    return "the analysis needs more memory than WARPFIT_ANALYSIS_MIB";
  return Done.Crashed || (Done.Status != 0 && Done.Errors.empty()) ? "the analysis crashed" : "";
}

std::string overlaysIn(const ScratchFolder &Scratch) { return Scratch.file("overlays"); }

AnalysisEnding ChildAnalysis::run(const ScratchFolder &Scratch) const {
  Words Command = {installedPath("bin/warpfit"), "rewrite", "--overlay", overlaysIn(Scratch)};
  llvm::append_range(Command, Options);
  Command.insert(Command.end(), {Source, "--"});
  llvm::append_range(Command, Flags);
  Ending Done =
      Child(Scratch, Command, {"WARPFIT_NVCC=" + Nvcc, "CCACHE_DISABLE=1"}, Allowed, Folder).wait();
  if (StringRef Cause = interruptionOf(Done); !Cause.empty())
    return {Cause.str(), ("'" + Source + "': " + Cause).str()};
  if (Done.Status == 0)
    return {"", Done.Errors};
  StringRef Report = StringRef(Done.Errors).trim();
  // A parse error follows a line that only announces it.
  auto [First, Rest] = Report.split('\n');
  Report.consume_front("warpfit: error: ");
  std::string Verdict = First.ends_with("cannot parse it") ? "warpfit cannot parse it: " : "";
  return {Verdict + firstErrorIn(Rest.contains("error") ? Rest : First), Report.str()};
}

} // namespace warpfit
