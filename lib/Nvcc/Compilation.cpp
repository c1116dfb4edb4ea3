#include "warpfit/Nvcc/Compilation.h"

#include "warpfit/Nvcc/Process.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"

namespace warpfit {
namespace {

using llvm::StringRef;
using Words = std::vector<std::string>;

constexpr StringRef OutputSwitches[] = {
    "c",       "compile", "cubin",      "ptx",        "fatbin",
    "cuda",    "lib",     "link",       "run",        "E",
    "dryrun",  "keep",    "preprocess", "M",          "MM",
    "MD",      "MMD",     "MP",         "shared",     "v",
    "verbose", "dw",      "device-w",   "save-temps", "generate-dependencies-with-compile"};
constexpr StringRef OutputOptions[] = {
    "o",  "output-file", "odir",     "output-directory",      "MF", "dependency-output",
    "MT", "x",           "keep-dir", "dependency-target-name"};
/// Options whose value is another program's flag, which may look like one of the above.
constexpr StringRef ForwardingOptions[] = {"Xcompiler",     "compiler-options", "Xptxas",
                                           "ptxas-options", "Xlinker",          "linker-options",
                                           "Xcudafe",       "Xnvlink",          "Xfatbin"};

Words withoutOutputFlags(llvm::ArrayRef<std::string> Flags) {
  Words Kept;
  for (size_t At = 0; At < Flags.size(); ++At) {
    StringRef Flag = Flags[At];
    StringRef Name = Flag.starts_with("-") ? Flag.ltrim('-').split('=').first : "";
    bool ValueFollows = !Flag.contains('=') && At + 1 < Flags.size();
    if (llvm::is_contained(OutputOptions, Name)) {
      At += ValueFollows ? 1 : 0;
    } else if (Name == "dc" || Name == "device-c") {
      Kept.emplace_back("-rdc=true");
    } else if (!llvm::is_contained(OutputSwitches, Name)) {
      Kept.push_back(Flag.str());
      if (ValueFollows && llvm::is_contained(ForwardingOptions, Name))
        Kept.push_back(Flags[++At]);
    }
  }
  return Kept;
}

std::string realPath(const llvm::Twine &Path) {
  llvm::SmallString<128> Real;
  return llvm::sys::fs::real_path(Path, Real) ? Path.str() : Real.str().str();
}

/// nvcc finds its toolkit from the path that started it, so links are resolved.
std::string findNvcc() {
  llvm::ErrorOr<std::string> OnPath = llvm::sys::findProgramByName("nvcc");
  return realPath(OnPath ? *OnPath : WARPFIT_NVCC);
}

std::vector<Words> stepsOf(StringRef Listing) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  std::vector<Words> Steps;
  for (StringRef Line : llvm::split(Listing, '\n')) {
    llvm::SmallVector<const char *> Tokens;
    if (Line.consume_front("#$ "))
      llvm::cl::TokenizeGNUCommandLine(Line, Saver, Tokens);
    if (!Tokens.empty())
      Steps.emplace_back(Tokens.begin(), Tokens.end());
  }
  return Steps;
}

StringRef valueOf(const Words &Step, StringRef Prefix) {
  for (StringRef Word : Step)
    if (Word.consume_front(Prefix))
      return Word;
  return "";
}

unsigned numberOf(const Words &Step, StringRef Prefix) {
  unsigned Number = 0;
  return llvm::to_integer(valueOf(Step, Prefix), Number) ? Number : 0;
}

/// Clang sets the architecture and includes the CUDA runtime itself.
bool isClangsJob(StringRef Option, StringRef Value) {
  return (Option == "-D" && (Value == "__CUDACC__" || Value.starts_with("__CUDA_ARCH__="))) ||
         (Option == "-include" && Value == "cuda_runtime.h");
}

Words preprocessorFlags(const Words &Step, StringRef Toolkit) {
  Words Flags;
  for (size_t At = 1; At + 1 < Step.size(); ++At) {
    StringRef Word = Step[At];
    if (Word.starts_with("-std=") || Word == "-funsigned-char" || Word == "-fsigned-char")
      Flags.push_back(Word.str());
    for (StringRef Option : {"-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-include"}) {
      if (!Word.consume_front(Option))
        continue;
      StringRef Value = Word.empty() ? Step[++At] : Word;
      bool InToolkit =
          Option == "-I" && StringRef(realPath(Value)).starts_with(Toolkit.str() + "/");
      if (!isClangsJob(Option, Value))
        Flags.insert(Flags.end(), {InToolkit ? "-isystem" : Option.str(), Value.str()});
      break;
    }
  }
  return Flags;
}

llvm::Error readListing(StringRef Listing, Compilation &Result) {
  std::vector<Words> Steps = stepsOf(Listing);
  const Words *DevicePass = nullptr;
  unsigned Newest = 0;
  for (const Words &Step : Steps) {
    if (StringRef Top = valueOf(Step, "TOP="); !Top.empty())
      Result.Toolkit = realPath(Top);
    if (unsigned Gnu = numberOf(Step, "--gnu_version="))
      Result.GnuVersion = llvm::formatv("{0}.{1}.{2}", Gnu / 10000, Gnu / 100 % 100, Gnu % 100);
    Result.RunsPtxas |= llvm::sys::path::filename(Step.front()) == "ptxas";
    unsigned Target = numberOf(Step, "-D__CUDA_ARCH__=");
    if (Target > Newest && llvm::is_contained(Step, "-E")) {
      Newest = Target;
      DevicePass = &Step;
    }
  }
  if (!DevicePass)
    return llvm::createStringError("with these flags nvcc compiles no device code");

  bool Specific = !valueOf(*DevicePass, "-D__CUDA_ARCH_SPECIFIC__").empty();
  Result.Architecture = llvm::formatv("sm_{0}{1}", Newest / 10, Specific ? "a" : "");
  Result.HostCompiler = DevicePass->front();
  Result.Relocatable = llvm::is_contained(*DevicePass, "-D__CUDACC_RDC__");
  Result.PreprocessorFlags = preprocessorFlags(*DevicePass, Result.Toolkit);
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Compilation> resolveCompilation(StringRef Source,
                                               llvm::ArrayRef<std::string> Flags) {
  Compilation Result{
      .Nvcc = findNvcc(), .Source = Source.str(), .Flags = withoutOutputFlags(Flags)};
  llvm::erase(Result.Flags, Result.Source);
  // Source that was rewritten earlier includes the runtime's headers.
  Result.Flags.insert(Result.Flags.end(), {"-isystem", installedPath("include")});

  Words Command = {Result.Nvcc, "--dryrun"};
  llvm::append_range(Command, Result.Flags);
  // The listing is shell text, so it gets a name that needs no quoting.
  Command.insert(Command.end(), {"-x", "cu", "-c", "source.cu"});
  llvm::Expected<ProcessResult> Listing = runProcess(Command);
  if (!Listing)
    return Listing.takeError();
  if (Listing->ExitCode != 0)
    return llvm::createStringError("nvcc rejects the flags: " + StringRef(Listing->Output).trim());
  if (llvm::Error Failure = readListing(Listing->Output, Result))
    return Failure;
  return Result;
}

} // namespace warpfit
