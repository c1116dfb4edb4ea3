// A file as tokens, before any preprocessing, with edits that wait to be applied.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"

#include <map>
#include <string>
#include <vector>

namespace warpfit {

/// Tokens are named by their numbers. One that is out of range is empty, and `>>` is two of them.
class TokenText {
public:
  using Number = ptrdiff_t;

  explicit TokenText(const std::string &Bytes);

  Number size() const { return Number(Tokens.size()); }
  llvm::StringRef operator[](Number At) const { return token(At).Text; }
  bool isName(Number At) const;
  /// Whether the tokens from `At` on are these words, which spaces separate.
  bool spells(Number At, llvm::StringRef Words) const;
  /// The `#` of the directive that a token is part of, or -1.
  Number directiveOf(Number At) const { return token(At).Directive; }

  /// The bracket that matches a `(`, `[`, `{` or `<`. Past the end if there is none.
  Number closerOf(Number Open) const;
  /// The innermost `(`, `[` or `{` around a token, or -1.
  Number openerAround(Number At) const { return token(At).Around; }
  /// The first of these words from `At` on that no bracket hides, or else the end of the brackets
  /// around `At`. With `InType`, angle brackets count too.
  Number find(Number At, llvm::ArrayRef<llvm::StringRef> Words, bool InType = false) const;

  /// The bytes of the tokens from `First` to `Last`, and between two neighbours.
  llvm::StringRef range(Number First, Number Last) const;
  llvm::StringRef gapBefore(Number At) const;
  llvm::StringRef bytes() const { return Bytes; }

  /// `Old` is a part of `bytes()`. Where two edits overlap, the later one replaces only the rest.
  void replace(llvm::StringRef Old, const llvm::Twine &New = "");
  std::string edited() const;

private:
  struct Token {
    llvm::StringRef Text;
    Number Directive = -1;
    Number Around = -1;
    Number Closer = PTRDIFF_MAX;
  };

  const Token &token(Number At) const;
  void matchBrackets();

  llvm::StringRef Bytes;
  std::vector<Token> Tokens;
  Token End;
  /// By the start and the end of the old text.
  std::multimap<std::pair<const char *, const char *>, std::string> Edits;
};

/// From the start of one piece of a text to the end of another.
inline llvm::StringRef through(llvm::StringRef First, llvm::StringRef Last) {
  return {First.begin(), size_t(Last.end() - First.begin())};
}

} // namespace warpfit
