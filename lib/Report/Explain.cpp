#include "warpfit/Report/Explain.h"

#include "warpfit/Nvcc/Process.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cmath>
#include <set>

namespace warpfit {
namespace {

constexpr size_t MaxDrawings = 3;

bool isAt(const Location &Where, const Location &Wanted) {
  return Wanted.File.empty() || (realPath(Where.File) == realPath(Wanted.File) &&
                                 (Wanted.Line == 0 || Where.Line == Wanted.Line));
}

std::vector<Location> placesOf(const Finding &Found) {
  std::vector<Location> Places = {Found.Where};
  for (const AccessSite &Each : Found.Accesses)
    Places.push_back(Each.Where);
  return Places;
}

void printSite(const Finding &Found, const AccessSite &Site, llvm::raw_ostream &Out) {
  const Location &Where = Site.Where.isKnown() ? Site.Where : Found.Where;
  Out << llvm::formatv("{0}:{1}:{2}: {3}\n", Where.File, Where.Line, Where.Column,
                       describe(Found, Site));
}

void printSites(const Finding &Found, const Location &At, llvm::raw_ostream &Out) {
  std::vector<const AccessSite *> Sites;
  for (bool IsAskedFor : {true, false})
    for (const AccessSite &Each : Found.Accesses)
      if (isAt(Each.Where, At) == IsAskedFor)
        Sites.push_back(&Each);
  size_t Drawings = 0;
  std::vector<const AccessSite *> Undrawn;
  for (const AccessSite *Each : Sites)
    if (const std::optional<BankMap> &Map = Each->Map; Map && Drawings++ < MaxDrawings) {
      printSite(Found, *Each, Out << '\n');
      Out << "    " << sourceLine(Each->Where) << "\n\n"
          << drawBankMap(*Map) << legendOf(*Map) << '\n';
    } else {
      Undrawn.push_back(Each);
    }
  Out << (Undrawn.empty() ? "" : "\n");
  for (const AccessSite *Each : Undrawn)
    printSite(Found, *Each, Out);
}

void printLayouts(const Finding &Found, llvm::raw_ostream &Out) {
  if (!Found.Layout || !Found.Wavefronts)
    return;
  constexpr const char *Row = "{0,-33} {1,10} {2,11} {3,9} {4,9}\n";
  const std::optional<Trial> &First = Found.Layout->Tried;
  Out << '\n'
      << llvm::formatv(Row, "layout", "wavefronts", "extra bytes", "registers", "est. time")
      << llvm::formatv(Row, "as declared", Found.Wavefronts->Before, 0,
                       First ? std::to_string(First->RegistersBefore) : "-", "100%");
  for (const Remedy *Each : layoutsOf(Found)) {
    const std::optional<Trial> &Tried = Each->Tried;
    Out << llvm::formatv(Row, Each->Annotation, Each->Wavefronts, Each->ExtraBytes,
                         Tried ? std::to_string(Tried->Registers) : "-",
                         Tried ? llvm::formatv("{0:P0}", Tried->Time).str() : "-")
        << "    " << standingOf(Found, *Each) << '\n';
  }
}

llvm::Error nothingAt(llvm::ArrayRef<Finding> Findings, const Location &At) {
  std::set<unsigned> Lines;
  for (const Finding &Found : Findings)
    for (const Location &Each : placesOf(Found))
      if (isAt(Each, {At.File}))
        Lines.insert(Each.Line);
  return llvm::createStringError(
      llvm::formatv("{0}:{1} has no shared array and no irregular access; ", At.File, At.Line) +
      (Lines.empty() ? "nor has the rest of the file"
                     : llvm::formatv("these lines do: {0}", llvm::iterator_range(Lines)).str()));
}

} // namespace

std::string counted(uint64_t Number, llvm::StringRef Noun) {
  return llvm::formatv("{0} {1}{2}", Number, Noun, Number == 1 ? "" : "s");
}

std::string describe(const Finding &Found, const AccessSite &Site) {
  auto Way = [](unsigned Degree) { return std::to_string(Degree) + "-way"; };
  std::string Text = (Site.Degree > 1 ? Way(Site.Degree) : "no") + " conflict " +
                     (Site.Writes ? "writing '" : "reading '") + Found.Name + "'";
  if (Found.Layout && (Site.Degree > 1 || Site.DegreeAfter > 1))
    Text += ", " + (Site.DegreeAfter > 1 ? Way(Site.DegreeAfter) : "none") + " afterwards";
  return Text;
}

std::vector<const Remedy *> layoutsOf(const Finding &Found) {
  std::vector<const Remedy *> All;
  if (Found.Layout)
    All.push_back(&*Found.Layout);
  llvm::append_range(All, llvm::make_pointer_range(Found.Alternatives));
  return All;
}

std::string standingOf(const Finding &Found, const Remedy &Layout) {
  const Remedy &First = *layoutsOf(Found).front();
  if (&Layout == &First && !Found.Declined)
    return Found.Alternatives.empty() ? "chosen: it has no rival" : "chosen";
  if (Layout.Tried && !Layout.Tried->Veto.empty())
    return "rejected: " + Layout.Tried->Veto;
  if (&Layout == &First)
    return "the one to apply by hand";
  if (Layout.Tried && First.Tried)
    if (long Slower = std::lround(100 * ((Layout.Tried->Time / First.Tried->Time) - 1)); Slower > 0)
      return llvm::formatv("{0}% slower than the first, by the estimate", Slower);
  if (Layout.Wavefronts > First.Wavefronts)
    return "takes " + counted(Layout.Wavefronts - First.Wavefronts, "wavefront") + " more";
  if (Layout.Wavefronts == First.Wavefronts && Layout.ExtraBytes > First.ExtraBytes)
    return "as few wavefronts, but it takes more memory";
  return "no better once its instructions, and all kernels that share it, are counted";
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
    Out << "no bank conflicts and no irregular accesses\n";
  llvm::ListSeparator Between("\n\n");
  for (const Finding &Found : Wanted) {
    Out << Between;
    if (Found.Outcome == Status::Clean)
      Out << llvm::formatv("{0}:{1}:{2}: '{3}' in '{4}' has no conflict\n", Found.Where.File,
                           Found.Where.Line, Found.Where.Column, Found.Name, Found.Kernel);
    printText(Found, Out);
    if (Found.HasUntracedAccesses)
      Out << "Some addresses come from run-time data, and are not counted.\n";
    printSites(Found, At, Out);
    printLayouts(Found, Out);
  }
  return llvm::Error::success();
}

} // namespace warpfit
