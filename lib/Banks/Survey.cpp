#include "Survey.h"

#include "warpfit/Frontend/DeviceIR.h"

#include "llvm/ADT/MapVector.h"

namespace warpfit {
namespace {

constexpr unsigned StaticSharedLimit = 48 * 1024;

using ArraysByUser = llvm::DenseMap<const clang::FunctionDecl *, std::vector<const SharedArray *>>;

void findRegions(const Unit &Parsed, const ArraysByUser &Arrays, KernelSurvey &Survey) {
  llvm::MapVector<std::pair<llvm::StringRef, llvm::StringRef>,
                  llvm::SmallVector<const SharedArray *, 1>>
      ByRegion;
  for (const clang::FunctionDecl *Function :
       Parsed.index().reachableFrom(*Survey.Subject->Declaration))
    for (const SharedArray *Array : Arrays.lookup(Function)) {
      auto &Sharing = ByRegion[{Array->Bytes.Symbol,
                                Array->Kind == Storage::Dynamic ? llvm::StringRef() : Array->Name}];
      if (!llvm::is_contained(Sharing, Array))
        Sharing.push_back(Array);
    }
  for (const auto &Sharing : llvm::make_second_range(ByRegion)) {
    Survey.Arrays.push_back(Sharing);
    Survey.Regions.push_back(Sharing.front()->Bytes);
  }
  Survey.Sites.resize(Survey.Regions.size());
}

unsigned roomOf(const KernelSurvey &Survey) {
  unsigned Static = 0, Dynamic = 0;
  bool UsesDynamic = false;
  for (const Region &Each : Survey.Regions) {
    Static += Each.Bytes;
    UsesDynamic |= Each.Symbol.empty();
  }
  for (const TracedScenario &Each : Survey.Scenarios)
    Dynamic =
        std::max(Dynamic, Each.Launch.DynamicBytes.value_or(UsesDynamic ? StaticSharedLimit : 0));
  return StaticSharedLimit - std::min(StaticSharedLimit, Static + Dynamic);
}

/// The instructions go away with the module, so their places are noted now.
void noteSites(Locator &Locate, KernelSurvey &Survey) {
  for (auto [Number, Sites] : llvm::enumerate(Survey.Sites))
    for (TracedScenario &Each : Survey.Scenarios) {
      RegionTrace &Traced = Each.Trace.Regions[Number];
      for (const Origin &From : std::exchange(Traced.Origins, {}))
        Sites[{Locate(*From.Instruction), From.Writes}]
            .emplace_back(Traced.Accesses[From.Entry])
            .Count = From.Count;
    }
}

} // namespace

std::deque<KernelSurvey> surveyKernels(const PassInput &Input,
                                       const std::deque<SharedArray> &Arrays) {
  const Unit &Parsed = Input.Parsed;
  ArraysByUser ByUser;
  for (const SharedArray &Array : Arrays)
    for (const clang::FunctionDecl *User : Array.Users)
      ByUser[User].push_back(&Array);

  std::deque<KernelSurvey> Surveys;
  std::vector<std::string> Symbols;
  for (const Kernel &Each : Parsed.kernels()) {
    KernelSurvey Survey{.Subject = &Each};
    findRegions(Parsed, ByUser, Survey);
    if (Survey.Regions.empty())
      continue;
    if (!Input.IsSelected(Each) || Parsed.annotation(AnnotationKind::Off, *Each.Declaration))
      Survey.Blocked =
          Parsed.refusal(Reason::Off, "'" + Each.Name + "'", Each.Declaration->getLocation());
    if (Input.IsSelected(Each))
      Symbols.push_back(Each.Symbol);
    Surveys.push_back(std::move(Survey));
  }
  if (Symbols.empty())
    return Surveys;

  OptimizedKernels IR(Parsed, Symbols);
  Locator Locate(Parsed);
  for (KernelSurvey &Survey : Surveys) {
    const Kernel &Subject = *Survey.Subject;
    llvm::Function *Function = IR.find(Subject.Symbol);
    if (!Input.IsSelected(Subject))
      continue;
    if (!Function) {
      Survey.Blocked = Parsed.refusal(Reason::Unseen, "'" + Subject.Name + "'",
                                      Subject.Declaration->getLocation());
      continue;
    }
    traceLaunches(Input, Tracer(*Function), Survey);
    if (Survey.Scenarios.empty())
      Survey.Blocked = Parsed.refusal(Reason::StepLimit, "'" + Subject.Name + "'",
                                      Subject.Declaration->getLocation());
    noteSites(Locate, Survey);
    Survey.Room = roomOf(Survey);
  }
  return Surveys;
}

} // namespace warpfit
