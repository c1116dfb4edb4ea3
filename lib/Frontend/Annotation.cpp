#include "warpfit/Frontend/Annotation.h"

#include "warpfit/Gpu/Architecture.h"

#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace warpfit {
namespace {

using llvm::StringRef;

llvm::Expected<Annotation> parseBlock(llvm::ArrayRef<StringRef> Words) {
  BlockAnnotation Result;
  uint64_t Threads = Words.empty() || Words.size() > Result.Extents.size() ? 0 : 1;
  for (auto [Word, Extent] : llvm::zip(Words, Result.Extents))
    Threads *= llvm::to_integer(Word, Extent, 10) ? std::min(Extent, MaxBlockThreads + 1) : 0;
  if (Threads == 0 || Threads > MaxBlockThreads)
    return llvm::createStringError("expected block(x, y, z), with 1 to 1024 threads");
  return Result;
}

llvm::Expected<Annotation> parseStable(llvm::ArrayRef<StringRef> Words) {
  auto IsName = [](StringRef Word) { return clang::isValidAsciiIdentifier(Word); };
  if (Words.empty() || !llvm::all_of(Words, IsName))
    return llvm::createStringError("expected stable(NAME, ...)");
  return StableAnnotation{{Words.begin(), Words.end()}};
}

} // namespace

llvm::Expected<std::optional<Annotation>> parseAnnotation(StringRef Comment) {
  if (Comment.starts_with("/*"))
    Comment.consume_back("*/");
  StringRef Text = Comment.ltrim("/*!< \t\r\n");
  if (!Text.consume_front_insensitive("warpfit"))
    return std::nullopt;
  Text = Text.ltrim();
  // With a second colon it is a qualified name, as in code that is commented out.
  if (!Text.consume_front(":") || Text.starts_with(":"))
    return std::nullopt;
  // A second comment on the line may say why.
  Text = Text.split("//").first.trim("* \t\r\n");
  if (Text.equals_insensitive("off"))
    return OffAnnotation{};

  auto [Keyword, List] = Text.split('(');
  std::string Name = Keyword.trim().lower();
  // Several words are prose. One is an annotation, or a slip in one.
  if (llvm::any_of(Name, llvm::isSpace))
    return StringRef(Name).starts_with("off ") ? std::optional<Annotation>(OffAnnotation{})
                                               : std::nullopt;
  llvm::SmallVector<StringRef> Words;
  if (List.consume_back(")"))
    for (StringRef Word : llvm::split(List, ','))
      Words.push_back(Word.trim());
  if (Name == "block")
    return parseBlock(Words);
  if (Name == "layout")
    return Layout::fromAnnotation(Words);
  if (Name == "stable")
    return parseStable(Words);
  return llvm::createStringError("unknown annotation '" + Text +
                                 "': expected off, block, layout or stable");
}

} // namespace warpfit
