// A run of bytes in one of the user's files.
#pragma once

#include "warpfit/Frontend/Unit.h"

namespace warpfit {

struct Span {
  /// The real path, so that every route to a file and every inclusion of it give the same spans.
  llvm::StringRef Path;
  /// The whole file.
  llvm::StringRef Bytes;
  unsigned Begin = 0;
  unsigned End = 0;
  /// Where this inclusion of the file has `Begin`.
  clang::SourceLocation Start;

  llvm::StringRef text() const { return Bytes.slice(Begin, End); }
  Span between(unsigned From, unsigned To) const {
    return {Path, Bytes, From, To, Start.getLocWithOffset(int(From) - int(Begin))};
  }
  Span before() const { return between(Begin, Begin); }
  Span after() const { return between(End, End); }
  Span through(const Span &Last) const { return between(Begin, Last.End); }
  clang::SourceRange characters() const { return {Start, after().Start}; }
  bool contains(const Span &Inner) const {
    return Path == Inner.Path && Begin <= Inner.Begin && Inner.End <= End;
  }
  /// What tells a piece of text from every other.
  std::pair<llvm::StringRef, unsigned> identity() const { return {Path, Begin}; }
  /// The line ending that the file uses.
  llvm::StringRef newline() const { return Bytes.detectEOL(); }
};

/// The text of a range of tokens. It may be a macro's argument or a whole expansion, but tokens
/// from inside a macro's body are refused, in `Subject`'s name.
llvm::Expected<Span> spanOf(const Unit &Parsed, clang::SourceRange Tokens, llvm::StringRef Subject);

/// The empty span at the place in a file that `At` was expanded from.
Span spanAt(const Unit &Parsed, clang::SourceLocation At);

/// The empty span before a declaration and its attributes.
Span startOf(const Unit &Parsed, const clang::Decl &Declared);

/// The text on one line and without comments, for use in another place.
std::string flatText(const Unit &Parsed, const Span &Text);

} // namespace warpfit
