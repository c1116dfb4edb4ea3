#include "Pause.h"

#include "llvm/Support/Chrono.h"
#include "llvm/Support/FileSystem.h"

namespace warpfit {
namespace {

using namespace clang;

/// The offset of the last `#include` that comes before the first function body, or 0.
size_t lastEarlyInclude(StringRef Text, const LangOptions &Language) {
  Lexer Raw({}, Language, Text.begin(), Text.begin(), Text.end());
  size_t Last = 0;
  Token Previous, Next;
  for (Previous.startToken(); !Raw.LexFromRawLexer(Next); Previous = Next) {
    if (Previous.is(tok::r_paren) && Next.is(tok::l_brace))
      break;
    if (Previous.is(tok::hash) && Next.is(tok::raw_identifier) &&
        Next.getRawIdentifier() == "include")
      Last = Raw.getCurrentBufferOffset();
  }
  return Last;
}

bool hasChangedFile(const SourceManager &Sources) {
  return std::any_of(Sources.fileinfo_begin(), Sources.fileinfo_end(), [](const auto &Entry) {
    const auto &[File, Contents] = Entry;
    llvm::sys::fs::file_status Now;
    return !Contents->BufferOverridden &&
           (llvm::sys::fs::status(File.getName(), Now) ||
            int64_t(Now.getSize()) != File.getSize() ||
            llvm::sys::toTimeT(Now.getLastModificationTime()) != File.getModificationTime());
  });
}

/// Each of these events comes at the end of a directive, where the lexer has read no further.
class Pauser : public PPCallbacks {
public:
  Pauser(Preprocessor &Lexing, Disguises &Files, Pause &Paused)
      : Lexing(Lexing), Sources(Lexing.getSourceManager()), Files(Files), Paused(Paused),
        Edited(Lexing.getFileManager().getOptionalFileRef(Paused.Path)),
        Threshold(lastEarlyInclude(Files.real().at(Paused.Path), Lexing.getLangOpts())) {}

  void FileChanged(SourceLocation At, FileChangeReason Why, SrcMgr::CharacteristicKind /*Kind*/,
                   FileID /*Previous*/) override {
    // The main file is entered before the headers that every source gets.
    if (Why == ExitFile || (Why == EnterFile && !Sources.isWrittenInMainFile(At)))
      pauseIfDue();
  }

  void FileSkipped(const FileEntryRef & /*File*/, const Token & /*Name*/,
                   SrcMgr::CharacteristicKind /*Kind*/) override {
    pauseIfDue();
  }

  void Endif(SourceLocation /*End*/, SourceLocation /*If*/) override { pauseIfDue(); }

private:
  void pauseIfDue() {
    auto *Reading = static_cast<Lexer *>(Lexing.getCurrentFileLexer());
    if (!Paused.Resume || !Reading || Reading->getFileEntry() != Edited ||
        Reading->getCurrentBufferOffset() < Threshold || Lexing.getDiagnostics().hasErrorOccurred())
      return;
    StringRef Old = Files.real().at(Paused.Path);
    std::string Text = std::exchange(Paused.Resume, {})([&](StringRef New) {
      return New.size() <= Old.size() && !hasChangedFile(Sources) &&
             New.starts_with(Old.take_front(Reading->getCurrentBufferOffset()));
    });
    Text.resize(Old.size(), ' ');
    Files.retype(Paused.Path, Text);
    Sources.getSLocEntry(Reading->getFileID()).getFile().getContentCache().SourceLineCache = {};
  }

  Preprocessor &Lexing;
  const SourceManager &Sources;
  Disguises &Files;
  Pause &Paused;
  OptionalFileEntryRef Edited;
  size_t Threshold;
};

} // namespace

void pauseAfterIncludes(Preprocessor &Lexing, Disguises &Files, Pause &Paused) {
  if (Paused.Resume)
    Lexing.addPPCallbacks(std::make_unique<Pauser>(Lexing, Files, Paused));
}

} // namespace warpfit
