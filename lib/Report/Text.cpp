#include "warpfit/Report/Finding.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

namespace warpfit {
namespace {

std::string remedyOf(const Finding &Found, const Remedy &Layout, uint64_t Before) {
  return llvm::formatv("{0} {1} its wavefronts from {2} to {3}, with {4} ({5})",
                       Layout.IsSwizzle ? "an XOR swizzle" : "padding",
                       Found.Declined ? "applied by hand would cut" : "cuts", Before,
                       Layout.Wavefronts,
                       Layout.ExtraBytes == 0 ? "no extra memory"
                                              : std::to_string(Layout.ExtraBytes) + " extra bytes",
                       Layout.Spelling);
}

std::vector<Remark> remarksOnBanks(const Finding &Found) {
  std::vector<Remark> All;
  if (Found.Worst)
    All.emplace_back(Found.Worst->Where.isKnown() ? Found.Worst->Where : Found.Where,
                     llvm::formatv("{0}-way bank conflict {1} '{2}' in '{3}'", Found.Worst->Degree,
                                   Found.Worst->Writes ? "writing" : "reading", Found.Name,
                                   Found.Kernel));
  else
    All.emplace_back(Found.Where,
                     llvm::formatv("'{0}' in '{1}' {2}", Found.Name, Found.Kernel,
                                   Found.Declined ? "keeps its layout" : "takes a new layout"));
  if (Found.Layout && Found.Wavefronts)
    All.emplace_back(Found.Where, remedyOf(Found, *Found.Layout, Found.Wavefronts->Before));
  if (!Found.AssumedBlocks.empty())
    All.emplace_back(Found.Where, "assuming blocks of " + llvm::join(Found.AssumedBlocks, " or ") +
                                      "; say otherwise with '// warpfit: block(x, y, z)'");
  return All;
}

std::vector<Remark> remarksOnGathers(const Finding &Found) {
  std::vector<Remark> All = {
      {Found.Where, "irregular access to '" + Found.Name + "' in '" + Found.Kernel + "'"}};
  if (!Found.Declined)
    All.emplace_back(Found.Where,
                     "the runtime can serve it from a plan, where that measures faster");
  return All;
}

} // namespace

llvm::StringRef nameOf(Pass Which) { return Which == Pass::Banks ? "banks" : "gathers"; }

std::vector<Remark> remarksOn(const Finding &Found) {
  std::vector<Remark> All =
      Found.FoundBy == Pass::Banks ? remarksOnBanks(Found) : remarksOnGathers(Found);
  if (const std::optional<Refusal> &Cause = Found.Declined)
    All.emplace_back(Cause->Where.isKnown() ? Cause->Where : Found.Where,
                     llvm::formatv("left alone: {0} [{1}]",
                                   Refusal{Cause->Why, Cause->Subject, {}}.message(),
                                   nameOf(Cause->Why)));
  return All;
}

void printText(llvm::ArrayRef<Finding> Findings, llvm::raw_ostream &Out) {
  for (const Finding &Found : Findings) {
    if (Found.Outcome == Status::Clean)
      continue;
    for (auto [Number, Each] : llvm::enumerate(remarksOn(Found))) {
      std::string Place =
          llvm::formatv("{0}:{1}:{2}", Each.Where.File, Each.Where.Line, Each.Where.Column);
      if (Number == 0)
        llvm::WithColor::warning(Out, Place) << Each.Text << " [" << nameOf(Found.FoundBy) << "]\n";
      else
        llvm::WithColor::note(Out, Place) << Each.Text << '\n';
    }
  }
}

} // namespace warpfit
