#include "warpfit/Frontend/Dialect.h"
#include "warpfit/Frontend/Unit.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/IR/LLVMContext.h"

namespace warpfit {
namespace {

using namespace clang;

class Messages : public TextDiagnosticPrinter {
public:
  Messages(llvm::raw_ostream &Out, DiagnosticOptions &Options, std::string &FirstError)
      : TextDiagnosticPrinter(Out, Options), FirstError(FirstError) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level, const Diagnostic &Info) override {
    TextDiagnosticPrinter::HandleDiagnostic(Level, Info);
    if (Level >= DiagnosticsEngine::Error && FirstError.empty()) {
      SmallString<128> Text;
      Info.FormatDiagnostic(Text);
      FirstError = Text.str();
    }
  }

private:
  std::string &FirstError;
};

/// Generates IR while it parses, then hands both over.
class ParseAction : public ASTFrontendAction {
public:
  ParseAction(const Compilation &Job, const FileContents &Replaced,
              llvm::function_ref<void(const Unit &)> Use)
      : Job(Job), Replaced(Replaced), Use(Use) {}

protected:
  bool BeginInvocation(CompilerInstance &Compiler) override {
    for (const auto &[Path, Bytes] : Replaced)
      Compiler.getPreprocessorOpts().addRemappedFile(
          Path, llvm::MemoryBuffer::getMemBufferCopy(Bytes, Path).release());
    Compiler.getCodeGenOpts().setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    // With the root as the compilation folder, no path in the IR is cut into two parts.
    Compiler.getCodeGenOpts().DebugCompilationDir = "/";
    Compiler.getCodeGenOpts().DebugColumnInfo = true;
    Compiler.getDiagnosticOpts().ShowCarets = false;
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef Name) override {
    recordInto(Log, Compiler.getPreprocessor());
    std::unique_ptr<CodeGenerator> Created = CreateLLVMCodeGen(Compiler, Name, IRContext);
    Generator = Created.get();
    return Created;
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    CompilerInstance &Compiler = getCompilerInstance();
    if (!Compiler.getDiagnostics().hasErrorOccurred())
      Use(Unit(Job, Compiler.getASTContext(), Compiler.getPreprocessor(), Log, *Generator));
  }

private:
  const Compilation &Job;
  const FileContents &Replaced;
  llvm::function_ref<void(const Unit &)> Use;
  llvm::LLVMContext IRContext;
  PreprocessorLog Log;
  CodeGenerator *Generator = nullptr;
};

} // namespace

char ParseError::ID;

llvm::Error parse(const Compilation &Job, const FileContents &Replaced,
                  llvm::function_ref<llvm::Error(const Unit &)> Use) {
  std::optional<llvm::Error> Outcome;
  auto Deliver = [&](const Unit &Parsed) { Outcome.emplace(Use(Parsed)); };

  std::string FirstError, AllErrors;
  llvm::raw_string_ostream Out(AllErrors);
  DiagnosticOptions Options;
  Messages Printer(Out, Options, FirstError);
  auto Files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions());
  tooling::ToolInvocation Invocation(
      clangCommand(Job), std::make_unique<ParseAction>(Job, Replaced, Deliver), Files.get());
  Invocation.setDiagnosticConsumer(&Printer);
  Invocation.run();
  if (Outcome)
    return std::move(*Outcome);
  return llvm::make_error<ParseError>(FirstError, StringRef(AllErrors).rtrim().str());
}

} // namespace warpfit
