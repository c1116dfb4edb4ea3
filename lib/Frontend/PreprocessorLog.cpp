#include "warpfit/Frontend/PreprocessorLog.h"

namespace warpfit {
namespace {

using namespace clang;

class Recorder : public PPCallbacks, public CommentHandler {
public:
  Recorder(PreprocessorLog &Log, const SourceManager &Sources) : Log(Log), Sources(Sources) {}

  void SourceRangeSkipped(SourceRange Range, SourceLocation /*Endif*/) override {
    if (!Sources.isInSystemHeader(Range.getBegin()))
      Log.Skipped.push_back(Range);
  }

  void Endif(SourceLocation End, SourceLocation If) override {
    if (!Sources.isInSystemHeader(If))
      Log.Conditionals.emplace_back(If, End);
  }

  void InclusionDirective(SourceLocation Hash, const Token & /*Keyword*/, StringRef Written,
                          bool IsAngled, CharSourceRange /*NameRange*/, OptionalFileEntryRef File,
                          StringRef /*SearchPath*/, StringRef /*RelativePath*/,
                          const Module * /*Suggested*/, bool /*Imported*/,
                          SrcMgr::CharacteristicKind Kind) override {
    if (File && !Sources.isInSystemHeader(Hash))
      Log.Inclusions.push_back({Hash, *File, Written.str(), IsAngled, SrcMgr::isSystem(Kind)});
  }

  bool HandleComment(Preprocessor &Lexing, SourceRange Comment) override {
    if (Sources.isInSystemHeader(Comment.getBegin()))
      return false;
    StringRef Text =
        Lexer::getSourceText(CharSourceRange::getCharRange(Comment), Sources, Lexing.getLangOpts());
    llvm::Expected<std::optional<Annotation>> Parsed = parseAnnotation(Text);
    DiagnosticsEngine &Diagnostics = Lexing.getDiagnostics();
    if (!Parsed)
      Diagnostics.Report(Comment.getBegin(),
                         Diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
          << llvm::toString(Parsed.takeError());
    else if (const std::optional<Annotation> &Found = *Parsed)
      Log.Annotations.emplace(targetOf(Comment, Lexing.getLangOpts()),
                              PlacedAnnotation{*Found, Comment.getBegin()});
    return false;
  }

private:
  std::pair<FileID, unsigned> targetOf(SourceRange Comment, const LangOptions &Language) const {
    auto [File, Offset] = Sources.getDecomposedLoc(Comment.getBegin());
    StringRef Bytes = Sources.getBufferData(File);
    StringRef Before =
        Bytes.take_front(Offset).take_back(Sources.getColumnNumber(File, Offset) - 1);
    Before.consume_front("\xEF\xBB\xBF");
    if (Before.trim().empty()) {
      Lexer Raw(Sources.getLocForStartOfFile(File), Language, Bytes.begin(), Bytes.begin() + Offset,
                Bytes.end());
      Token Next;
      Raw.LexFromRawLexer(Next);
      // A pragma belongs to the loop below it.
      while (Bytes.substr(Sources.getFileOffset(Next.getLocation())).starts_with("#pragma "))
        do
          Raw.LexFromRawLexer(Next);
        while (!Next.isAtStartOfLine() && Next.isNot(tok::eof));
      Offset = Sources.getFileOffset(Next.getLocation());
    }
    return {File, Sources.getLineNumber(File, Offset)};
  }

  PreprocessorLog &Log;
  const SourceManager &Sources;
};

} // namespace

void recordInto(PreprocessorLog &Log, Preprocessor &Preprocessor) {
  auto Callbacks = std::make_unique<Recorder>(Log, Preprocessor.getSourceManager());
  Preprocessor.addCommentHandler(Callbacks.get());
  Preprocessor.addPPCallbacks(std::move(Callbacks));
}

} // namespace warpfit
