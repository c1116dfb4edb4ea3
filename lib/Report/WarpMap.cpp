#include "warpfit/Report/WarpMap.h"

#include "warpfit/Layout/Sectors.h"
#include "warpfit/Report/Explain.h"
#include "warpfit/Report/Html.h"

#include "llvm/Support/FormatVariadic.h"

#include <bit>

namespace warpfit {
namespace {

using llvm::json::Array;
using llvm::json::Object;

constexpr unsigned WordsPerTick = 8;

std::vector<std::string> rowsOf(const LaneGrid &Grid) {
  constexpr llvm::StringLiteral LaneNames = "0123456789abcdefghijklmnopqrstuv";
  std::vector<std::string> Rows;
  for (const Wavefront &Words : Grid.Rows) {
    std::string &Row = Rows.emplace_back(BankCount, '.');
    for (auto [Cell, Lanes] : llvm::zip(Row, Words))
      if (Lanes != 0)
        Cell = std::has_single_bit(Lanes) ? LaneNames[std::countr_zero(Lanes)] : '*';
  }
  return Rows;
}

LaneGrid sectorGridOf(const WarpAccess &Access) {
  auto Lines = piecesOf(Access, LineBytes);
  SectorCount Count = sectorsOf(Access);
  LaneGrid Grid{std::vector<Wavefront>(Lines.size()), "sect", SectorBytes / BankBytes,
                counted(Count.Sectors, "sector"), Count.isUncoalesced()};
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    for (unsigned Byte = 0; Access.isActive(Lane) && Byte < Access.Bytes; Byte += BankBytes) {
      uint32_t Offset = Access.Offsets[Lane];
      Grid.Rows[llvm::find(Lines, Offset / LineBytes) - Lines.begin()]
               [(Offset + Byte) / BankBytes % BankCount] |= 1U << Lane;
    }
  return Grid;
}

} // namespace

std::string sideBySide(const LaneGrid &Before, const std::optional<LaneGrid> &After,
                       size_t MaxRows) {
  std::vector<std::string> Lefts = rowsOf(Before), Rights = rowsOf(After.value_or(LaneGrid()));
  std::string Text, Ticks;
  auto AddLine = [&](llvm::StringRef Label, const std::string &Left, const std::string &Right) {
    std::string Line = llvm::formatv("{0,4} {1,-32}   {2}", Label, Left, After ? Right : "");
    Text += llvm::StringRef(Line).rtrim().str() + "\n";
  };
  AddLine("", (After ? "before: " : "") + Before.Cost, After ? "after: " + After->Cost : "");
  for (unsigned Word = 0; Word < BankCount; Word += WordsPerTick)
    Ticks += llvm::formatv("{0,-8}", Word / Before.WordsPerStep);
  AddLine(Before.Axis, Ticks, Ticks);

  size_t Rows = std::max(Lefts.size(), Rights.size());
  Lefts.resize(Rows);
  Rights.resize(Rows);
  for (size_t Row = 0; Row < Rows; ++Row)
    if (Rows <= MaxRows || Row + 2 < MaxRows || Row + 1 == Rows)
      AddLine(std::to_string(Row + 1), Lefts[Row], Rights[Row]);
    else if (Row + 2 == MaxRows)
      AddLine(":", "", "");
  return Text;
}

Object figureOf(llvm::StringRef Title, const LaneGrid &Grid) {
  Array Cells, Ticks, Fetched;
  for (unsigned Word = 0; Word < BankCount; Word += WordsPerTick)
    Ticks.push_back(Object{{"word", Word}, {"label", Word / Grid.WordsPerStep}});
  for (auto [Row, Words] : llvm::enumerate(Grid.Rows)) {
    for (auto [Word, Lanes] : llvm::enumerate(Words))
      if (Lanes != 0)
        Cells.push_back(Object{
            {"word", Word},
            {"row", Row},
            {"lane", std::has_single_bit(Lanes) ? std::to_string(std::countr_zero(Lanes)) : "*"}});
    for (unsigned Word = 0; Grid.WordsPerStep > 1 && Word < BankCount; Word += Grid.WordsPerStep)
      if (llvm::any_of(llvm::ArrayRef(Words).slice(Word, Grid.WordsPerStep), std::identity()))
        Fetched.push_back(Object{{"word", Word}, {"row", Row}});
  }
  return Object{{"title", Title.str()},
                {"cost", Grid.Cost},
                {"verdict", Grid.IsWasteful ? "bad" : "good"},
                {"rows", Grid.Rows.size()},
                {"height", Grid.Rows.size() + 1},
                {"ticks", std::move(Ticks)},
                {"sectors", std::move(Fetched)},
                {"cells", std::move(Cells)}};
}

Drawing drawSectorMap(const WarpMap &Map, size_t MaxRows) {
  std::string Legend =
      "Each row is a 128-byte line of four sectors that one warp touches. Lanes are "
      "0-9 and a-v, and * is several on one word.";
  if (Map.After && Map.After->Bytes > Map.Before.Bytes)
    Legend += llvm::formatv(" Afterwards one access serves {0} rounds of the loop.",
                            Map.After->Bytes / Map.Before.Bytes);
  return {sideBySide(sectorGridOf(Map.Before),
                     Map.After ? std::optional(sectorGridOf(*Map.After)) : std::nullopt, MaxRows),
          Legend};
}

Object sectorSiteOf(const Location &Where, llvm::StringRef Text, const WarpMap &Map) {
  Array Drawings;
  Drawings.push_back(figureOf("As written", sectorGridOf(Map.Before)));
  if (Map.After)
    Drawings.push_back(figureOf(
        Map.After->Bytes > Map.Before.Bytes
            ? llvm::formatv("With the fix, for {0} rounds", Map.After->Bytes / Map.Before.Bytes)
                  .str()
            : "With the fix",
        sectorGridOf(*Map.After)));
  return Object{{"place", placeOf(Where)},
                {"text", asUtf8(Text)},
                {"source", unlessEmpty(sourceLine(Where))},
                {"drawings", std::move(Drawings)}};
}

} // namespace warpfit
