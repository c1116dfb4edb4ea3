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
    bool IsNumbered = Text.spells(At + 9, "# line 1") && Text.directiveOf(At + 12) != At + 9;
    Number Last = At + (IsNumbered ? 11 : 8);
    StringRef After = Text.gapBefore(Last + 1);
    Text.replace(through(Text[At], After.take_front(IsNumbered ? After.find('\n') + 1 : 0)));
  }
}

bool includesAny(const TokenText &Text, llvm::ArrayRef<StringRef> Headers) {
  return llvm::any_of(llvm::seq(Text.size()), [&](Number At) {
    return isOwnInclude(Text, At) && llvm::is_contained(Headers, Text[At + 5]);
  });
}

/// `All` is null for a file that cannot have copies.
llvm::Error checkNothingLeft(const std::string &Path, const TokenText &Text, const Copies *All) {
  for (Number At = 0; At < Text.size(); ++At) {
    std::string Problem;
    if (Text.spells(At, "warpfit ::") && llvm::is_contained(StoredNames, Text[At + 2]))
      Problem =
          llvm::formatv("this use of 'warpfit::{0}' is not one that warpfit stores", Text[At + 2]);
    else if (All && originalOf(Text[At]) && !All->Kept.contains(Text[At]) &&
             (Text[At + 1] == "(" || Text[At + 1] == "<"))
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
  TypedArrays Arrays;
  // These include a header that only the first release stored.
  llvm::StringSet<> WithCopies;
  for (auto &[Path, Bytes] : Restored) {
    edit(Bytes, removePadding);
    TokenText Text(Bytes);
    addTypedArrays(Text, Arrays);
    if (includesAny(Text, {"shared", "gather", "launch"}))
      WithCopies.insert(Path);
  }

  Copies All;
  for (auto &[Path, Bytes] : Restored) {
    edit(Bytes, [&](TokenText &Text) { removeLayouts(Text, Arrays, WithCopies.contains(Path)); });
    if (WithCopies.contains(Path))
      judgeCopies(TokenText(Bytes), All);
  }
  for (auto &[Path, Bytes] : Restored) {
    if (WithCopies.contains(Path)) {
      edit(Bytes, [&](TokenText &Text) { removeCopies(Text, All); });
      edit(Bytes, [&](TokenText &Text) { redirectCalls(Text, All); });
    }
    edit(Bytes, removeIncludes);
    if (llvm::Error Failure =
            checkNothingLeft(Path, TokenText(Bytes), WithCopies.contains(Path) ? &All : nullptr))
      return Failure;
  }
  std::erase_if(Restored, [&](const auto &Each) { return Files.at(Each.first) == Each.second; });
  return Restored;
}

} // namespace warpfit
