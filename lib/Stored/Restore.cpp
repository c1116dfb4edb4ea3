#include "warpfit/Stored/Restore.h"

#include "Copies.h"
#include "Layouts.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

using llvm::StringRef;
using Number = TokenText::Number;

/// All of `warpfit::` that the removed headers declare, and that stored text can name.
constexpr StringRef StoredNames[] = {"Array",    "Swizzled", "Ptr",    "dynamic",
                                     "view",     "cast",     "terms",  "pitch",
                                     "Chevrons", "stub",     "launch", "padded"};

bool isOwnInclude(const TokenText &Text, Number At) {
  return Text.spells(At, "# include < warpfit /") && Text.spells(At + 6, ". h >") &&
         llvm::is_contained({"shared", "swizzled", "gather", "launch"}, Text[At + 5]);
}

/// An include took the place of a blank line, or went on top with a `#line` after it.
void removeIncludes(TokenText &Text) {
  for (Number At = 0; At < Text.size(); ++At) {
    if (!isOwnInclude(Text, At))
      continue;
    bool IsNumbered = Text.spells(At + 9, "# line 1");
    Number Last = At + (IsNumbered ? 11 : 8);
    StringRef After = Text.gapBefore(Last + 1);
    Text.replace(through(Text[At], After.take_front(IsNumbered ? After.find('\n') + 1 : 0)));
  }
}

llvm::Error checkNothingLeft(const std::string &Path, const TokenText &Text, const Copies &All) {
  for (Number At = 0; At < Text.size(); ++At) {
    std::string Problem;
    if (Text.spells(At, "warpfit ::") && llvm::is_contained(StoredNames, Text[At + 2]))
      Problem =
          llvm::formatv("this use of 'warpfit::{0}' is not one that warpfit stores", Text[At + 2]);
    else if (originalOf(Text[At]) && !All.Kept.contains(Text[At]))
      Problem = llvm::formatv("give the file that defines '{0}' too", Text[At]);
    if (!Problem.empty())
      return llvm::createFileError(Path, llvm::createStringError("cannot restore it: " + Problem));
  }
  return llvm::Error::success();
}

void edit(std::string &Bytes, llvm::function_ref<void(TokenText &)> Change) {
  TokenText Text(Bytes);
  Change(Text);
  Bytes = Text.edited();
}

} // namespace

llvm::Expected<FileContents> restore(const FileContents &Files) {
  FileContents Restored = Files;
  std::vector<std::pair<const std::string *, std::string *>> Typed;
  llvm::StringSet<> Arrays;
  for (auto &[Path, Bytes] : Restored) {
    edit(Bytes, removePadding);
    TokenText Text(Bytes);
    Arrays.insert_range(typedArraysIn(Text).keys());
    if (llvm::any_of(llvm::seq(Text.size()), [&](Number At) {
          return isOwnInclude(Text, At) ||
                 (Text.spells(At, "warpfit ::") && llvm::is_contained(StoredNames, Text[At + 2]));
        }))
      Typed.emplace_back(&Path, &Bytes);
  }

  Copies All;
  for (std::string *Bytes : llvm::make_second_range(Typed)) {
    edit(*Bytes, [&](TokenText &Text) { removeLayouts(Text, Arrays); });
    judgeCopies(TokenText(*Bytes), All);
  }
  for (auto [Path, Bytes] : Typed) {
    edit(*Bytes, [&](TokenText &Text) { removeCopies(Text, All); });
    edit(*Bytes, [&](TokenText &Text) { redirectCalls(Text, All); });
    edit(*Bytes, removeIncludes);
    if (llvm::Error Failure = checkNothingLeft(*Path, TokenText(*Bytes), All))
      return Failure;
  }
  std::erase_if(Restored, [&](const auto &Each) { return Files.at(Each.first) == Each.second; });
  return Restored;
}

} // namespace warpfit
