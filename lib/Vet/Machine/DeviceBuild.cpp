#include "warpfit/Vet/DeviceBuild.h"

#include "MachineCode.h"

#include "warpfit/Nvcc/Invocation.h"
#include "warpfit/Nvcc/Listing.h"
#include "warpfit/Support/Process.h"
#include "warpfit/Support/TimeTrace.h"

#include "llvm/ADT/STLExtras.h"

namespace warpfit {
namespace {

/// Does what the driver would. nvcc itself cannot: it refuses sm_100 beside sm_100f, for one.
llvm::Expected<ProcessResult> assemble(const Compilation &Job, const DeviceTarget &Target,
                                       const PtxModule &Code, const ScratchFolder &Scratch) {
  std::string Gpu = Target.Virtual.name(), Input = Scratch.file(Gpu + ".input");
  if (llvm::Error Failure = writeFile(Input, Code.text()))
    return Failure;
  std::vector<std::string> Command = {Job.Toolkit + "/bin/ptxas"};
  llvm::append_range(Command, Target.AssemblerFlags);
  Command.insert(Command.end(), {"-v", "-arch=" + Gpu, Input, "-o", Scratch.file(Gpu + ".cubin")});
  return runProcess(Command);
}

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

std::vector<KernelResources> DeviceBuild::reportsOn(llvm::StringRef Entry, Architecture Gpu) const {
  std::vector<KernelResources> Found;
  llvm::copy_if(Kernels, std::back_inserter(Found), [&](const KernelResources &Each) {
    return Each.Symbol == Entry && Each.Gpu == Gpu;
  });
  return Found;
}

std::vector<Architecture> gpusFor(const DeviceTarget &Target) {
  return Target.Real.empty() ? std::vector{Target.Virtual} : Target.Real;
}

llvm::Expected<DeviceBuild> buildDeviceCode(const Compilation &Job, const FileContents &Replaced) {
  TimedStep Step("Build", Replaced.empty() ? "original" : "rewritten");
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  llvm::Expected<DevicePass> Run =
      runDevicePass(Job, Replaced,
                    {"-Xptxas=-v", "-lineinfo", "--keep", "--keep-dir", Scratch->path()}, *Scratch);
  if (!Run)
    return Run.takeError();
  if (!Run->Error.empty())
    return DeviceBuild{.Error = Run->Error};
  if (!Run->HasReadAll)
    return DeviceBuild{.Error = "nvcc did not read the rewritten files"};

  DeviceBuild Build{.Kernels = parseResourceReport(Run->Output)};
  std::vector<std::string> Ptx, Cubins, Preprocessed;
  if (llvm::Error Failure = llvm::joinErrors(keptFiles(*Scratch, ".ptx").moveInto(Ptx),
                                             keptFiles(*Scratch, ".ii").moveInto(Preprocessed)))
    return Failure;
  for (const std::string &Each : Preprocessed)
    Build.Headers.merge(includedFiles(Each, /*WithSystem=*/true));
  for (std::string &Each : Ptx)
    Build.Ptx.emplace_back(std::move(Each));
  for (const DeviceTarget &Target : Job.Targets) {
    const PtxModule *Code = Build.ptxFor(Target.Virtual);
    if (!Code || !Target.Real.empty())
      continue;
    llvm::Expected<ProcessResult> Assembled = assemble(Job, Target, *Code, *Scratch);
    if (!Assembled)
      return Assembled.takeError();
    if (Assembled->ExitCode != 0)
      return DeviceBuild{.Error = "ptxas: " + firstErrorIn(Assembled->Output)};
    llvm::append_range(Build.Kernels, parseResourceReport(Assembled->Output));
  }
  if (llvm::Error Failure = keptFiles(*Scratch, ".cubin").moveInto(Cubins))
    return Failure;
  for (const std::string &Cubin : Cubins)
    if (llvm::Error Failure = readMachineCode(Cubin, Build.Kernels))
      return Failure;
  return Build;
}

} // namespace warpfit
