#include "warpfit/Support/TimeTrace.h"

#include "warpfit/Support/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

namespace warpfit {

/// Clang has a step for every declaration, so short ones are only summed up.
constexpr unsigned ShortestMicroseconds = 5000;

void startTimeTrace() { llvm::timeTraceProfilerInitialize(ShortestMicroseconds, "warpfit"); }

llvm::Error writeTimeTrace(const std::string &Folder, llvm::StringRef Source) {
  llvm::SmallString<0> Json;
  llvm::raw_svector_ostream Out(Json);
  llvm::timeTraceProfilerWrite(Out);
  llvm::timeTraceProfilerCleanup();
  if (std::error_code Failure = llvm::sys::fs::create_directories(Folder))
    return llvm::createFileError(Folder, Failure);
  return writeFile(llvm::formatv("{0}/{1}-{2}.json", Folder, llvm::sys::path::filename(Source),
                                 llvm::sys::Process::getProcessId()),
                   Json);
}

} // namespace warpfit
