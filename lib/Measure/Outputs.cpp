// A text is taken apart into lines, and a line into its form and its values. Only lines of one form
// have to keep their order, since the lines of several processes get mixed up.
#include "Outputs.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

using llvm::StringRef;

/// Where one of so many values varies, the others may have agreed by chance.
constexpr size_t TextChance = 4, BinaryChance = 1000;
constexpr size_t WordBytes = 8;
constexpr size_t QuotedBytes = 200;

bool isInWord(char Letter) {
  return llvm::isAlnum(Letter) || !llvm::isASCII(Letter) || StringRef("_.+-/").contains(Letter);
}

bool isUnitOfSpeed(StringRef Word) {
  static const llvm::Regex Unit("^((m|u|n|µ|μ|milli|micro|nano)?(s|secs?|seconds?)|"
                                "[kmgt]?flop.*|.*(b|bytes|it|steps?|elements)/(s|sec|second))\\.?$",
                                llvm::Regex::IgnoreCase);
  return Unit.match(Word);
}

bool namesSpeed(StringRef Word) {
  return llvm::is_contained({"time", "elapsed", "took", "throughput", "bandwidth"}, Word.lower());
}

struct Line {
  explicit Line(StringRef Text) : Text(Text) {
    StringRef Before;
    bool FollowsValue = false, FollowsClock = false;
    while (!(Text = Text.ltrim()).empty()) {
      StringRef Word = Text.take_front(std::max<size_t>(Text.take_while(isInWord).size(), 1));
      Text = Text.drop_front(Word.size());
      bool IsValue = llvm::any_of(Word, llvm::isDigit),
           IsUnit = FollowsValue && isUnitOfSpeed(Word);
      // A faster build prints other times, even where plain runs print the same.
      if (IsValue) {
        StringRef Suffix = Word.ltrim("0123456789.+-");
        bool IsClock =
            Text.size() > 2 && Text[0] == ':' && llvm::isDigit(Text[1]) && llvm::isDigit(Text[2]);
        IsClock |= std::exchange(FollowsClock, IsClock);
        Values.push_back(IsClock || namesSpeed(Before) || (!Suffix.empty() && isUnitOfSpeed(Suffix))
                             ? ""
                             : Word);
      } else if (IsUnit) {
        Values.back() = "";
      }
      Form += IsValue ? "# " : IsUnit ? "" : Word.str() + " ";
      if (isInWord(Word.front())) {
        Before = Word;
        FollowsValue = IsValue;
      }
    }
  }

  StringRef Text;
  std::string Form;
  std::vector<StringRef> Values;
};

using Forms = llvm::MapVector<std::string, std::vector<Line>, llvm::StringMap<unsigned>>;

Forms formsOf(StringRef Text, llvm::ArrayRef<llvm::Regex> Ignored) {
  Forms All;
  for (StringRef Each : llvm::split(Text, '\n'))
    if (!Each.starts_with("warpfit: ") && !Each.trim().empty() &&
        llvm::none_of(Ignored, [&](const llvm::Regex &Pattern) { return Pattern.match(Each); })) {
      Line Own(Each);
      All[Own.Form].push_back(Own);
    }
  return All;
}

std::string inQuotes(StringRef Text) {
  return "'" + Text.trim().take_front(QuotedBytes).str() + "'";
}

/// Compares one column of values. Returns the first row that differs.
std::optional<size_t> compareColumn(size_t Rows, size_t Chance, OutputCheck &Result,
                                    llvm::function_ref<bool(size_t)> IsSteady,
                                    llvm::function_ref<bool(size_t)> Agrees) {
  size_t Varying = Rows - llvm::count_if(llvm::seq(Rows), IsSteady);
  Varying = Varying > 1 && Varying * Chance >= Rows ? Rows : Varying;
  Result.LeftOut += Varying;
  Result.Compared += Rows - Varying;
  for (size_t Row = 0; Row < Rows && Varying < Rows; ++Row)
    if (IsSteady(Row) && !Agrees(Row))
      return Row;
  return std::nullopt;
}

