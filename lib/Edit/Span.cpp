#include "warpfit/Edit/Span.h"

#include "warpfit/Frontend/Tokens.h"

#include "clang/AST/Attr.h"

namespace warpfit {

using namespace clang;

Span spanAt(const Unit &Parsed, SourceLocation At) {
  const SourceManager &Sources = Parsed.sources();
  SourceLocation Start = Sources.getFileLoc(At);
  auto [File, Offset] = Sources.getDecomposedLoc(Start);
  OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
  StringRef Path = Entry ? Sources.getFileManager().getCanonicalName(*Entry) : "";
  return {Path, Sources.getBufferData(File), Offset, Offset, Start};
}

llvm::Expected<Span> spanOf(const Unit &Parsed, SourceRange Tokens, StringRef Subject) {
  const SourceManager &Sources = Parsed.sources();
  CharSourceRange Characters = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(Tokens),
                                                        Sources, Parsed.context().getLangOpts());
  if (Characters.isInvalid())
    return refuse(Parsed.refusal(Reason::Macro, Subject, Tokens.getBegin()));
  Span Start = spanAt(Parsed, Characters.getBegin());
  if (Start.Path.empty() || Sources.isInSystemHeader(Start.Start))
    return refuse(Parsed.refusal(Reason::Header, "a system header", Tokens.getBegin()));
  return Start.between(Start.Begin, Sources.getFileOffset(Characters.getEnd()));
}

Span startOf(const Unit &Parsed, const Decl &Declared) {
  const SourceManager &Sources = Parsed.sources();
  SourceLocation Begin = Sources.getExpansionLoc(Declared.getBeginLoc());
  for (const Attr *Attribute : Declared.attrs()) {
    SourceLocation At = Sources.getExpansionLoc(Attribute->getLocation());
    if (!Attribute->isInherited() && At.isValid() && Sources.isWrittenInSameFile(At, Begin))
      Begin = std::min(Begin, At);
  }
  return spanAt(Parsed, Begin);
}

std::string flatText(const Unit &Parsed, const Span &Text) {
  std::string Flat;
  unsigned Previous = Text.Begin;
  for (const Token &Each : writtenTokens(Parsed, Text.characters())) {
    unsigned Begin = Parsed.sources().getFileOffset(Each.getLocation());
    Flat += Begin != Previous && !Flat.empty() ? " " : "";
    Previous = Begin + Each.getLength();
    Flat += Text.Bytes.slice(Begin, Previous);
  }
  return Flat;
}

} // namespace warpfit
