#include "warpfit/Nvcc/DeviceBuild.h"

#include "MachineCode.h"

#include "warpfit/Nvcc/Listing.h"
#include "warpfit/Nvcc/Process.h"
#include "warpfit/Nvcc/Stage.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace warpfit {
namespace {

std::vector<std::string> commandFor(const Compilation &Job, const ScratchFolder &Scratch) {
  std::vector<std::string> Command = {Job.Nvcc};
  llvm::append_range(Command, Job.Flags);
  if (!Job.RunsPtxas)
    Command.push_back(llvm::formatv("-gencode=arch=compute_{0},code={1}",
                                    llvm::StringRef(Job.architecture()).substr(3),
                                    Job.architecture()));
  Command.insert(Command.end(),
                 {"-Xptxas=-v", "-lineinfo", "--keep", "--keep-dir", Scratch.path(), "-x", "cu",
                  "-fatbin", Job.Source, "-o", Scratch.file("device.fatbin")});
  return Command;
}

llvm::Expected<std::vector<std::string>> keptFiles(const ScratchFolder &Scratch,
                                                   llvm::StringRef Suffix) {
  std::vector<std::string> Texts;
  for (const std::string &Path : filesIn(Scratch.path(), Suffix))
    if (llvm::Error Failure = readFile(Path).moveInto(Texts.emplace_back()))
      return Failure;
  return Texts;
}

/// A stage stands in for files that exist, so a source that was never saved is written out.
llvm::Error writeNewSource(const ScratchFolder &Scratch, Compilation &Job, FileContents &Files) {
  auto Source = Files.find(Job.Source);
  if (Source == Files.end() || llvm::sys::fs::exists(Job.Source))
    return llvm::Error::success();
  Job.Flags.insert(Job.Flags.begin(), "-I" + llvm::sys::path::parent_path(Job.Source).str());
  Job.Source = Scratch.file("unsaved.cu");
  return writeFile(Job.Source, Files.extract(Source).mapped());
}

} // namespace

llvm::Expected<DeviceBuild> buildDeviceCode(Compilation Job, FileContents Replaced) {
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  Replaced.merge(Job.Unsaved);
  if (llvm::Error Failure = writeNewSource(*Scratch, Job, Replaced))
    return Failure;
  Stage Copies(Scratch->path(), Job.Source);
  std::vector<std::string> Variables;
  if (llvm::Error Failure = llvm::joinErrors(Copies.write(Replaced),
                                             redirectionTo(Scratch->path()).moveInto(Variables)))
    return Failure;

  llvm::Expected<ProcessResult> Run = runProcess(commandFor(Job, *Scratch), Variables);
  if (!Run)
    return Run.takeError();
  if (Run->ExitCode != 0)
    return DeviceBuild{.Error = Run->Output.empty() ? "nvcc failed" : firstErrorIn(Run->Output)};
  if (!Copies.wasRead())
    return DeviceBuild{.Error = "nvcc did not read the rewritten files"};

  DeviceBuild Build{.Kernels = parseResourceReport(Run->Output)};
  std::vector<std::string> Cubins;
  if (llvm::Error Failure = llvm::joinErrors(keptFiles(*Scratch, ".ptx").moveInto(Build.Ptx),
                                             keptFiles(*Scratch, ".cubin").moveInto(Cubins)))
    return Failure;
  for (const std::string &Cubin : Cubins)
    if (llvm::Error Failure = readMachineCode(Cubin, Build.Kernels))
      return Failure;
  return Build;
}

llvm::Expected<DeviceBuild> buildOriginal(const Compilation &Job) {
  llvm::Expected<DeviceBuild> Build = buildDeviceCode(Job, {});
  if (Build && !Build->Error.empty())
    return llvm::createStringError("nvcc cannot compile it: " + Build->Error);
  return Build;
}

} // namespace warpfit
