#include "warpfit/Edit/EditSet.h"
#include "warpfit/Frontend/Tokens.h"

namespace warpfit {

using namespace clang;

/// An include guard runs from before all code to the end of the file, and hides nothing.
static bool isConditional(const Unit &Parsed, const Span &Line) {
  return llvm::any_of(Parsed.log().Conditionals, [&](SourceRange Conditional) {
    if (!Conditional.fullyContains(Line.Start))
      return false;
    Span Rest = spanAt(Parsed, Conditional.getEnd());
    SourceRange Tail = Rest.between(Rest.Begin, Rest.Bytes.size()).characters();
    return writtenTokens(Parsed, Tail).size() > 1 ||
           llvm::any_of(Parsed.log().Skipped,
                        [&](SourceRange Skipped) { return Skipped.fullyContains(Line.Start); });
  });
}

/// The first blank line before any code that is outside comments and conditionals.
static std::optional<Span> blankLineAtTop(const Unit &Parsed, const Span &File) {
  Lexer Raw(File.between(0, 0).Start, Parsed.context().getLangOpts(), File.Bytes.begin(),
            File.Bytes.begin(), File.Bytes.end());
  Raw.SetCommentRetentionState(true);
  unsigned GapBegin = 0;
  bool InDirective = false;
  while (true) {
    Token Next;
    Raw.LexFromRawLexer(Next);
    unsigned GapEnd = Parsed.sources().getFileOffset(Next.getLocation());
    StringRef Gap = File.Bytes.slice(GapBegin, GapEnd);
    if (Gap.count('\n') >= 2 && !Gap.contains('\\')) {
      unsigned Line = GapBegin + Gap.find('\n') + 1;
      if (!isConditional(Parsed, File.between(Line, Line)))
        return File.between(Line, Line);
    }
    if (Next.isAtStartOfLine())
      InDirective = Next.is(tok::hash);
    if (Next.is(tok::eof) || (!InDirective && Next.isNot(tok::comment)))
      return std::nullopt;
    GapBegin = GapEnd + Next.getLength();
  }
}

void EditSet::include(const Unit &Parsed, StringRef Header, const EditSet &Users) {
  if (Users.empty())
    return;
  const SourceManager &Sources = Parsed.sources();
  Span Main = spanAt(Parsed, Sources.getLocForStartOfFile(Sources.getMainFileID()));
  std::vector<Span> Files = Users.files();
  Files.push_back(Main);
  std::string Directive = "#include <" + Header.str() + ">";
  for (const Span &File : Files) {
    auto IsThere = [&](const Inclusion &Each) {
      return Each.Written == Header && spanAt(Parsed, Each.Directive).Path == File.Path;
    };
    if (llvm::any_of(Parsed.log().Inclusions, IsThere))
      continue;
    std::optional<Span> Blank = blankLineAtTop(Parsed, File);
    auto Taken = [&](const Edit &Each) {
      return Blank && Each.Target.identity() == Blank->identity() && Each.Text != Directive;
    };
    unsigned Top = File.Bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    if (Blank && llvm::none_of(Edits, Taken))
      append(*Blank, Directive);
    else
      append(File.between(Top, Top), Directive + resumeAfter(Parsed, File.between(Top, Top)));
  }
}

} // namespace warpfit
