#include "warpfit/Support/Json.h"

namespace warpfit {

/// The parser recurses, and no format comes near this.
constexpr int MaxNesting = 256;

static bool nestsTooDeeply(llvm::StringRef Text) {
  int Depth = 0;
  bool IsQuoted = false;
  for (size_t At = 0; At < Text.size() && Depth <= MaxNesting; ++At) {
    char Next = Text[At];
    if (Next == '\\')
      ++At;
    else if (Next == '"')
      IsQuoted = !IsQuoted;
    else if (!IsQuoted)
      Depth += int(Next == '[' || Next == '{') - int(Next == ']' || Next == '}');
  }
  return Depth > MaxNesting;
}

llvm::StringRef withoutByteOrderMark(llvm::StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  return Text;
}

llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef Text) {
  if (nestsTooDeeply(Text))
    return llvm::createStringError("it is nested more than " + llvm::Twine(MaxNesting) + " deep");
  return llvm::json::parse(withoutByteOrderMark(Text));
}

} // namespace warpfit
