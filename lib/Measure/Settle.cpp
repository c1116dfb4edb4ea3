// Writes choices down, as decisions or as annotations.
#include "Experiment.h"

#include "warpfit/Strides/Strides.h"
#include "warpfit/Support/Json.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

namespace warpfit {
namespace {

using llvm::StringRef;

void annotate(std::string &Text, unsigned Line, const std::string &Annotation) {
  StringRef Rest = withoutByteOrderMark(Text);
  while (--Line > 0)
    Rest = Rest.substr(Rest.split('\n').first.size() + 1);
  StringRef Indentation = Rest.take_front(Rest.find_first_not_of(" \t"));
  Text.insert(Text.size() - Rest.size(),
              (Indentation + "// warpfit: " + Annotation + StringRef(Text).detectEOL()).str());
}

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
  std::ranges::sort(All, {},
                    [](const TunedKernel &Each) { return std::tie(Each.Name, Each.Code); });
  return All;
}

FileContents annotated(FileContents Files, const Agenda &Planned,
                       llvm::ArrayRef<std::optional<size_t>> Builds) {
  std::map<std::pair<std::string, unsigned>, std::set<std::string>> ByLine;
  for (auto [Tried, Build] : llvm::zip(Planned.Experiments, Builds))
    if (Build)
      for (auto [Own, Choice] : llvm::zip(Tried.Knobs, Tried.combinationIn(*Build)))
        ByLine[{Own.Where.File, Own.Where.Line}].insert(Choice);
  for (const auto &[Where, Chosen] : llvm::reverse(ByLine))
    if (Chosen.size() == 1)
      annotate(Files[Where.first], Where.second, *Chosen.begin());
  return Files;
}

} // namespace warpfit
