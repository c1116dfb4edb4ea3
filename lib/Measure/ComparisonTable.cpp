// A comparison as text, as JSON and as a page.
#include "warpfit/Measure/Comparison.h"

#include "warpfit/Report/Html.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

namespace json = llvm::json;
using llvm::StringRef;

constexpr int ComparisonVersion = 1;

struct Wording {
  StringRef Name, Words;
};

/// By `TimeChange`.
constexpr Wording Changes[] = {{"faster", "faster"},
                               {"slower", "slower"},
                               {"within-noise", "within the noise"},
                               {"only-before", "only before"},
                               {"only-after", "only after"}};

std::string timeText(double Microseconds, StringRef Smallest) {
  if (Microseconds == 0)
    return "-";
  if (Microseconds < 1e4)
    return llvm::formatv("{0:F1} {1}", Microseconds, Smallest);
  return Microseconds < 1e7 ? llvm::formatv("{0:F2} ms", Microseconds / 1e3)
                            : llvm::formatv("{0:F2} s", Microseconds / 1e6);
}

bool isScaled(const ComparedKernel &Row) {
  return Row.speedup() != 0 && Row.Before.Launches != Row.After.Launches;
}

std::string launchesText(const ComparedKernel &Row) {
  return std::to_string(Row.Before.Launches != 0 ? Row.Before.Launches : Row.After.Launches) +
         (isScaled(Row) ? "*" : "");
}

std::string speedupText(const ComparedKernel &Row, StringRef Times) {
  return Row.speedup() == 0 ? "-" : llvm::formatv("{0:F2}{1}", Row.speedup(), Times).str();
}

StringRef scalingNote(const ProfileComparison &Table) {
  return llvm::any_of(Table.Kernels, isScaled)
             ? "* The runs differ in their launches, so the time after is scaled to this many."
             : "";
}

json::Value fieldsOf(const ComparedKernel &Row) {
  return json::Object{{"kernel", asUtf8(Row.Name)},
                      {"launches_before", Row.Before.Launches},
                      {"launches_after", Row.After.Launches},
                      {"before_us", Row.Before.Total},
                      {"after_us", Row.After.Total},
                      {"speedup", Row.speedup() == 0 ? json::Value(nullptr) : Row.speedup()},
                      {"change", Changes[size_t(Row.change())].Name}};
}

json::Object sectionOf(const ComparedKernel &Row, double Longest) {
  auto Width = [&](double Time) { return llvm::formatv("{0:P2}", Time / Longest).str(); };
  return json::Object{{"kernel", asUtf8(Row.Name)},
                      {"launches", launchesText(Row)},
                      {"before", timeText(Row.Before.Total, "µs")},
                      {"after", timeText(Row.scaledAfter(), "µs")},
                      {"beforeWidth", Width(Row.Before.Total)},
                      {"afterWidth", Width(Row.scaledAfter())},
                      {"speedup", speedupText(Row, "×")},
                      {"change", Changes[size_t(Row.change())].Name},
                      {"verdict", Changes[size_t(Row.change())].Words}};
}

} // namespace

void printText(const ProfileComparison &Table, llvm::raw_ostream &Out) {
  constexpr const char *Columns = "{0,9} {1,12} {2,12} {3,9}  {4,-16}  {5}\n";
  Out << llvm::formatv(Columns, "launches", "before", "after", "speed-up", "", "kernel");
  for (const ComparedKernel &Row :
       llvm::concat<const ComparedKernel>(Table.Kernels, llvm::ArrayRef(Table.Total))) {
    std::string Name = Row.Name;
    std::ranges::replace_if(Name, [](unsigned char Byte) { return Byte < ' '; }, '?');
    Out << llvm::formatv(Columns, launchesText(Row), timeText(Row.Before.Total, "us"),
                         timeText(Row.scaledAfter(), "us"), speedupText(Row, "x"),
                         Changes[size_t(Row.change())].Words, Name);
  }
  if (StringRef Note = scalingNote(Table); !Note.empty())
    Out << Note << '\n';
}

void printJson(const ProfileComparison &Table, llvm::raw_ostream &Out) {
  Out << llvm::formatv("{0:2}\n",
                       json::Value(json::Object{
                           {"version", ComparisonVersion},
                           {"comparison", json::Array(llvm::map_range(Table.Kernels, fieldsOf))},
                           {"total", fieldsOf(Table.Total)}}));
}

llvm::Error printHtml(const ProfileComparison &Table, StringRef First, StringRef Second,
                      llvm::raw_ostream &Out) {
  double Longest = std::numeric_limits<double>::min();
  for (const ComparedKernel &Each : Table.Kernels)
    Longest = std::max({Longest, Each.Before.Total, Each.scaledAfter()});
  json::Array Rows;
  for (const ComparedKernel &Each : Table.Kernels)
    Rows.push_back(sectionOf(Each, Longest));
  return renderPage("comparison",
                    json::Object{{"first", asUtf8(First)},
                                 {"second", asUtf8(Second)},
                                 {"rows", std::move(Rows)},
                                 {"total", sectionOf(Table.Total, Longest)},
                                 {"scaled", unlessEmpty(scalingNote(Table))}},
                    Out);
}

} // namespace warpfit
