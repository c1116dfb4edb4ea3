#include "warpfit/Nvcc/DeviceBuild.h"

#include "MachineCode.h"

#include "warpfit/Nvcc/Process.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

/// Writes each replacement under the name that tools/redirect looks for, and returns the names.
llvm::Expected<std::vector<std::string>> stage(const FileContents &Replaced,
                                               const ScratchFolder &Scratch) {
  std::vector<std::string> Copies;
  for (const auto &[Path, Bytes] : Replaced) {
    llvm::sys::fs::UniqueID Identity;
    if (std::error_code Failure = llvm::sys::fs::getUniqueID(Path, Identity))
      return llvm::createFileError(Path, Failure);
    Copies.push_back(
        Scratch.file(llvm::formatv("{0}-{1}", Identity.getDevice(), Identity.getFile())));
    if (llvm::Error Failure = writeFile(Copies.back(), Bytes))
      return Failure;
  }
  // LD_PRELOAD cannot name a path with a space, and the installation's may have one.
  std::string Library = installedPath("lib/libwarpfit-redirect.so");
  if (std::error_code Failure = llvm::sys::fs::copy_file(Library, Scratch.file("redirect.so")))
    return llvm::createFileError(Library, Failure);
  return Copies;
}

std::vector<std::string> commandFor(const Compilation &Job, const ScratchFolder &Scratch) {
  std::vector<std::string> Command = {Job.Nvcc};
  llvm::append_range(Command, Job.Flags);
  if (!Job.RunsPtxas)
    Command.push_back(llvm::formatv("-gencode=arch=compute_{0},code={1}",
                                    llvm::StringRef(Job.Architecture).substr(3), Job.Architecture));
  Command.insert(Command.end(),
                 {"-Xptxas=-v", "-lineinfo", "--keep", "--keep-dir", Scratch.path(), "-x", "cu",
                  "-fatbin", Job.Source, "-o", Scratch.file("device.fatbin")});
  return Command;
}

std::string firstError(llvm::StringRef Output) {
  for (llvm::StringRef Line : llvm::split(Output, '\n'))
    if (Line.contains("error") || Line.contains("fatal"))
      return Line.trim().str();
  return "nvcc failed: " + Output.trim().str();
}

llvm::Expected<std::vector<std::string>> keptFiles(const ScratchFolder &Scratch,
                                                   llvm::StringRef Suffix) {
  std::vector<std::string> Texts;
  std::error_code Failure;
  for (llvm::sys::fs::directory_iterator Entry(Scratch.path(), Failure), End;
       !Failure && Entry != End; Entry.increment(Failure)) {
    if (!llvm::StringRef(Entry->path()).ends_with(Suffix))
      continue;
    if (llvm::Error Unread = readFile(Entry->path()).moveInto(Texts.emplace_back()))
      return Unread;
  }
  if (Failure)
    return llvm::createFileError(Scratch.path(), Failure);
  return Texts;
}

} // namespace

llvm::Expected<DeviceBuild> buildDeviceCode(const Compilation &Job, const FileContents &Replaced) {
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  llvm::Expected<std::vector<std::string>> Copies = stage(Replaced, *Scratch);
  if (!Copies)
    return Copies.takeError();

  llvm::Expected<ProcessResult> Run = runProcess(
      commandFor(Job, *Scratch), {"LD_PRELOAD=" + Scratch->file("redirect.so"),
                                  "WARPFIT_REDIRECT=" + Scratch->path(), "CCACHE_DISABLE=1"});
  if (!Run)
    return Run.takeError();
  if (Run->ExitCode != 0)
    return DeviceBuild{.Error = firstError(Run->Output)};
  for (auto [Copy, Original] : llvm::zip(*Copies, llvm::make_first_range(Replaced)))
    if (!llvm::sys::fs::exists(Copy + ".read"))
      return DeviceBuild{.Error = "nvcc did not read the rewritten " + Original};

  DeviceBuild Build{.Kernels = parseResourceReport(Run->Output)};
  std::vector<std::string> Cubins;
  if (llvm::Error Failure = llvm::joinErrors(keptFiles(*Scratch, ".ptx").moveInto(Build.Ptx),
                                             keptFiles(*Scratch, ".cubin").moveInto(Cubins)))
    return Failure;
  for (const std::string &Cubin : Cubins)
    if (llvm::Error Failure = countSharedLoads(Cubin, Build.Kernels))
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
