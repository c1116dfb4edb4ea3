#include "TokenText.h"

#include "clang/Basic/CharInfo.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"

namespace warpfit {

using llvm::StringRef;

TokenText::TokenText(const std::string &Bytes) : Bytes(Bytes), End{this->Bytes.take_back(0)} {
  clang::LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = Language.LineComment = true;
  Language.RawStringLiterals = true;
  clang::Lexer Raw({}, Language, this->Bytes.begin(), this->Bytes.begin(), this->Bytes.end());
  Number Directive = -1;
  for (clang::Token Next; Raw.LexFromRawLexer(Next), Next.isNot(clang::tok::eof);) {
    StringRef Text(Raw.getBufferLocation() - Next.getLength(), Next.getLength());
    if (Next.isAtStartOfLine())
      Directive = Next.is(clang::tok::hash) ? size() : -1;
    if (Text == ">>")
      Tokens.push_back({std::exchange(Text, Text.drop_front()).take_front(), Directive});
    Tokens.push_back({Text, Directive});
  }
  matchBrackets();
}

/// A directive's brackets match only among themselves.
void TokenText::matchBrackets() {
  std::vector<Number> InCode, InDirective;
  for (auto [At, Each] : llvm::enumerate(Tokens)) {
    if (Each.Directive == Number(At))
      InDirective.clear();
    std::vector<Number> &Open = Each.Directive < 0 ? InCode : InDirective;
    if (Each.Text.size() == 1 && StringRef(")]}").contains(Each.Text) && !Open.empty()) {
      Tokens[Open.back()].Closer = Number(At);
      Open.pop_back();
    }
    Each.Around = Open.empty() ? -1 : Open.back();
    if (Each.Text.size() == 1 && StringRef("([{").contains(Each.Text))
      Open.push_back(Number(At));
  }
}

const TokenText::Token &TokenText::token(Number At) const {
  return At >= 0 && At < size() ? Tokens[At] : End;
}

bool TokenText::isName(Number At) const { return clang::isValidAsciiIdentifier((*this)[At]); }

bool TokenText::spells(Number At, StringRef Words) const {
  return llvm::all_of(llvm::split(Words, ' '),
                      [&](StringRef Each) { return (*this)[At++] == Each; });
}

TokenText::Number TokenText::closerOf(Number Open) const {
  if ((*this)[Open] != "<")
    return std::min(token(Open).Closer, size());
  Number Close = find(Open + 1, {">", ";"}, /*InType=*/true);
  return (*this)[Close] == ">" ? Close : size();
}

TokenText::Number TokenText::find(Number At, llvm::ArrayRef<StringRef> Words, bool InType) const {
  for (; At < size(); ++At) {
    StringRef Own = (*this)[At];
    if (llvm::is_contained(Words, Own) || Own == ")" || Own == "]" || Own == "}")
      return At;
    if (Own == "(" || Own == "[" || Own == "{" || (InType && Own == "<"))
      At = closerOf(At);
  }
  return size();
}

StringRef TokenText::range(Number First, Number Last) const {
  return First > Last ? (*this)[First].take_front(0) : through((*this)[First], (*this)[Last]);
}

StringRef TokenText::gapBefore(Number At) const {
  return through(At > 0 ? (*this)[At - 1].take_back(0) : Bytes.take_front(0),
                 (*this)[At].take_front(0));
}

void TokenText::replace(StringRef Old, const llvm::Twine &New) {
  Edits.emplace(std::pair(Old.begin(), Old.end()), New.str());
}

std::string TokenText::edited() const {
  std::string Text;
  const char *Copied = Bytes.begin();
  for (const auto &[Old, New] : Edits) {
    Text.append(Copied, std::max(Copied, Old.first));
    Text += New;
    Copied = std::max(Copied, Old.second);
  }
  return Text.append(Copied, Bytes.end());
}

} // namespace warpfit
