#include "warpfit/Frontend/Dialect.h"

#include "warpfit/Frontend/Unit.h"
#include "warpfit/Support/Process.h"

#include "clang/AST/Attr.h"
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

/// These configure the libraries. Others, such as `-DN=64`, could only break them.
static bool concernsLibraries(llvm::StringRef Macro) {
  return Macro.starts_with("_") || Macro.starts_with("CUDA") || Macro.starts_with("WARPFIT_") ||
         Macro.split('=').first == "NDEBUG";
}

static std::vector<std::string> commonWords(const Compilation &Job) {
  std::vector<std::string> Command = {
      "clang++", "-fsyntax-only", "-x", "cuda", "--cuda-device-only", "--cuda-path=" + Job.Toolkit,
      "--cuda-gpu-arch=" + clangArchitecture(Job), "-nocudalib", "-nocudainc",
      // By its path, because the user may have a header of that name.
      "-DWARPFIT_CUDA_H=\"" + Job.Toolkit + "/include/cuda.h\"", "-Xclang",
      "-target-sdk-version=12.9", "-resource-dir", WARPFIT_CLANG_RESOURCES, "-O2", "-w",
      // With these, `continue` and `break` meet in one block, and seem to depend on each other.
      "-Xclang", "-disable-lifetime-markers", "-ferror-limit=0", "-I",
      installedPath("share/warpfit/dialect")};
  // Clang makes errors of these warnings.
  for (const char *Warning :
       {"register", "c++11-narrowing", "missing-template-arg-list-after-template-kw",
        "reserved-user-defined-literal", "non-pod-varargs", "dynamic-exception-spec",
        "return-mismatch", "invalid-constexpr", "invalid-specialization", "address-of-temporary",
        "elaborated-enum-base", "increment-bool"})
    Command.push_back(std::string("-Wno-") + Warning);
  if (!Job.GnuVersion.empty())
    Command.push_back("-fgnuc-version=" + Job.GnuVersion);
  if (Job.Relocatable)
    Command.emplace_back("-fgpu-rdc");
  if (std::string Headers = hostCompilerHeaders(Job); !Headers.empty())
    Command.insert(Command.end(), {"-idirafter", Headers});
  return Command;
}

ClangCommands::ClangCommands(const Compilation &Job, const std::set<std::string> &Options)
    : Source(commonWords(Job)) {
  llvm::append_range(Source, Options);
  Source.insert(Source.end(), {"-include", installedPath("share/warpfit/dialect/nvcc-dialect.h")});
  Prelude = Source;
  llvm::ArrayRef<std::string> Flags = Job.Targets.back().PreprocessorFlags;
  llvm::append_range(Source, Flags);
  Source.insert(Source.end(), {"--", Job.Source});

  while (!Flags.empty()) {
    llvm::StringRef Option = Flags.consume_front();
    if (Option.starts_with("-std=") || Option.starts_with("-f")) {
      Prelude.push_back(Option.str());
      continue;
    }
    const std::string &Value = Flags.consume_front();
    bool IsMacro = Option == "-D" || Option == "-U";
    if (IsMacro ? concernsLibraries(Value) : Option == "-isystem" && isInside(Job.Toolkit, Value))
      Prelude.insert(Prelude.end(), {Option.str(), Value});
    else if (Option == "-I" || Option == "-isystem")
      UsersFolders.push_back(Value);
  }
  Prelude.insert(Prelude.end(), {"--", "/dev/null"});
}

void hideUsersMacros(clang::Preprocessor &Lexing) {
  std::string Hide, Show;
  for (const auto &[Definition, IsUndefined] : Lexing.getPreprocessorOpts().Macros) {
    llvm::StringRef Name = llvm::StringRef(Definition).take_until([](char Each) {
      return Each == '=' || Each == '(';
    });
    if (IsUndefined || concernsLibraries(Name))
      continue;
    Hide += ("#pragma push_macro(\"" + Name + "\")\n#undef " + Name + "\n").str();
    Show += ("#pragma pop_macro(\"" + Name + "\")\n").str();
  }
  std::string Text = Lexing.getPredefines();
  size_t Start = Text.find("\n#include ") + 1;
  Text.insert(Text.find('\n', Start) + 1, Show).insert(Start, Hide);
  Lexing.setPredefines(Text);
}

bool isHostLibraryCode(const clang::Decl &Declared) {
  const clang::FunctionDecl *Function = Declared.getAsFunction();
  return Function && !Function->hasAttr<clang::CUDADeviceAttr>() &&
         !Function->hasAttr<clang::CUDAGlobalAttr>() && !belongsToRuntime(*Function) &&
         Function->getASTContext().getSourceManager().isInSystemHeader(Function->getLocation());
}

} // namespace warpfit
