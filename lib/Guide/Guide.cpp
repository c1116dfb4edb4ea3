#include "warpfit/Guide/Guide.h"

#include "KernelCode.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include <set>

namespace warpfit {

static Refusal because(Reason Why, const Unit &Parsed, const Kernel &Subject) {
  return Parsed.refusal(Why, "'" + Subject.Name + "'", Subject.Declaration->getLocation());
}

Refusal tunedOff(const Unit &Parsed, const Kernel &Subject) {
  return because(Reason::Tuned, Parsed, Subject);
}

Guide::Guide(const Unit &Parsed, const TimeProfile *Times, const TunedKernels *Decided,
             bool SkipsCold) {
  if (Times)
    follow(Parsed, *Times, SkipsCold);
  if (Decided)
    follow(Parsed, *Decided);
}

void Guide::follow(const Unit &Parsed, const TimeProfile &Times, bool SkipsCold) {
  auto Names = llvm::map_to_vector<0>(Parsed.kernels(),
                                      [](const Kernel &Each) { return KernelName(Each.Symbol); });
  double Whole = Times.total(), Cold = Times.coldTime();
  for (auto [Each, Time] : llvm::zip(Parsed.kernels(), Times.timesOf(Names))) {
    KernelGuide &Own = BySymbol[Each.Symbol];
    Own.Tuned.Shapes = Time.Shapes;
    Own.Share = Whole == 0 ? 0 : Time.Total / Whole;
    if (SkipsCold && Time.Total <= Cold)
      Own.Dormant = because(Reason::Cold, Parsed, Each);
  }
}

void Guide::follow(const Unit &Parsed, const TunedKernels &Decided) {
  llvm::StringMap<std::vector<const TunedKernel *>> ByName;
  for (const TunedKernel &Each : Decided)
    ByName[Each.Name].push_back(&Each);

  std::set<const clang::FunctionDecl *> Settled;
  std::vector<const Kernel *> Open;
  for (const Kernel &Each : Parsed.kernels()) {
    KernelGuide &Own = BySymbol[Each.Symbol];
    Own.Tuned.Code = codeOf(Parsed, Each);
    std::vector<const TunedKernel *> &Named = ByName[KernelName(Each.Symbol).Shown];
    if (auto Entry = std::ranges::find(Named, Own.Tuned.Code, &TunedKernel::Code);
        Entry != Named.end()) {
      SeenLaunches Profiled = std::exchange(Own.Tuned, **Entry).Shapes;
      Own.Tuned.Shapes = (*Entry)->Shapes.Blocks.empty() ? Profiled : (*Entry)->Shapes;
      Own.Dormant.reset();
      Settled.insert(&writtenFormOf(*Each.Declaration));
      Named.erase(Entry);
    } else {
      Open.push_back(&Each);
    }
  }
  for (const Kernel *Each : Open) {
    // A fix to another instantiation would change the text that was measured.
    if (std::optional<Refusal> &Dormant = BySymbol[Each->Symbol].Dormant;
        !Dormant && Settled.contains(&writtenFormOf(*Each->Declaration)))
      Dormant = tunedOff(Parsed, *Each);
    if (!ByName[KernelName(Each->Symbol).Shown].empty())
      Notices.push_back(
          {Parsed.locate(Each->Declaration->getLocation()),
           "the decision on '" + Each->Name + "' is ignored, since the kernel has changed",
           Notice::Kind::Note});
  }
}

const KernelGuide &Guide::to(llvm::StringRef Symbol) const {
  static const KernelGuide None;
  auto Found = BySymbol.find(Symbol);
  return Found == BySymbol.end() ? None : Found->second;
}

std::optional<Refusal> Guide::dormancyOf(llvm::ArrayRef<const Kernel *> Sharers) const {
  auto IsDormant = [&](const Kernel *Each) { return to(Each->Symbol).Dormant.has_value(); };
  return !Sharers.empty() && llvm::all_of(Sharers, IsDormant) ? to(Sharers.front()->Symbol).Dormant
                                                              : std::nullopt;
}

} // namespace warpfit
