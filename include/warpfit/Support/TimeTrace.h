// Records where a run's time goes, as a trace that Perfetto and Chrome draw.
#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/TimeProfiler.h"

#include <future>

namespace warpfit {

/// A step of the trace. It costs nothing while there is no trace.
using TimedStep = llvm::TimeTraceScope;

/// Starts recording the steps of this thread.
void startTimeTrace();
/// Writes a new file into `Folder`, which is named after the source.
llvm::Error writeTimeTrace(const std::string &Folder, llvm::StringRef Source);

/// Does some work on another thread, whose steps are recorded if this one's are.
template <class Work> auto inBackground(Work Do) {
  return std::async(std::launch::async,
                    [Do = std::move(Do), IsTraced = llvm::timeTraceProfilerEnabled()] {
                      if (IsTraced)
                        startTimeTrace();
                      auto Result = Do();
                      if (IsTraced)
                        llvm::timeTraceProfilerFinishThread();
                      return Result;
                    });
}

} // namespace warpfit
