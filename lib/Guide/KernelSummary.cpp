// The CSV of `nsys stats --report cuda_gpu_kern_sum`, or of `cuda_gpu_kern_gb_sum` with its blocks.
#include "Entries.h"

#include "warpfit/Gpu/Architecture.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

#include <cmath>

namespace warpfit {
namespace {

using llvm::StringRef;
using Row = std::vector<std::string>;

constexpr double StandardErrors = 3;

/// Nothing for a line that ends inside quotes.
std::optional<Row> cellsOf(StringRef Line, char Separator) {
  Row Cells(1);
  bool IsQuoted = false;
  for (char Before = 0; char Letter : Line) {
    IsQuoted ^= Letter == '"';
    if (Letter == Separator && !IsQuoted)
      Cells.emplace_back();
    else if (Letter != '"' || (IsQuoted && Before == '"'))
      Cells.back() += Letter;
    Before = Letter;
  }
  for (std::string &Each : Cells)
    Each = StringRef(Each).trim().str();
  return IsQuoted ? std::nullopt : std::optional(Cells);
}

class Table {
public:
  /// Nothing unless the line names the columns of a kernel summary.
  static std::optional<Table> withHeader(StringRef Line, StringRef Csv) {
    for (char Separator : {',', ';', '\t'})
      if (Table Own(cellsOf(Line, Separator).value_or(Row()), Separator, Csv);
          Own.column("Total Time") && Own.column("Instances") && Own.column("Name"))
        return Own;
    return std::nullopt;
  }

  llvm::Expected<ProfileEntry> entryOf(StringRef Line) const {
    Row Cells = cellsOf(Line, Separator).value_or(Row());
    if (Cells.size() < Header.size() || textIn(Cells, "Name").empty())
      return llvm::createStringError("expected " + llvm::Twine(Header.size()) + " cells");
    std::optional<double> Total = microsecondsIn(Cells, "Total Time"),
                          Launches = numberOf(textIn(Cells, "Instances"));
    if (!Total || !Launches)
      return llvm::createStringError("expected a total time with its unit, and a count");
    double Noise =
        StandardErrors * microsecondsIn(Cells, "StdDev").value_or(0) * std::sqrt(*Launches);
    ProfileEntry Entry{textIn(Cells, "Name").str(), "", {uint64_t(*Launches), *Total, Noise}};
    if (StringRef Rest = textIn(Cells, "BlockXYZ"); !Rest.empty()) {
      double Threads = 1;
      for (unsigned &Extent : Entry.Time.Shapes.Blocks.emplace_back())
        Threads *= (Rest = Rest.ltrim()).consumeInteger(10, Extent) ? 0 : Extent;
      if (Threads == 0 || Threads > MaxBlockThreads)
        return llvm::createStringError("expected a block of 1 to 1024 threads");
    }
    return Entry;
  }

  /// A spreadsheet pads a blank line with separators.
  bool isBlank(StringRef Line) const { return Line.trim().trim(Separator).empty(); }

private:
  /// A spreadsheet that separates cells with semicolons may write a decimal comma, and points in thousands.
  Table(Row Header, char Separator, StringRef Csv)
      : Header(std::move(Header)), Separator(Separator),
        HasDecimalComma(Separator == ';' &&
                        llvm::Regex("[0-9],[0-9]+\"?;|\\.[0-9]{3}\\.").match(Csv)) {}

  /// A unit in parentheses may follow the name.
  const std::string *column(StringRef Name) const {
    auto Found = llvm::find_if(Header, [&](StringRef Each) {
      return Each.split('(').first.trim().equals_insensitive(Name);
    });
    return Found == Header.end() ? nullptr : &*Found;
  }

  StringRef textIn(const Row &Cells, StringRef Name) const {
    return column(Name) ? StringRef(Cells[column(Name) - Header.data()]) : "";
  }

  std::optional<double> numberOf(StringRef Text) const {
    std::string Digits = Text.str();
    std::erase(Digits, HasDecimalComma ? '.' : ',');
    std::ranges::replace(Digits, ',', '.');
    double Number = 0;
    return !Digits.empty() && llvm::to_float(Digits, Number) && Number >= 0 && Number < 1e18
               ? std::optional(Number)
               : std::nullopt;
  }

  std::optional<double> microsecondsIn(const Row &Cells, StringRef Name) const {
    StringRef Unit = column(Name) ? StringRef(*column(Name)).split('(').second.trim(" )") : "";
    double Scale = llvm::StringSwitch<double>(Unit.lower())
                       .Cases({"ns", "nsec"}, 1e-3)
                       .Cases({"us", "usec", "µs", "μs"}, 1)
                       .Cases({"ms", "msec"}, 1e3)
                       .Cases({"s", "sec"}, 1e6)
                       .Default(0);
    std::optional<double> Number = numberOf(textIn(Cells, Name));
    return Number && Scale != 0 ? std::optional(*Number * Scale) : std::nullopt;
  }

  Row Header;
  char Separator;
  bool HasDecimalComma;
};

} // namespace

llvm::Expected<std::optional<std::vector<ProfileEntry>>> parseKernelSummary(StringRef Csv) {
  std::optional<Table> Columns;
  std::vector<ProfileEntry> Entries;
  for (unsigned Number = 0; StringRef Line : llvm::split(Csv, Csv.contains('\n') ? '\n' : '\r')) {
    ++Number;
    // nsys prints its progress before each of its reports.
    if (!Columns)
      Columns = Table::withHeader(Line, Csv);
    else if (Line.starts_with("Processing ["))
      break;
    else if (Columns->isBlank(Line))
      continue;
    else if (llvm::Error Failure = Columns->entryOf(Line).moveInto(Entries.emplace_back()))
      return llvm::createStringError("line " + llvm::Twine(Number) + " of the kernel summary: " +
                                     llvm::toString(std::move(Failure)));
  }
  return Columns ? std::optional(Entries) : std::nullopt;
}

} // namespace warpfit
