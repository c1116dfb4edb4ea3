// The commands that go by times on a GPU.
#include "Commands.h"

#include "warpfit/Measure/Comparison.h"
#include "warpfit/Measure/Tune.h"

#include "llvm/Support/FileSystem.h"

#include <filesystem>

namespace warpfit {

using namespace options;

llvm::Error compare() {
  if (Sources.size() != 2 || ReportFormat == Format::Sarif || ReportFormat == Format::Summary)
    return llvm::createStringError("compare takes two profiles, and writes text, json or html");
  llvm::Expected<TimeProfile> Before = readProfile(Sources[0]);
  llvm::Expected<TimeProfile> After = Before ? readProfile(Sources[1]) : Before.takeError();
  if (!After)
    return After.takeError();
  ProfileComparison Table(*Before, *After);
  if (ReportFormat == Format::Html)
    return printHtml(Table, Sources[0], Sources[1], llvm::outs());
  if (ReportFormat == Format::Json)
    printJson(Table, llvm::outs());
  else
    printText(Table, llvm::outs());
  return llvm::Error::success();
}

/// Tuning takes too long to find that out at its end.
static llvm::Error checkWritable(const std::string &File) {
  namespace fs = llvm::sys::fs;
  std::string Folder = std::filesystem::absolute(File).parent_path() / ".";
  std::error_code Failure = fs::access(fs::exists(File) ? File : Folder, fs::AccessMode::Write);
  if (fs::is_directory(File))
    Failure = std::make_error_code(std::errc::is_a_directory);
  return Failure ? llvm::createFileError(File, Failure) : llvm::Error::success();
}

llvm::Error tune(llvm::ArrayRef<std::string> Flags) {
  bool IsProject = !BuildCommand.empty();
  if (!TimedFolder.empty() && Sources.empty() && BundleFolder.empty() && !IsProject)
    return applyTimes(TimedFolder, Output, llvm::outs());
  bool IsWhole = IsProject ? Sources.empty() && Flags.empty() && !Output.empty() &&
                                 TimedCommand.getNumOccurrences() != 0
                           : Sources.size() == 1 && Output.empty();
  if (!IsWhole || !TimedFolder.empty() || !BuildFolder.empty() || MaxBuilds < 2)
    return llvm::createStringError(
        "tune takes one source and the flags that make it a program after --, or else --build, "
        "--command and -o, each with at least 2 builds; or else only --apply");
  if (llvm::Error Failure = IsProject ? checkWritable(Output) : llvm::Error::success())
    return Failure;
  TuneRequest Wanted{BuildCommand, requestFor(Flags),         selectingOptions(),
                     TimedCommand, {SameFiles, IgnoredLines}, MaxBuilds,
                     Output};
  if (!IsProject) {
    llvm::erase_if(Wanted.Options,
                   [](llvm::StringRef Each) { return Each.starts_with("--passes"); });
    Wanted.Options.emplace_back("--passes=banks");
  }
  return BundleFolder.empty() ? tuneHere(Wanted, llvm::outs())
                              : makeBundle(Wanted, BundleFolder, llvm::outs());
}

} // namespace warpfit
