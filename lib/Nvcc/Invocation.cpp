#include "warpfit/Nvcc/Invocation.h"

#include "warpfit/Nvcc/Listing.h"
#include "warpfit/Nvcc/Overlay.h"
#include "warpfit/Support/Process.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace warpfit {

/// An overlay stands in for files that exist, so a source that was never saved is written out.
static llvm::Error writeNewSource(const ScratchFolder &Scratch, Compilation &Job,
                                  FileContents &Files) {
  auto Source = Files.find(Job.Source);
  if (Source == Files.end() || llvm::sys::fs::exists(Job.Source))
    return llvm::Error::success();
  Job.Flags.insert(Job.Flags.begin(), "-I" + llvm::sys::path::parent_path(Job.Source).str());
  Job.Source = Scratch.file("unsaved.cu");
  return writeFile(Job.Source, Files.extract(Source).mapped());
}

llvm::Expected<DevicePass> runDevicePass(Compilation Job, FileContents Replaced,
                                         llvm::ArrayRef<std::string> Options,
                                         const ScratchFolder &Scratch) {
  Replaced.merge(Job.Unsaved);
  if (llvm::Error Failure = writeNewSource(Scratch, Job, Replaced))
    return Failure;
  Overlay Copies(Scratch.path(), Job.Source);
  std::vector<std::string> Variables;
  if (llvm::Error Failure = llvm::joinErrors(Copies.write(Replaced),
                                             redirectionTo(Scratch.path()).moveInto(Variables)))
    return Failure;

  // nvcc's own option for this takes only one architecture.
  Variables.emplace_back("WARPFIT_STOP_AT_PTX=1");
  std::vector<std::string> Command = {Job.Nvcc};
  llvm::append_range(Command, Job.Flags);
  llvm::append_range(Command, Options);
  Command.insert(Command.end(),
                 {"-x", "cu", "-fatbin", Job.Source, "-o", Scratch.file("device.fatbin")});
  llvm::Expected<ProcessResult> Run = runProcess(Command, Variables);
  if (!Run)
    return Run.takeError();
  if (Run->ExitCode != 0)
    return DevicePass{Run->Output.empty() ? "nvcc failed" : firstErrorIn(Run->Output)};
  return DevicePass{"", Copies.wasRead()};
}

llvm::Expected<bool> isAcceptedByNvcc(const Compilation &Job, const FileContents &Replaced) {
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  llvm::Expected<DevicePass> Run =
      Scratch ? runDevicePass(Job, Replaced, {"-fdevice-syntax-only"}, *Scratch)
              : Scratch.takeError();
  if (!Run)
    return Run.takeError();
  return Run->Error.empty();
}

} // namespace warpfit
