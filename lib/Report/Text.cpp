#include "warpfit/Report/Finding.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

namespace warpfit {
namespace {

std::string prefix(const Location &Where) {
  return llvm::formatv("{0}:{1}:{2}", Where.File, Where.Line, Where.Column);
}

llvm::raw_ostream &warning(llvm::raw_ostream &Out, const Location &Where) {
  return llvm::WithColor::warning(Out, prefix(Where));
}

llvm::raw_ostream &note(llvm::raw_ostream &Out, const Location &Where) {
  return llvm::WithColor::note(Out, prefix(Where));
}

void printRemedy(const Finding &Found, const Remedy &Layout, uint64_t Before,
                 llvm::raw_ostream &Out) {
  note(Out, Found.Where) << llvm::formatv(
      "{0} {1} its wavefronts from {2} to {3}, with {4} ({5})\n",
      Layout.IsSwizzle ? "an XOR swizzle" : "padding",
      Found.Declined ? "applied by hand would cut" : "cuts", Before, Layout.Wavefronts,
      Layout.ExtraBytes == 0 ? "no extra memory"
                             : std::to_string(Layout.ExtraBytes) + " extra bytes",
      Layout.Spelling);
}

void printBanks(const Finding &Found, llvm::raw_ostream &Out) {
  if (Found.Worst)
    warning(Out, Found.Worst->Where.isKnown() ? Found.Worst->Where : Found.Where)
        << llvm::formatv("{0}-way bank conflict {1} '{2}' in '{3}' [banks]\n", Found.Worst->Degree,
                         Found.Worst->Writes ? "writing" : "reading", Found.Name, Found.Kernel);
  else
    warning(Out, Found.Where) << llvm::formatv(
        "'{0}' in '{1}' {2} [banks]\n", Found.Name, Found.Kernel,
        Found.Declined ? "keeps its layout" : "takes a new layout");
  if (Found.Layout && Found.Wavefronts)
    printRemedy(Found, *Found.Layout, Found.Wavefronts->Before, Out);
  if (!Found.AssumedBlocks.empty())
    note(Out, Found.Where) << "assuming blocks of " << llvm::join(Found.AssumedBlocks, " or ")
                           << "; say otherwise with '// warpfit: block(x, y, z)'\n";
}

void printGathers(const Finding &Found, llvm::raw_ostream &Out) {
  warning(Out, Found.Where) << llvm::formatv("irregular access to '{0}' in '{1}' [gathers]\n",
                                             Found.Name, Found.Kernel);
  if (!Found.Declined)
    note(Out, Found.Where) << "the runtime can serve it from a plan, where that measures faster\n";
}

} // namespace

llvm::StringRef nameOf(Pass Which) { return Which == Pass::Banks ? "banks" : "gathers"; }

void printText(llvm::ArrayRef<Finding> Findings, llvm::raw_ostream &Out) {
  for (const Finding &Found : Findings) {
    if (Found.Outcome == Status::Clean)
      continue;
    if (Found.FoundBy == Pass::Banks)
      printBanks(Found, Out);
    else
      printGathers(Found, Out);
    if (const std::optional<Refusal> &Cause = Found.Declined)
      note(Out, Cause->Where.isKnown() ? Cause->Where : Found.Where)
          << "left alone: " << Refusal{Cause->Why, Cause->Subject, {}}.message() << " ["
          << nameOf(Cause->Why) << "]\n";
  }
}

} // namespace warpfit
