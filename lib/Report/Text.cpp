#include "warpfit/Report/Finding.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

namespace warpfit {

Remark outgrownRemarkOn(const Finding &Found) {
  return {Found.Where, "the stored layout of '" + Found.Name +
                           "' no longer suits its accesses; 'warpfit restore' takes it out"};
}

std::vector<Remark> remarksOn(const Finding &Found) {
  std::vector<Remark> All = Found.Details->remarks(Found);
  if (Found.IsOutgrown)
    All.push_back(outgrownRemarkOn(Found));
  if (const std::optional<Refusal> &Cause = Found.Declined)
    All.emplace_back(
        Cause->Where.isKnown() ? Cause->Where : Found.Where,
        llvm::formatv("left alone: {0} [{1}]", Cause->withoutPlace(), nameOf(Cause->Why)));
  if (Found.Share)
    All.emplace_back(Found.Where,
                     llvm::formatv("the kernel takes {0:P1} of the profiled time", *Found.Share));
  if (!Found.BuildOnly.empty())
    All.emplace_back(Found.Where, "warpfit-nvcc or 'rewrite -o' applies this fix at build time; it "
                                  "is not stored, since " +
                                      Found.BuildOnly);
  return All;
}

void printText(const Report &All, llvm::raw_ostream &Out) {
  for (const Notice &Each : All.Notices)
    (Each.Is == Notice::Kind::Note ? llvm::WithColor::note(Out, Each.place())
                                   : llvm::WithColor::warning(Out, Each.place()))
        << Each.Text << '\n';
  for (const Finding &Found : All.Findings) {
    auto PlaceOf = [](const Location &Where) -> std::string {
      return llvm::formatv("{0}:{1}:{2}", Where.File, Where.Line, Where.Column);
    };
    if (Found.Outcome == Status::Clean) {
      if (Found.Details->isPartial())
        llvm::WithColor::note(Out, PlaceOf(Found.Where)) << llvm::formatv(
            "some addresses of '{0}' in '{1}' come from run-time data, and are not counted [{2}]\n",
            Found.Name, Found.Kernel, Found.FoundBy->Name);
      continue;
    }
    for (auto [Number, Each] : llvm::enumerate(remarksOn(Found))) {
      std::string Place = PlaceOf(Each.Where);
      if (Number == 0)
        llvm::WithColor::warning(Out, Place) << Each.Text << " [" << Found.FoundBy->Name << "]\n";
      else
        llvm::WithColor::note(Out, Place) << Each.Text << '\n';
    }
  }
}

} // namespace warpfit
