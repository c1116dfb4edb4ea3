#include "SourceText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Regex.h"

namespace warpfit {
namespace {

using llvm::StringRef;
namespace lsp = llvm::lsp;

struct Character {
  size_t Bytes;
  int Units;
};

/// A byte that is not UTF-8 is one character to an editor, whatever it takes it for.
Character firstOf(StringRef Text) {
  size_t Bytes = std::max(llvm::getUTF8SequenceSize(Text.bytes_begin(), Text.bytes_end()), 1U);
  return {Bytes, Bytes == 4 ? 2 : 1};
}

bool isInWord(char Byte) { return llvm::isAlnum(Byte) || Byte == '_' || !llvm::isASCII(Byte); }

/// The length of the bracketed text that these characters start with, or 0.
size_t bracketed(auto Characters, StringRef Opening, StringRef Closing) {
  int Depth = 0;
  for (auto [Number, Byte] : llvm::enumerate(Characters)) {
    Depth += int(Opening.contains(Byte)) - int(Closing.contains(Byte));
    if (Depth <= 0)
      return Number == 0 ? 0 : Number + 1;
  }
  return 0;
}

/// The length of the names, members, subscripts and calls that `Text` starts with.
size_t chainAtStart(StringRef Text) {
  StringRef Rest = Text;
  for (size_t Left = StringRef::npos; Rest.size() < Left;) {
    Left = Rest.size();
    Rest = Rest.drop_while(isInWord);
    while (size_t Length = bracketed(Rest, "[(", "])"))
      Rest = Rest.drop_front(Length);
    if (!Rest.consume_front(".") && !Rest.consume_front("->") && !Rest.consume_front("::"))
      break;
  }
  return Text.size() - Rest.size();
}

/// The same for what `Text` ends with.
size_t chainAtEnd(StringRef Text) {
  StringRef Rest = Text;
  do {
    while (size_t Length = bracketed(llvm::reverse(Rest), "])", "[("))
      Rest = Rest.drop_back(Length);
    while (!Rest.empty() && isInWord(Rest.back()))
      Rest = Rest.drop_back();
  } while (Rest.consume_back(".") || Rest.consume_back("->"));
  return Text.size() - Rest.size();
}

} // namespace

SourceText::SourceText(std::string Text, bool IsFromDisk)
    : Bytes(std::move(Text)), Hidden(IsFromDisk && bytes().starts_with("\xEF\xBB\xBF") ? 3 : 0) {
  for (size_t At = 0; At < Bytes.size(); ++At)
    if (Bytes[At] == '\n' || (Bytes[At] == '\r' && Bytes[At + 1] != '\n'))
      LineStarts.push_back(At + 1);
}

StringRef SourceText::line(size_t Number) const {
  StringRef Rest = bytes().substr(Number < LineStarts.size() ? LineStarts[Number] : Bytes.size());
  return Rest.take_front(Rest.find_first_of("\r\n"));
}

size_t SourceText::offsetOf(lsp::Position At) const {
  StringRef Rest = line(std::max(At.line, 0));
  for (int Units = 0; Units < At.character && !Rest.empty();) {
    Character Next = firstOf(Rest);
    Units += Next.Units;
    Rest = Rest.drop_front(Next.Bytes);
  }
  return Rest.data() - Bytes.data();
}

lsp::Position SourceText::positionOf(size_t Offset) const {
  lsp::Position At(int(llvm::upper_bound(LineStarts, Offset) - LineStarts.begin()) - 1);
  for (StringRef Rest = bytes().slice(std::max(LineStarts[At.line], Hidden), Offset);
       !Rest.empty();) {
    Character Next = firstOf(Rest);
    At.character += Next.Units;
    Rest = Rest.drop_front(Next.Bytes);
  }
  return At;
}

lsp::Range SourceText::rangeOf(StringRef Part) const {
  return {positionOf(Part.begin() - Bytes.data()), positionOf(Part.end() - Bytes.data())};
}

lsp::Range SourceText::wordAt(const Location &Where) const {
  StringRef Rest = line(Where.Line - 1).substr(std::max(Where.Column, 1U) - 1);
  return rangeOf(Rest.take_front(std::max<size_t>(Rest.take_while(isInWord).size(), 1)));
}

lsp::Range SourceText::accessAt(const Location &Where) const {
  static const llvm::Regex Update(R"(^(([-+*/%&|^]|<<|>>)?=|(\+\+|--)[^[:alnum:]_(*]))");
  StringRef Line = line(Where.Line - 1);
  StringRef Before = Line.take_front(std::max(Where.Column, 1U) - 1);
  StringRef After = Line.drop_front(Before.size()), Access;
  if (Update.match(After)) {
    Before = Before.rtrim();
    Access = Before.take_back(chainAtEnd(Before));
  } else {
    size_t Owner = Before.ends_with(".") || Before.ends_with("->") ? chainAtEnd(Before) : 0;
    StringRef Operand = After.ltrim("*&+-");
    Access =
        Line.slice(Before.size() - Owner, Line.size() - Operand.size() + chainAtStart(Operand));
  }
  return Access.empty() ? wordAt(Where) : rangeOf(Access);
}

} // namespace warpfit
