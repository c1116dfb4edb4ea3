#include "TracedKernel.h"

#include "warpfit/Frontend/DeviceIR.h"

#include "llvm/ADT/MapVector.h"

namespace warpfit {
namespace {

using ArraysByUser = llvm::DenseMap<const clang::FunctionDecl *, std::vector<const SharedArray *>>;

void findRegions(const Unit &Parsed, const ArraysByUser &Arrays, TracedKernel &Measured) {
  llvm::MapVector<std::pair<llvm::StringRef, llvm::StringRef>,
                  llvm::SmallVector<const SharedArray *, 1>>
      ByRegion;
  for (const clang::FunctionDecl *Function :
       Parsed.index().reachableFrom(*Measured.Subject->Declaration))
    for (const SharedArray *Array : Arrays.lookup(Function)) {
      auto &Sharing = ByRegion[{Array->Bytes.Symbol,
                                Array->Kind == Storage::Dynamic ? llvm::StringRef() : Array->Name}];
      if (!llvm::is_contained(Sharing, Array))
        Sharing.push_back(Array);
    }
  for (const auto &Sharing : llvm::make_second_range(ByRegion)) {
    Measured.Arrays.push_back(Sharing);
    Measured.Regions.push_back(Sharing.front()->Bytes);
  }
  Measured.Sites.resize(Measured.Regions.size());
  Measured.Whole.resize(Measured.Regions.size());
}

unsigned roomOf(const TracedKernel &Measured) {
  unsigned Static = 0, Dynamic = 0;
  bool UsesDynamic = false;
  for (const Region &Each : Measured.Regions) {
    Static += Each.Bytes;
    UsesDynamic |= Each.Symbol.empty();
  }
  for (const TracedScenario &Each : Measured.Scenarios)
    Dynamic =
        std::max(Dynamic, Each.Launch.DynamicBytes.value_or(UsesDynamic ? DefaultSharedLimit : 0));
  return DefaultSharedLimit - std::min(DefaultSharedLimit, Static + Dynamic);
}

/// The instructions go away with the module, so their places are noted now.
void noteSites(Locator &Locate, TracedKernel &Measured) {
  for (auto [Number, Sites] : llvm::enumerate(Measured.Sites))
    for (TracedScenario &Each : Measured.Scenarios) {
      RegionTrace &Traced = Each.Trace.Regions[Number];
      for (const Origin &From : std::exchange(Traced.Origins, {}))
        Sites[{Locate(*From.Instruction), From.Writes}]
            .emplace_back(Traced.Accesses[From.Entry])
            .Count = From.Count;
    }
}

} // namespace

std::deque<TracedKernel> traceKernels(const PassInput &Input,
                                      const std::deque<SharedArray> &Arrays) {
  const Unit &Parsed = Input.Parsed;
  ArraysByUser ByUser;
  for (const SharedArray &Array : Arrays)
    for (const clang::FunctionDecl *User : Array.Users)
      ByUser[User].push_back(&Array);

  std::deque<TracedKernel> Kernels;
  std::vector<std::string> Symbols;
  for (const Kernel &Each : Parsed.kernels()) {
    TracedKernel Measured{.Subject = &Each};
    findRegions(Parsed, ByUser, Measured);
    if (Measured.Regions.empty())
      continue;
    if (const Gap *Unparsed = Parsed.gapReachedBy(Each.Symbol))
      Measured.Blocked = {Reason::Unknown, "Clang cannot parse all of '" + Each.Name + "'",
                          Unparsed->Cause.Where};
    else if (!Input.IsSelected(Each) || Parsed.annotation<OffAnnotation>(*Each.Declaration))
      Measured.Blocked =
          Parsed.refusal(Reason::Off, "'" + Each.Name + "'", Each.Declaration->getLocation());
    if (Input.IsSelected(Each))
      Symbols.push_back(Each.Symbol);
    Kernels.push_back(std::move(Measured));
  }
  if (Symbols.empty())
    return Kernels;

  OptimizedKernels IR(Parsed, Symbols);
  Locator Locate(Parsed);
  for (TracedKernel &Measured : Kernels) {
    const Kernel &Subject = *Measured.Subject;
    llvm::Function *Function = IR.find(Subject.Symbol);
    if (!Input.IsSelected(Subject))
      continue;
    if (!Function) {
      Measured.Blocked = Parsed.refusal(Reason::Unseen, "'" + Subject.Name + "'",
                                        Subject.Declaration->getLocation());
      continue;
    }
    traceLaunches(Input, Tracer(*Function), Measured);
    if (Measured.Scenarios.empty())
      Measured.Blocked = Parsed.refusal(Reason::StepLimit, "'" + Subject.Name + "'",
                                        Subject.Declaration->getLocation());
    noteSites(Locate, Measured);
    for (auto [Whole, Array] : llvm::zip(Measured.Whole, Measured.Regions))
      Whole = findWholeAccesses(*Function, Array);
    Measured.Room = roomOf(Measured);
  }
  return Kernels;
}

} // namespace warpfit
