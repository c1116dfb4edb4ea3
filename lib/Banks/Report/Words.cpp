// A bank finding in words.
#include "warpfit/Banks/BankDetail.h"
#include "warpfit/Report/Explain.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace warpfit {

static std::string headlineOf(const Finding &Found, unsigned Degree, bool Writes) {
  return llvm::formatv("{0}-way bank conflict {1} '{2}' in '{3}'", Degree,
                       Writes ? "writing" : "reading", Found.Name, Found.Kernel);
}

static std::string gainOf(const Finding &Found, const Remedy &First, uint64_t Before) {
  return llvm::formatv(
      "{0} {1} its wavefronts from {2} to {3}, with {4} ({5})", First.Arrangement.traits().Noun,
      Found.Declined ? "applied by hand would cut" : "cuts", Before, First.Wavefronts,
      First.ExtraBytes == 0 ? "no extra memory" : std::to_string(First.ExtraBytes) + " extra bytes",
      First.Arrangement.spelling());
}

std::vector<Remark> BankDetail::remarks(const Finding &Found) const {
  std::vector<Remark> All;
  if (Worst)
    All.emplace_back(Worst->Where.isKnown() ? Worst->Where : Found.Where,
                     headlineOf(Found, Worst->Degree, Worst->Writes));
  else
    All.emplace_back(Found.Where,
                     llvm::formatv("'{0}' in '{1}' {2}", Found.Name, Found.Kernel,
                                   Found.Declined ? "keeps its layout" : "takes a new layout"));
  if (!Layouts.empty() && Wavefronts)
    All.emplace_back(Found.Where, gainOf(Found, Layouts.front(), Wavefronts->Before));
  if (const std::optional<Trial> &Tried = Layouts.empty() ? std::nullopt : Layouts.front().Tried;
      Tried && Tried->Veto.empty())
    All.back().Text +=
        llvm::formatv("; the kernel takes an estimated {0:P0} of its time", Tried->Time);
  if (!AssumedBlocks.empty())
    All.emplace_back(Found.Where, "assuming blocks of " + llvm::join(AssumedBlocks, " or ") +
                                      "; say otherwise with '// warpfit: block(x, y, z)'");
  return All;
}

std::vector<FixOffer> BankDetail::fixes(const Finding &Found) const {
  std::vector<FixOffer> Offers;
  std::vector<size_t> Forms;
  for (const Remedy &Each : Storable) {
    if (!Wavefronts || llvm::is_contained(Forms, Each.Arrangement.form()))
      continue;
    bool IsBest = Forms.empty();
    Forms.push_back(Each.Arrangement.form());
    Offers.emplace_back(
        llvm::formatv("Give '{0}' {1} ({2} → {3} wavefronts{4})", Found.Name,
                      IsBest ? "the best layout" : Each.Arrangement.traits().Noun,
                      Wavefronts->Before, Each.Wavefronts,
                      Each.ExtraBytes == 0 ? "" : ", " + counted(Each.ExtraBytes, "extra byte")),
        IsBest ? std::nullopt : std::optional<unsigned>(Forms.back()));
  }
  return Offers;
}

std::string BankDetail::describe(const Finding &Found, const AccessSite &Site) const {
  auto Way = [](unsigned Degree) { return std::to_string(Degree) + "-way"; };
  std::string Text = (Site.Degree > 1 ? Way(Site.Degree) : "no") + " conflict " +
                     (Site.Writes ? "writing '" : "reading '") + Found.Name + "'";
  if (!Layouts.empty() && (Site.Degree > 1 || Site.DegreeAfter > 1))
    Text += ", " + (Site.DegreeAfter > 1 ? Way(Site.DegreeAfter) : "none") + " afterwards";
  return Text;
}

std::vector<AccessNote> BankDetail::accesses(const Finding &Found) const {
  std::vector<AccessNote> Notes;
  for (const AccessSite &Each : Accesses) {
    Notes.emplace_back(Each.Where, Each.Excess > 0 && !IsMinor, Each.Degree,
                       std::to_string(Each.Degree) + "-way",
                       headlineOf(Found, Each.Degree, Each.Writes), describe(Found, Each));
    if (Each.Map)
      Notes.back().Draw = std::bind_front(drawBankMap, *Each.Map);
  }
  return Notes;
}

llvm::StringRef BankDetail::caveat() const {
  if (HasUntracedAccesses)
    return "Some addresses come from run-time data, and are not counted.";
  return IsMinor ? "Its conflicts cost too little time to matter." : "";
}

std::string BankDetail::standingOf(const Finding &Found, const Remedy &Subject) const {
  const Remedy &First = Layouts.front();
  if (&Subject == &First && !Found.Declined)
    return Layouts.size() == 1 ? "chosen: it has no rival" : "chosen";
  if (Subject.Tried && !Subject.Tried->Veto.empty())
    return "rejected: " + Subject.Tried->Veto;
  if (&Subject == &First)
    return "the one to apply by hand";
  if (Subject.Tried && First.Tried)
    if (long Slower = std::lround(100 * ((Subject.Tried->Time / First.Tried->Time) - 1));
        Slower > 0)
      return llvm::formatv("{0}% slower than the first, by the estimate", Slower);
  if (Subject.Wavefronts > First.Wavefronts)
    return "takes " + counted(Subject.Wavefronts - First.Wavefronts, "wavefront") + " more";
  if (Subject.Wavefronts == First.Wavefronts && Subject.ExtraBytes > First.ExtraBytes)
    return "as few wavefronts, but it takes more memory";
  return "no better once its instructions, and all kernels that share it, are counted";
}

void BankDetail::printComparison(const Finding &Found, llvm::raw_ostream &Out) const {
  if (Layouts.empty() || !Wavefronts)
    return;
  constexpr const char *Row = "{0,-33} {1,10} {2,11} {3,9} {4,9}\n";
  const std::optional<Trial> &First = Layouts.front().Tried;
  Out << '\n'
      << llvm::formatv(Row, "layout", "wavefronts", "extra bytes", "registers", "est. time")
      << llvm::formatv(Row, "as declared", Wavefronts->Before, 0,
                       First ? std::to_string(First->RegistersBefore) : "-", "100%");
  for (const Remedy &Each : Layouts) {
    const std::optional<Trial> &Tried = Each.Tried;
    Out << llvm::formatv(Row, Each.Arrangement.annotation(), Each.Wavefronts, Each.ExtraBytes,
                         Tried ? std::to_string(Tried->Registers) : "-",
                         Tried ? llvm::formatv("{0:P0}", Tried->Time).str() : "-")
        << "    " << standingOf(Found, Each) << '\n';
  }
}

} // namespace warpfit
