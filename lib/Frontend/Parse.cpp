#include "Pause.h"

#include "warpfit/Frontend/Dialect.h"
#include "warpfit/Frontend/Unit.h"

#include "clang/AST/Attr.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace warpfit {
namespace {

using namespace clang;

class Messages : public TextDiagnosticPrinter {
public:
  Messages(llvm::raw_ostream &Out, DiagnosticOptions &Options, Disguises &Files)
      : TextDiagnosticPrinter(Out, Options), Files(Files) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level, const Diagnostic &Info) override {
    TextDiagnosticPrinter::HandleDiagnostic(Level, Info);
    Files.note(Info);
    if (Level >= DiagnosticsEngine::Error && FirstError.empty()) {
      SmallString<128> Text;
      Info.FormatDiagnostic(Text);
      FirstError = Text.str();
      if (Info.hasSourceManager() && Info.getLocation().isValid())
        FirstPlace = locate(Info.getSourceManager(), Info.getLocation());
    }
  }

  std::string FirstError;
  Location FirstPlace;

private:
  Disguises &Files;
};

/// The libraries' host code is most of a parse, and no kernel can call it. The runtime's stays, since
/// it instantiates the generated kernels.
class HostLibrarySkipper : public ASTConsumer {
public:
  bool shouldSkipFunctionBody(Decl *Declared) override {
    const FunctionDecl *Function = Declared->getAsFunction();
    return Function && !Function->hasAttr<CUDADeviceAttr>() &&
           !Function->hasAttr<CUDAGlobalAttr>() && !belongsToRuntime(*Function) &&
           Function->getASTContext().getSourceManager().isInSystemHeader(Function->getLocation());
  }
};

/// Generates IR while it parses, then hands both over.
class ParseAction : public ASTFrontendAction {
public:
  ParseAction(const Compilation &Job, Disguises &Files, Pause &Paused,
              llvm::function_ref<void(const Unit &)> Use)
      : Job(Job), Files(Files), Paused(Paused), Use(Use) {}

protected:
  bool BeginInvocation(CompilerInstance &Compiler) override {
    Files.remap(Compiler.getPreprocessorOpts());
    Compiler.getCodeGenOpts().setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    // With the root as the compilation folder, no path in the IR is cut into two parts.
    Compiler.getCodeGenOpts().DebugCompilationDir = "/";
    Compiler.getCodeGenOpts().DebugColumnInfo = true;
    // Their clean-ups are branches that the source does not have.
    Compiler.getCodeGenOpts().DisableLifetimeMarkers = true;
    Compiler.getFrontendOpts().SkipFunctionBodies = true;
    // This keeps Clang from printing its own count of errors.
    Compiler.getDiagnosticOpts().ShowCarets = false;
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef Name) override {
    hideUsersMacros(Compiler.getPreprocessor());
    recordInto(Log, Compiler.getPreprocessor());
    pauseAfterIncludes(Compiler.getPreprocessor(), Files, Paused);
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
  Pause &Paused;
  llvm::function_ref<void(const Unit &)> Use;
  llvm::LLVMContext IRContext;
  PreprocessorLog Log;
  CodeGenerator *Generator = nullptr;
};

/// Clang's driver refuses a source that is not on disk, before it knows of remapped files.
IntrusiveRefCntPtr<llvm::vfs::FileSystem> withNewFiles(const Compilation &Job) {
  auto Both =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  auto New = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const std::string &Path : llvm::make_first_range(Job.Unsaved))
    if (!Both->exists(Path))
      New->addFile(Path, 0, llvm::MemoryBuffer::getMemBuffer(""));
  Both->pushOverlay(New);
  return Both;
}

} // namespace

char ParseError::ID;

llvm::Error parse(const Compilation &Job, const FileContents &Replaced,
                  llvm::function_ref<llvm::Error(const Unit &)> Use, Pause Paused) {
  std::optional<llvm::Error> Outcome;
  auto Deliver = [&](const Unit &Parsed) { Outcome.emplace(Use(Parsed)); };

  Disguises Files(Replaced);
  for (const auto &[Path, Text] : Job.Unsaved)
    if (!Replaced.contains(Path))
      Files.retype(Path, Text + std::string(Path == Paused.Path ? RoomToType : 0, ' '));
  while (true) {
    std::string AllErrors;
    llvm::raw_string_ostream Out(AllErrors);
    DiagnosticOptions Options;
    Messages Printer(Out, Options, Files);
    auto Manager = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), withNewFiles(Job));
    tooling::ToolInvocation Invocation(clangCommand(Job),
                                       std::make_unique<ParseAction>(Job, Files, Paused, Deliver),
                                       Manager.get());
    Invocation.setDiagnosticConsumer(&Printer);
    Invocation.run();
    if (Outcome)
      return std::move(*Outcome);
    if (!Files.foundMore())
      return llvm::make_error<ParseError>(Printer.FirstError, Printer.FirstPlace,
                                          StringRef(AllErrors).rtrim().str());
  }
}

} // namespace warpfit
