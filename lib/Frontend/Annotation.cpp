#include "warpfit/Frontend/Annotation.h"

#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace warpfit {
namespace {

using llvm::StringRef;

constexpr uint64_t MaxBlockThreads = 1024;

bool readNumbers(llvm::ArrayRef<StringRef> Words, Annotation &Result) {
  return llvm::all_of(Words, [&](StringRef Word) {
    return llvm::to_integer(Word, Result.Numbers.emplace_back(), 10);
  });
}

llvm::Expected<Annotation> parseBlock(llvm::ArrayRef<StringRef> Words) {
  Annotation Result{.Kind = AnnotationKind::Block};
  bool WellFormed = Words.size() <= 3 && readNumbers(Words, Result);
  Result.Numbers.resize(3, 1);
  uint64_t Threads = 1;
  for (unsigned Extent : Result.Numbers)
    Threads *= std::min<uint64_t>(Extent, MaxBlockThreads + 1);
  if (!WellFormed || Words.empty() || Threads == 0 || Threads > MaxBlockThreads)
    return llvm::createStringError("expected block(x, y, z), with 1 to 1024 threads");
  return Result;
}

llvm::Expected<Annotation> parseLayout(llvm::ArrayRef<StringRef> Words) {
  bool IsSwizzle = ((Words.size() == 4 || Words.size() == 7) && Words.front() == "xor") ||
                   (Words.size() == 4 && Words.front() == "mirror");
  bool IsPadding = Words.size() == 3 && Words.front() == "pad";
  Annotation Result{.Kind = IsSwizzle ? AnnotationKind::Swizzle : AnnotationKind::Padding};
  if ((!IsSwizzle && !IsPadding) || !readNumbers(Words.drop_front(), Result))
    return llvm::createStringError("expected layout(xor, to, from, bits), layout(mirror, to, from, "
                                   "bits) or layout(pad, every, by)");
  Result.Names = {Words.front().str()};
  return Result;
}

llvm::Expected<Annotation> parseStable(llvm::ArrayRef<StringRef> Words) {
  auto IsName = [](StringRef Word) { return clang::isValidAsciiIdentifier(Word); };
  if (Words.empty() || !llvm::all_of(Words, IsName))
    return llvm::createStringError("expected stable(NAME, ...)");
  return Annotation{.Kind = AnnotationKind::Stable, .Names = {Words.begin(), Words.end()}};
}

} // namespace

llvm::Expected<std::optional<Annotation>> parseAnnotation(StringRef Comment) {
  StringRef Text = Comment.drop_front(2).ltrim();
  // With a second colon it is a qualified name, as in code that is commented out.
  if (!Comment.starts_with("//") || !Text.consume_front("warpfit:") || Text.starts_with(":"))
    return std::nullopt;
  // A second comment on the line may say why.
  Text = Text.split("//").first.trim();
  if (Text == "off")
    return Annotation{};

  auto [Name, List] = Text.split('(');
  llvm::SmallVector<StringRef> Words;
  if (List.consume_back(")"))
    for (StringRef Word : llvm::split(List, ','))
      Words.push_back(Word.trim());
  if (Name.trim() == "block")
    return parseBlock(Words);
  if (Name.trim() == "layout")
    return parseLayout(Words);
  if (Name.trim() == "stable")
    return parseStable(Words);
  return llvm::createStringError("unknown annotation '" + Text +
                                 "': expected off, block, layout or stable");
}

} // namespace warpfit
