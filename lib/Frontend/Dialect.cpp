#include "warpfit/Frontend/Dialect.h"

#include "warpfit/Support/Process.h"

#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Program.h"

namespace warpfit {

/// The host compiler's own headers, such as omp.h. They come last, or they break Clang's.
static std::string hostCompilerHeaders(const Compilation &Job) {
  llvm::ErrorOr<std::string> Compiler = llvm::sys::findProgramByName(Job.HostCompiler);
  if (!Compiler)
    return "";
  std::optional<ProcessResult> Answer =
      llvm::expectedToOptional(runProcess({*Compiler, "-print-file-name=include"}));
  return Answer ? llvm::StringRef(Answer->Output).trim().str() : "";
}

std::string clangArchitecture(const Compilation &Job) {
  // Clang has no name for a family. What sets one apart are macros, and those come from nvcc.
  Architecture Target = Job.architecture();
  return (Target.Has == Architecture::Features::Family ? Architecture{Target.Number} : Target)
      .name();
}

std::vector<std::string> clangCommand(const Compilation &Job) {
  std::vector<std::string> Command = {
      "clang++", "-fsyntax-only", "-x", "cuda", "--cuda-device-only", "--cuda-path=" + Job.Toolkit,
      "--cuda-gpu-arch=" + clangArchitecture(Job), "-nocudalib", "-nocudainc",
      // By its path, because the user may have a header of that name.
      "-DWARPFIT_CUDA_H=\"" + Job.Toolkit + "/include/cuda.h\"", "-Xclang",
      "-target-sdk-version=12.9", "-resource-dir", WARPFIT_CLANG_RESOURCES, "-O2", "-w",
      "-Wno-register", "-Wno-c++11-narrowing", "-Wno-missing-template-arg-list-after-template-kw",
      "-Wno-reserved-user-defined-literal", "-ferror-limit=10", "-I",
      installedPath("share/warpfit/dialect"), "-include",
      installedPath("share/warpfit/dialect/nvcc-dialect.h")};
  if (!Job.GnuVersion.empty())
    Command.push_back("-fgnuc-version=" + Job.GnuVersion);
  if (Job.Relocatable)
    Command.emplace_back("-fgpu-rdc");
  if (std::string Headers = hostCompilerHeaders(Job); !Headers.empty())
    Command.insert(Command.end(), {"-idirafter", Headers});
  llvm::append_range(Command, Job.Targets.back().PreprocessorFlags);
  Command.insert(Command.end(), {"--", Job.Source});
  return Command;
}

void hideUsersMacros(clang::Preprocessor &Lexing) {
  std::string Hide, Show;
  for (const auto &[Definition, IsUndefined] : Lexing.getPreprocessorOpts().Macros) {
    llvm::StringRef Name = llvm::StringRef(Definition).take_until([](char Each) {
      return Each == '=' || Each == '(';
    });
    // These configure the libraries.
    if (IsUndefined || Name.starts_with("_") || Name.starts_with("CUDA") ||
        Name.starts_with("WARPFIT_") || Name == "NDEBUG")
      continue;
    Hide += ("#pragma push_macro(\"" + Name + "\")\n#undef " + Name + "\n").str();
    Show += ("#pragma pop_macro(\"" + Name + "\")\n").str();
  }
  std::string Text = Lexing.getPredefines();
  size_t Start = Text.find("\n#include ") + 1;
  Text.insert(Text.find('\n', Start) + 1, Show).insert(Start, Hide);
  Lexing.setPredefines(Text);
}

} // namespace warpfit
