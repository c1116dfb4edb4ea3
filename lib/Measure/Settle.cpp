// Turns the choices of experiments into decisions.
#include "Experiment.h"

#include "warpfit/Strides/Strides.h"

#include "llvm/ADT/STLExtras.h"

namespace warpfit {
namespace {

auto keyOf(const TunedKernel &Own) { return std::tie(Own.Name, Own.Code); }

/// An entry without a choice still keeps a later build from guessing the sides of a block.
bool saysAnything(const TunedKernel &Own) {
  return !Own.Strides.empty() || !Own.Gathers.empty() || !Own.Arrays.empty() ||
         llvm::any_of(Own.Shapes.Blocks, [](const auto &Each) { return Each[1] * Each[2] > 1; });
}

} // namespace

TunedKernels decisionsFor(const Agenda &Planned, llvm::ArrayRef<size_t> Builds,
                          const TimeProfile *Shapes, const TimeProfile *Ran) {
  std::map<std::pair<std::string, std::string>, TunedKernel> ByKernel;
  auto Set = [&](const Knob &Own, const std::string &Choice) {
    TunedKernel &Entry = ByKernel[{Own.Symbol, Own.Code}];
    if (!Own.Array.empty())
      Entry.Arrays[Own.Array] = Choice;
    else if (!Own.Pass.empty())
      (Own.Pass == StridesPass.Name ? Entry.Strides : Entry.Gathers) = Choice;
  };
  for (const Knob &Each : Planned.Bystanders)
    Set(Each, choice::Off);
  for (auto [Tried, Build] : llvm::zip(Planned.Experiments, Builds))
    for (auto [Own, Choice] : llvm::zip(Tried.Knobs, Tried.combinationIn(Build)))
      Set(Own, Choice);

  std::vector<KernelName> Names;
  for (const auto &Each : llvm::make_first_range(ByKernel))
    Names.emplace_back(Each.first);
  TunedKernels All;
  for (auto [Each, Name, Seen, Run] :
       llvm::zip(ByKernel, Names, (Shapes ? *Shapes : TimeProfile()).timesOf(Names),
                 (Ran ? *Ran : TimeProfile()).timesOf(Names))) {
    TunedKernel &Own = Each.second;
    Own.Name = Name.Shown;
    Own.Code = Each.first.second;
    Own.Shapes = Seen.Shapes;
    if ((!Ran || Run.Launches != 0) && saysAnything(Own))
      All.push_back(Own);
  }
  std::ranges::sort(All, {}, keyOf);
  return All;
}

void keepUntried(const TunedKernels &Earlier, TunedKernels &New) {
  for (const TunedKernel &Each : Earlier) {
    auto Same =
        llvm::find_if(New, [&](const TunedKernel &Own) { return keyOf(Own) == keyOf(Each); });
    if (Same == New.end()) {
      New.push_back(Each);
      continue;
    }
    Same->Strides = Same->Strides.empty() ? Each.Strides : Same->Strides;
    Same->Gathers = Same->Gathers.empty() ? Each.Gathers : Same->Gathers;
    Same->Arrays.insert(Each.Arrays.begin(), Each.Arrays.end());
  }
  std::ranges::sort(New, {}, keyOf);
}

} // namespace warpfit
