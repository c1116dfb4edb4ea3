#include "warpfit/Vet/DeviceBuild.h"

#include "MachineCode.h"

#include "warpfit/Nvcc/Invocation.h"
#include "warpfit/Nvcc/Listing.h"
#include "warpfit/Support/Process.h"
#include "warpfit/Support/Refusal.h"
#include "warpfit/Support/TimeTrace.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace warpfit {
namespace {

/// Linux limits one word of a command.
constexpr size_t MaxWordBytes = 100'000;

llvm::Expected<std::vector<std::string>> keptFiles(const ScratchFolder &Scratch,
                                                   llvm::StringRef Suffix) {
  std::vector<std::string> Texts;
  for (const std::string &Path : filesIn(Scratch.path(), Suffix))
    if (llvm::Error Failure = readFile(Path).moveInto(Texts.emplace_back()))
      return Failure;
  return Texts;
}

} // namespace

const PtxModule *DeviceBuild::ptxFor(Architecture Virtual) const {
  auto Found = std::ranges::find(Ptx, Virtual, &PtxModule::target);
  return Found == Ptx.end() ? nullptr : &*Found;
}

std::vector<Architecture> gpusFor(const DeviceTarget &Target) {
  return Target.Real.empty() ? std::vector{Target.Virtual} : Target.Real;
}

llvm::Expected<DeviceBuild> buildDeviceCode(const Compilation &Job, const FileContents &Replaced) {
  TimedStep Step("Build", Replaced.empty() ? "original" : "rewritten");
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  llvm::Expected<DevicePass> Run = runDevicePass(
      Job, Replaced, {"-lineinfo", "--keep", "--keep-dir", Scratch->path()}, *Scratch);
  if (!Run)
    return Run.takeError();
  if (!Run->Error.empty())
    return DeviceBuild{.Error = Run->Error};
  if (!Run->HasReadAll)
    return DeviceBuild{.Error = "nvcc did not read the rewritten files"};

  DeviceBuild Build;
  std::vector<std::string> Ptx, Preprocessed;
  if (llvm::Error Failure = llvm::joinErrors(keptFiles(*Scratch, ".ptx").moveInto(Ptx),
                                             keptFiles(*Scratch, ".ii").moveInto(Preprocessed)))
    return Failure;
  for (const std::string &Each : Preprocessed)
    Build.Headers.merge(includedFiles(Each, /*WithSystem=*/true));
  for (std::string &Each : Ptx)
    Build.Ptx.emplace_back(std::move(Each));
  return Build;
}

llvm::Expected<std::vector<KernelResources>> assemble(const Compilation &Job,
                                                      const DeviceTarget &Target, Architecture Gpu,
                                                      const PtxModule &Code,
                                                      llvm::ArrayRef<llvm::StringRef> Entries) {
  TimedStep Step("Assemble");
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (llvm::Error Failure =
          Scratch ? writeFile(Scratch->file("input"), Code.text()) : Scratch.takeError())
    return Failure;
  std::vector<std::string> Command = {Job.Toolkit + "/bin/ptxas"};
  llvm::append_range(Command, Target.AssemblerFlags);
  Command.insert(Command.end(), {"-v", "-arch=" + Gpu.name(), Scratch->file("input"), "-o",
                                 Scratch->file("cubin")});
  if (std::string List = llvm::join(Entries, ","); List.size() < MaxWordBytes)
    Command.push_back("--entry=" + List);
  llvm::Expected<ProcessResult> Run = runProcess(Command);
  if (!Run)
    return Run.takeError();
  if (Run->ExitCode != 0)
    return refuse({Reason::NoCompile, firstErrorIn(Run->Output), {}});
  std::vector<KernelResources> Kernels = parseResourceReport(Run->Output);
  llvm::Expected<std::string> Cubin = readFile(Scratch->file("cubin"));
  if (llvm::Error Failure = Cubin ? readMachineCode(*Cubin, Kernels) : Cubin.takeError())
    return Failure;
  return Kernels;
}

} // namespace warpfit
