#include "Prelude.h"

#include "warpfit/Support/Cache.h"
#include "warpfit/Support/TimeTrace.h"

#include "clang/Basic/Version.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Serialization/ASTWriter.h"
#include "clang/Tooling/Tooling.h"

namespace warpfit {
namespace {

using namespace clang;

constexpr StringRef PathInMemory = "/warpfit/prelude.pch";

/// A cache entry has these three parts for each header, and then the precompiled bytes.
struct Header {
  std::string Path, Stamp;
  /// Below the folder that it was found in.
  std::string Name;
};

class HeaderLister : public PPCallbacks {
public:
  explicit HeaderLister(std::vector<std::string> &Entry) : Entry(Entry) {}

  void InclusionDirective(SourceLocation /*Hash*/, const Token & /*Keyword*/, StringRef Written,
                          bool /*IsAngled*/, CharSourceRange /*NameRange*/,
                          OptionalFileEntryRef File, StringRef /*SearchPath*/,
                          StringRef /*RelativePath*/, const clang::Module * /*Suggested*/,
                          bool /*Imported*/, SrcMgr::CharacteristicKind /*Kind*/) override {
    if (File && Seen.insert(File->getName()).second)
      Entry.insert(Entry.end(), {File->getName().str(), stampOf(File->getName()), Written.str()});
  }

private:
  std::vector<std::string> &Entry;
  llvm::StringSet<> Seen;
};

class Writer : public PCHGenerator {
public:
  using PCHGenerator::PCHGenerator;
  bool shouldSkipFunctionBody(Decl *Declared) override { return isHostLibraryCode(*Declared); }
};

class Precompiling : public ASTFrontendAction {
public:
  Precompiling(std::vector<std::string> &Entry, std::shared_ptr<PCHBuffer> Result)
      : Entry(Entry), Result(std::move(Result)) {}

protected:
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  bool BeginInvocation(CompilerInstance &Compiler) override {
    Compiler.getFrontendOpts().SkipFunctionBodies = true;
    Compiler.getLangOpts().CompilingPCH = true;
    Compiler.getLangOpts().PCHInstantiateTemplates = true;
    Compiler.getDiagnosticOpts().ShowCarets = false;
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef /*Name*/) override {
    Compiler.getPreprocessor().addPPCallbacks(std::make_unique<HeaderLister>(Entry));
    return std::make_unique<Writer>(Compiler.getPreprocessor(), Compiler.getModuleCache(), "", "",
                                    Result, Compiler.getCodeGenOpts(),
                                    ArrayRef<std::shared_ptr<ModuleFileExtension>>());
  }

private:
  std::vector<std::string> &Entry;
  std::shared_ptr<PCHBuffer> Result;
};

std::optional<std::vector<std::string>> precompile(const std::vector<std::string> &Command) {
  TimedStep Step("Precompile");
  std::vector<std::string> Entry;
  auto Result = std::make_shared<PCHBuffer>();
  auto Manager = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions());
  tooling::ToolInvocation Invocation(Command, std::make_unique<Precompiling>(Entry, Result),
                                     Manager.get());
  IgnoringDiagConsumer Silence;
  Invocation.setDiagnosticConsumer(&Silence);
  if (!Invocation.run() || !Result->IsComplete)
    return std::nullopt;
  Entry.emplace_back(Result->Data.begin(), Result->Data.end());
  return Entry;
}

bool anyHeader(ArrayRef<std::string> Entry, llvm::function_ref<bool(const Header &)> Test) {
  for (; Entry.size() > 3; Entry = Entry.drop_front(3))
    if (Test({Entry[0], Entry[1], Entry[2]}))
      return true;
  return false;
}

} // namespace

std::optional<Prelude> Prelude::find(const ClangCommands &Commands) {
  std::optional<Cache> Store = Cache::open();
  if (!Store)
    return std::nullopt;
  CacheKey Key("prelude");
  Key.add(getClangFullVersion()).addAll(Commands.Prelude);
  std::optional<std::vector<std::string>> Entry = Store->find(Key);
  if (!Entry ||
      anyHeader(*Entry, [](const Header &Each) { return stampOf(Each.Path) != Each.Stamp; })) {
    Entry = precompile(Commands.Prelude);
    if (!Entry)
      return std::nullopt;
    Store->keep(Key, *Entry);
  }
  if (anyHeader(*Entry, [&](const Header &Each) {
        return llvm::any_of(Commands.UsersFolders, [&](const std::string &Folder) {
          std::string Own = Folder + "/" + Each.Name;
          return llvm::sys::fs::exists(Own) && !llvm::sys::fs::equivalent(Own, Each.Path);
        });
      }))
    return std::nullopt;
  return Prelude(std::move(Entry->back()));
}

void Prelude::addTo(llvm::vfs::InMemoryFileSystem &Files) const {
  Files.addFile(PathInMemory, 0, llvm::MemoryBuffer::getMemBuffer(Bytes));
}

void Prelude::useIn(CompilerInvocation &Invocation) {
  PreprocessorOptions &Options = Invocation.getPreprocessorOpts();
  Options.Includes.erase(Options.Includes.begin());
  Options.ImplicitPCHInclude = PathInMemory;
  Options.DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;
}

} // namespace warpfit