OutputCheck checkText(std::vector<Forms> Plain, Forms Got) {
  OutputCheck Result;
  auto Differs = [&](const std::string &How) {
    Result.Difference = Result.Difference.value_or(How);
  };
  auto HasSameForms = [&](const Forms &Run) {
    return Run.size() == Plain.front().size() &&
           llvm::all_of(Run, [&](const auto &Each) { return Plain.front().contains(Each.first); });
  };
  if (llvm::all_of(Plain, HasSameForms))
    for (const auto &[Form, Lines] : Got)
      if (!Plain.front().contains(Form))
        Differs("it adds the line " + inQuotes(Lines.front().Text));

  for (const auto &[Form, Lines] : Plain.front()) {
    std::vector<const std::vector<Line> *> Others;
    for (Forms &Run : llvm::drop_begin(Plain))
      Others.push_back(&Run[Form]);
    const std::vector<Line> &Own = Got[Form];
    if (llvm::any_of(Others, [&](const auto *Each) { return Each->size() != Lines.size(); })) {
      Result.LeftOut += Lines.size() * Lines.front().Values.size();
    } else if (Own.size() != Lines.size()) {
      Differs(llvm::formatv("it has {0} lines like {1}, and not {2}", Own.size(),
                            inQuotes(Lines.front().Text), Lines.size()));
    } else {
      for (size_t Column = 0; Column < Lines.front().Values.size(); ++Column) {
        auto Agrees = [&](const std::vector<Line> &Run, size_t Row) {
          return Run[Row].Values[Column] == Lines[Row].Values[Column];
        };
        auto IsSteady = [&](size_t Row) {
          return !Lines[Row].Values[Column].empty() &&
                 llvm::all_of(Others, [&](const auto *Each) { return Agrees(*Each, Row); });
        };
        if (auto Row = compareColumn(Lines.size(), TextChance, Result, IsSteady,
                                     std::bind_front(Agrees, std::cref(Own))))
          Differs("it has " + inQuotes(Own[*Row].Text) + " for " + inQuotes(Lines[*Row].Text));
      }
    }
  }
  return Result;
}

OutputCheck checkBytes(llvm::ArrayRef<std::string> Plain, StringRef Got) {
  StringRef First = Plain.front();
  size_t Words = llvm::divideCeil(First.size(), WordBytes);
  if (llvm::any_of(Plain, [&](StringRef Each) { return Each.size() != First.size(); }))
    return {.LeftOut = Words};
  if (Got.size() != First.size())
    return {.Difference = llvm::formatv("it has {0} bytes, and not {1}", Got.size(), First.size())};
  auto Agrees = [&](StringRef Run, size_t Word) {
    return Run.substr(Word * WordBytes, WordBytes) == First.substr(Word * WordBytes, WordBytes);
  };
  auto IsSteady = [&](size_t Word) {
    return llvm::all_of(Plain, [&](StringRef Each) { return Agrees(Each, Word); });
  };
  OutputCheck Result;
  if (auto Word =
          compareColumn(Words, BinaryChance, Result, IsSteady, std::bind_front(Agrees, Got)))
    Result.Difference = llvm::formatv("it differs near byte {0}", *Word * WordBytes);
  return Result;
}

} // namespace

OutputCheck checkOutput(llvm::ArrayRef<std::string> Plain, StringRef Output,
                        llvm::ArrayRef<llvm::Regex> Ignored) {
  if (StringRef(Plain.front()).contains('\0'))
    return checkBytes(Plain, Output);
  std::vector<Forms> Runs;
  for (const std::string &Each : Plain)
    Runs.push_back(formsOf(Each, Ignored));
  return checkText(std::move(Runs), formsOf(Output, Ignored));
}

} // namespace warpfit
