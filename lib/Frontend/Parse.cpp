#include "Disguises.h"

#include "warpfit/Frontend/Dialect.h"
#include "warpfit/Frontend/Unit.h"

#include "clang/AST/Attr.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/IR/LLVMContext.h"

namespace warpfit {
namespace {

using namespace clang;

class Messages : public TextDiagnosticPrinter {
public:
  Messages(llvm::raw_ostream &Out, DiagnosticOptions &Options, std::string &FirstError,
           Disguises &Files)
      : TextDiagnosticPrinter(Out, Options), FirstError(FirstError), Files(Files) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level, const Diagnostic &Info) override {
    TextDiagnosticPrinter::HandleDiagnostic(Level, Info);
    Files.note(Info);
    if (Level >= DiagnosticsEngine::Error && FirstError.empty()) {
      SmallString<128> Text;
      Info.FormatDiagnostic(Text);
      FirstError = Text.str();
    }
  }

private:
  std::string &FirstError;
  Disguises &Files;
};

/// The libraries' host code is most of a parse, and no kernel can call it.
class HostLibrarySkipper : public ASTConsumer {
public:
  bool shouldSkipFunctionBody(Decl *Declared) override {
    const FunctionDecl *Function = Declared->getAsFunction();
    return Function && !Function->hasAttr<CUDADeviceAttr>() &&
           !Function->hasAttr<CUDAGlobalAttr>() &&
           Function->getASTContext().getSourceManager().isInSystemHeader(Function->getLocation());
  }
};

/// Generates IR while it parses, then hands both over.
class ParseAction : public ASTFrontendAction {
public:
  ParseAction(const Compilation &Job, Disguises &Files, llvm::function_ref<void(const Unit &)> Use)
      : Job(Job), Files(Files), Use(Use) {}

protected:
  bool BeginInvocation(CompilerInstance &Compiler) override {
    Files.remap(Compiler.getPreprocessorOpts());
    Compiler.getCodeGenOpts().setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    // With the root as the compilation folder, no path in the IR is cut into two parts.
    Compiler.getCodeGenOpts().DebugCompilationDir = "/";
    Compiler.getCodeGenOpts().DebugColumnInfo = true;
    Compiler.getFrontendOpts().SkipFunctionBodies = true;
    // This keeps Clang from printing its own count of errors.
    Compiler.getDiagnosticOpts().ShowCarets = false;
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef Name) override {
    recordInto(Log, Compiler.getPreprocessor());
    std::unique_ptr<CodeGenerator> Created = CreateLLVMCodeGen(Compiler, Name, IRContext);
    Generator = Created.get();
    std::vector<std::unique_ptr<ASTConsumer>> Consumers;
    Consumers.push_back(std::move(Created));
    Consumers.push_back(std::make_unique<HostLibrarySkipper>());
    return std::make_unique<MultiplexConsumer>(std::move(Consumers));
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    Files.reveal();
    CompilerInstance &Compiler = getCompilerInstance();
    if (!Compiler.getDiagnostics().hasErrorOccurred())
      Use(Unit(Job, Compiler.getASTContext(), Compiler.getPreprocessor(), Log, *Generator));
  }

private:
  const Compilation &Job;
  Disguises &Files;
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

  Disguises Files(Replaced);
  while (true) {
    std::string FirstError, AllErrors;
    llvm::raw_string_ostream Out(AllErrors);
    DiagnosticOptions Options;
    Messages Printer(Out, Options, FirstError, Files);
    auto Manager = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions());
    tooling::ToolInvocation Invocation(
        clangCommand(Job), std::make_unique<ParseAction>(Job, Files, Deliver), Manager.get());
    Invocation.setDiagnosticConsumer(&Printer);
    Invocation.run();
    if (Outcome)
      return std::move(*Outcome);
    if (!Files.foundMore())
      return llvm::make_error<ParseError>(FirstError, StringRef(AllErrors).rtrim().str());
  }
}

} // namespace warpfit
