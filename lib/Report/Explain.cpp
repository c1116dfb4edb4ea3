#include "warpfit/Report/Explain.h"

#include "warpfit/Support/Files.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"

#include <set>

namespace warpfit {
namespace {

constexpr size_t MaxDrawings = 3;
constexpr size_t MaxRows = 32;

bool isAt(const Location &Where, const Location &Wanted) {
  return Wanted.File.empty() || (realPath(Where.File) == realPath(Wanted.File) &&
                                 (Wanted.Line == 0 || Where.Line == Wanted.Line));
}

std::vector<Location> placesOf(const Finding &Found) {
  std::vector<Location> Places = {Found.Where};
  for (const AccessNote &Each : Found.accesses())
    Places.push_back(Each.Where);
  return Places;
}

void printAccess(const Finding &Found, const AccessNote &Access, llvm::raw_ostream &Out) {
  const Location &Where = Access.Where.isKnown() ? Access.Where : Found.Where;
  Out << llvm::formatv("{0}:{1}:{2}: {3}\n", Where.File, Where.Line, Where.Column,
                       Access.Description);
}

void printAccesses(const Finding &Found, const Location &At, llvm::raw_ostream &Out) {
  std::vector<AccessNote> Accesses = Found.accesses(), Ordered, Undrawn;
  for (bool IsAskedFor : {true, false})
    llvm::copy_if(Accesses, std::back_inserter(Ordered),
                  [&](const AccessNote &Each) { return isAt(Each.Where, At) == IsAskedFor; });
  size_t Drawings = 0;
  for (const AccessNote &Each : Ordered)
    if (Each.Draw && Drawings++ < MaxDrawings) {
      printAccess(Found, Each, Out << '\n');
      Drawing Drawn = Each.Draw(MaxRows);
      Out << "    " << sourceLine(Each.Where) << "\n\n" << Drawn.Text << Drawn.Legend << '\n';
    } else {
      Undrawn.push_back(Each);
    }
  Out << (Undrawn.empty() ? "" : "\n");
  for (const AccessNote &Each : Undrawn)
    printAccess(Found, Each, Out);
}

llvm::Error nothingAt(llvm::ArrayRef<Finding> Findings, const Location &At) {
  std::set<unsigned> Lines;
  for (const Finding &Found : Findings)
    for (const Location &Each : placesOf(Found))
      if (isAt(Each, {At.File}))
        Lines.insert(Each.Line);
  return llvm::createStringError(
      llvm::formatv("{0}:{1} has no array that warpfit counts; ", At.File, At.Line) +
      (Lines.empty() ? "nor has the rest of the file"
                     : llvm::formatv("these lines do: {0}", llvm::iterator_range(Lines)).str()));
}

} // namespace

std::string counted(uint64_t Number, llvm::StringRef Noun) {
  return llvm::formatv("{0} {1}{2}", Number, Noun, Number == 1 ? "" : "s");
}

std::string sourceLine(const Location &Where) {
  auto File = llvm::MemoryBuffer::getFile(Where.File);
  if (!File)
    return "";
  llvm::line_iterator Line(**File, /*SkipBlanks=*/false);
  while (!Line.is_at_end() && Line.line_number() < Where.Line)
    ++Line;
  return Line.is_at_end() || !Where.isKnown() ? "" : Line->trim().str();
}

llvm::Error printExplanations(llvm::ArrayRef<Finding> Findings, const Location &At,
                              llvm::raw_ostream &Out) {
  auto Wanted = llvm::filter_to_vector<0>(Findings, [&](const Finding &Found) {
    return (At.isKnown() || Found.Outcome != Status::Clean) &&
           llvm::any_of(placesOf(Found), [&](const Location &Each) { return isAt(Each, At); });
  });
  if (Wanted.empty() && At.isKnown())
    return nothingAt(Findings, At);
  if (Wanted.empty())
    Out << "no bank conflicts, and no strided or irregular accesses\n";
  llvm::ListSeparator Between("\n\n");
  for (const Finding &Found : Wanted) {
    Out << Between;
    if (Found.Outcome == Status::Clean)
      Out << llvm::formatv("{0}:{1}:{2}: '{3}' in '{4}' {5}\n", Found.Where.File, Found.Where.Line,
                           Found.Where.Column, Found.Name, Found.Kernel, Found.FoundBy->Health);
    printText({{Found}}, Out);
    if (llvm::StringRef Caveat = Found.Details->caveat(); !Caveat.empty())
      Out << Caveat << '\n';
    printAccesses(Found, At, Out);
    Found.Details->printComparison(Found, Out);
  }
  return llvm::Error::success();
}

} // namespace warpfit
