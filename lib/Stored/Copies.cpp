#include "Copies.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/Support/Regex.h"

#include <set>

namespace warpfit {
namespace {

using llvm::StringRef;
using Number = TokenText::Number;

struct Declaration {
  Number First, Name, Last;
  /// Whether it only serves the runtime.
  bool IsForGathers;
};

/// The `{` or `;` that follows the parameters.
Number bodyOf(const TokenText &Text, Number Name) {
  return Text.find(Text.closerOf(Name + 1) + 1, {"{", ";"});
}

std::optional<Declaration> declarationOf(const TokenText &Text, Number Name) {
  if (Text[Name - 1] == "struct" && Text.spells(Name + 1, ": warpfit :: Sites"))
    return Declaration{Name - 1, Name, Text.find(Name, {";"}), true};
  Number First = Name;
  while (First > 0 && !llvm::is_contained({";", "{", "}"}, Text[First - 1]) &&
         Text.directiveOf(First - 1) < 0)
    --First;
  bool IsLauncher = Text.spells(Name - 8, "static __attribute__ ( ( unused ) ) void");
  if (Text[Name + 1] != "(" || (!IsLauncher && Text[First] != "template") ||
      Text.openerAround(Name) != Text.openerAround(First))
    return std::nullopt;
  Number Body = bodyOf(Text, Name);
  StringRef Head = Text.range(First, Name);
  return Declaration{First, Name, Text[Body] == "{" ? Text.closerOf(Body) : Body,
                     IsLauncher || Head.contains("WarpfitVariant") ||
                         Head.contains("WarpfitReader")};
}

std::vector<Declaration> copiesIn(const TokenText &Text) {
  std::vector<Declaration> All;
  for (Number At = 0; At < Text.size(); ++At)
    if (std::optional<Declaration> Own =
            originalOf(Text[At]) ? declarationOf(Text, At) : std::nullopt;
        Own && Own->Last < Text.size()) {
      All.push_back(*Own);
      At = Own->Last;
    }
  return All;
}

/// The words of a body, without what only warpfit's edits made different.
std::vector<StringRef> wordsOf(const TokenText &Text, Number Body, const Copies &All) {
  std::vector<StringRef> Words;
  std::set<Number> Added;
  for (Number At = Body, End = Text.closerOf(Body); At < End; ++At)
    if (Text.spells(At, R"(_Pragma ( "unroll" ))"))
      At += 3;
    else if (Text.spells(At - 1, "[ int (") && Text[Text.closerOf(At + 1) + 1] == "]")
      Added.insert(Text.closerOf(++At));
    else if (!Added.contains(At))
      Words.push_back(All.Removed.contains(Text[At]) ? originalOf(Text[At]).value_or("")
                                                     : Text[At]);
  return Words;
}

/// A pointer's declaration has `auto` in the copy.
bool sayTheSame(llvm::ArrayRef<StringRef> Original, llvm::ArrayRef<StringRef> Copy) {
  auto Skip = [](llvm::ArrayRef<StringRef> &Words) {
    Words = Words.drop_until([](StringRef Each) { return Each == "=" || Each == ";"; });
  };
  for (; !Original.empty() && !Copy.empty(); Original.consume_front(), Copy.consume_front()) {
    if (Copy.front() == "auto" && Original.front() != "auto") {
      Skip(Original);
      Skip(Copy);
    }
    if (Original.empty() || Copy.empty() || Original.front() != Copy.front())
      return false;
  }
  return Original.empty() && Copy.empty();
}

bool matchesOriginal(const TokenText &Text, const Declaration &Copy, const Copies &All) {
  for (Number At = Copy.First; At >= 0; --At)
    if (Text[At] == originalOf(Text[Copy.Name]) && Text[At + 1] == "(" &&
        Text.openerAround(At) == Text.openerAround(Copy.Name) && Text[bodyOf(Text, At)] == "{")
      return sayTheSame(wordsOf(Text, bodyOf(Text, At), All),
                        wordsOf(Text, bodyOf(Text, Copy.Name), All));
  return false;
}

void removeLayoutParameters(TokenText &Text, const Declaration &Kept) {
  Number Close = Text.closerOf(Kept.First + 1), At = Kept.First + 2;
  while (At < Close && !Text[At + 1].starts_with("LayoutOfArgument"))
    ++At;
  if (At == Kept.First + 2)
    Text.replace(through(Text[Kept.First], Text.gapBefore(Close + 1)));
  else if (At < Close)
    Text.replace(Text.range(At - 1, Close - 1));
}

/// Adds the `#line`s beside what is removed, and the blocks that hold nothing else.
void spread(const TokenText &Text, llvm::BitVector &Gone) {
  auto IsGone = [&](Number At) { return At >= 0 && At < Text.size() && Gone[At]; };
  for (size_t Before = 0; std::exchange(Before, Gone.count()) != Gone.count();)
    for (Number At = 0; At < Text.size(); ++At) {
      Number Open = At + (Text[At] == "extern" ? 2 : 1), Close = Text.closerOf(Open);
      if (Text.spells(At, "# line") && Text.directiveOf(At + 3) != At && At + 2 < Text.size() &&
          (IsGone(At - 1) || IsGone(At + 3)))
        Gone.set(At, At + 3);
      else if ((Text.spells(At, "namespace {") || Text.spells(At, R"(extern "C++" {)")) &&
               Close < Text.size() && Close > Open + 1 &&
               Gone.find_first_unset_in(Open + 1, Close) < 0)
        Gone.set(At, Close + 1);
    }
}

void removeRun(TokenText &Text, Number First, Number Last) {
  StringRef Before = Text.gapBefore(First), After = Text.gapBefore(Last + 1);
  // The line before keeps its comment, and a directive its end.
  if (size_t Break = Before.find('\n');
      Break != StringRef::npos &&
      (Text.directiveOf(First - 1) >= 0 || !Before.take_front(Break).trim().empty()))
    Before = Before.drop_front(Break + 1);
  bool EndsLine = Text.directiveOf(Last) >= 0;
  Text.replace(through(Before, After.take_front(EndsLine ? After.find('\n') + 1 : 0)));
}

/// `(warpfit::Chevrons(shape), launcher(arguments))` becomes `kernel<<<shape>>>(arguments)`.
Number relaunch(TokenText &Text, Number Open) {
  Number Shape = Text.closerOf(Open + 4), Close = Text.closerOf(Open), Arguments = Close - 1;
  while (Arguments > Shape && Text.closerOf(Arguments) != Close - 1)
    --Arguments;
  std::string Kernel;
  for (Number At = Shape + 2; At < Arguments; ++At)
    Kernel += ((At > Shape + 2 && !Text.gapBefore(At).empty() ? " " : "") +
               originalOf(Text[At]).value_or(Text[At]))
                  .str();
  Text.replace(through(Text[Open], Text.gapBefore(Open + 5)), Kernel + "<<<");
  Text.replace(Text.range(Shape, Arguments - 1), ">>>");
  Text.replace(Text[Close]);
  return Arguments;
}

} // namespace

std::optional<StringRef> originalOf(StringRef Name) {
  static const llvm::Regex Suffix("^_warpfit[0-9]*(_[A-Za-z0-9_]+)?$");
  size_t At = Name.find("_warpfit");
  return At != 0 && At != StringRef::npos && Suffix.match(Name.drop_front(At))
             ? std::optional(Name.take_front(At))
             : std::nullopt;
}

void judgeCopies(const TokenText &Text, Copies &All) {
  for (const Declaration &Each : copiesIn(Text))
    if (Each.IsForGathers || Text[Each.Last] == "}")
      (Each.IsForGathers || matchesOriginal(Text, Each, All) ? All.Removed : All.Kept)
          .insert(Text[Each.Name]);
}

void removeCopies(TokenText &Text, const Copies &All) {
  llvm::BitVector Gone(Text.size());
  for (const Declaration &Each : copiesIn(Text))
    if (All.Removed.contains(Text[Each.Name]))
      Gone.set(Each.First, Each.Last + 1);
    else
      removeLayoutParameters(Text, Each);
  spread(Text, Gone);
  for (int First = Gone.find_first(); First >= 0;) {
    int End = Gone.find_next_unset(First);
    removeRun(Text, First, (End < 0 ? Text.size() : End) - 1);
    First = End < 0 ? End : Gone.find_next(End);
  }
}

void redirectCalls(TokenText &Text, const Copies &All) {
  for (Number At = 0; At < Text.size(); ++At) {
    if (Text.spells(At, "( warpfit :: Chevrons (") && Text[Text.closerOf(At + 4) + 1] == "," &&
        Text.closerOf(At) < Text.size()) {
      At = relaunch(Text, At);
    } else if (Text.spells(At, "( warpfit :: stub (")) {
      Text.replace(Text.range(At, At + 4));
      Text.replace(Text.range(Text.closerOf(At + 4), Text.closerOf(At)));
    } else if (Text.spells(At, "warpfit :: launchKernel (")) {
      Text.replace(Text.range(At, At + 3), "cudaLaunchKernel((const void *)");
    } else if (Text.spells(At, "warpfit :: launchKernelEx")) {
      Text.replace(Text.range(At, At + 2), "cudaLaunchKernelEx");
    } else if (All.Removed.contains(Text[At])) {
      Text.replace(Text[At], originalOf(Text[At]).value_or(""));
    }
  }
}

} // namespace warpfit
