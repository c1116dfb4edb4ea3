#include "warpfit/Strides/Strides.h"

#include "Choose/Decisions.h"
#include "Report/Findings.h"
#include "Report/StrideDetail.h"

#include "warpfit/Frontend/DeviceIR.h"

namespace warpfit {
namespace {

/// Whether it is the output of an earlier run.
bool hasStrideFixes(const Unit &Parsed, const Kernel &Subject) {
  return llvm::any_of(Parsed.index().reachableFrom(*Subject.Declaration),
                      [](const clang::FunctionDecl *Each) {
                        return belongsToRuntime(*Each) &&
                               llvm::is_contained({"walk", "regrouped"}, Each->getNameAsString());
                      });
}

const Kernel *firstWith(llvm::StringRef Choice, const PassInput &Input,
                        llvm::ArrayRef<const Kernel *> Instances) {
  const auto *Found = llvm::find_if(
      Instances, [&](const Kernel *Each) { return Input.tuned(*Each).Strides == Choice; });
  return Found == Instances.end() ? nullptr : *Found;
}

/// Why a family with costly strides stays as it is, whatever could be done.
std::optional<Refusal> obstacleTo(const PassInput &Input, llvm::ArrayRef<const Kernel *> Instances,
                                  const Family &Kernels) {
  const clang::FunctionDecl &Declared = *Instances.front()->Declaration;
  auto Because = [&](Reason Why) {
    return Input.Parsed.refusal(Why, quoted(Declared), Declared.getLocation());
  };
  if (Input.Parsed.annotation<OffAnnotation>(Declared) || Kernels.Members.size() < Instances.size())
    return Because(Reason::Off);
  if (const Kernel *Off = firstWith(choice::Off, Input, Instances))
    return tunedOff(Input.Parsed, *Off);
  if (std::optional<Refusal> Dormancy = Input.Measured.dormancyOf(Instances))
    return Dormancy;
  for (const Family::Member &Own : Kernels.Members) {
    if (Own.Traced.Launches.empty())
      return Because(Reason::StepLimit);
    // A new order moves every access of the kernel.
    Locator Locate(Input.Parsed);
    for (const auto &[Made, Counted] : Own.Plain.Sites)
      if (Counted.isUncoalesced() && Input.Parsed.annotation<OffAnnotation>(Locate(*Made.first)))
        return Refusal{Reason::Off, quoted(Declared), Locate(*Made.first)};
  }
  return std::nullopt;
}

bool isInFocus(const PassInput &Input, const Family &Kernels) {
  return llvm::any_of(Kernels.Members, [&](const Family::Member &Own) {
    return llvm::any_of(
        Own.Costly, [&](size_t Array) { return Input.isInFocus(Own.Traced.array(Array).Where); });
  });
}

llvm::Error runStrides(const PassInput &Input, PassResult &Result) {
  const Unit &Parsed = Input.Parsed;
  llvm::MapVector<const clang::FunctionDecl *, std::vector<const Kernel *>> ByText;
  std::vector<std::string> Symbols;
  for (const Kernel &Each : Parsed.kernels()) {
    ByText[&writtenFormOf(*Each.Declaration)].push_back(&Each);
    if (Input.IsSelected(Each) && !hasStrideFixes(Parsed, Each))
      Symbols.push_back(Each.Symbol);
  }
  if (Symbols.empty())
    return llvm::Error::success();
  std::unique_ptr<llvm::Module> IR = flattenedModule(Parsed, Symbols);

  std::deque<Family> Families;
  for (const auto &Instances : llvm::make_second_range(ByText)) {
    Family &Kernels = Families.emplace_back();
    Kernels.TakesAnyGain = Input.TakesAnyGain || firstWith(choice::AnyGain, Input, Instances);
    for (const Kernel *Each : Instances)
      if (llvm::Function *Code = IR->getFunction(Each->Symbol);
          Code && !Code->isDeclaration() && llvm::is_contained(Symbols, Each->Symbol) &&
          Code->arg_size() == Each->Declaration->getNumParams())
        Kernels.Members.emplace_back(Input, *Each, *Code, Kernels.TakesAnyGain);
    if (isInFocus(Input, Kernels))
      Kernels.Declined = obstacleTo(Input, Instances, Kernels);
    if (isInFocus(Input, Kernels) && !Kernels.Declined)
      findPlans(Input, Kernels);
    // Traces are large, so only those that are still needed are kept.
    if (Kernels.Plans.empty()) {
      if (!Input.Wanted || isInFocus(Input, Kernels))
        llvm::append_range(Result.Findings, findingsOn(Kernels));
      Families.pop_back();
    }
  }
  if (llvm::Error Failure = decide(Input, Families, Result.Edits))
    return Failure;
  for (const Family &Each : Families)
    llvm::append_range(Result.Findings, findingsOn(Each));
  return llvm::Error::success();
}

} // namespace

constexpr Pass StridesPass = {
    .Name = "strides",
    .Problem = "A warp touches more sectors of global memory than its bytes need.",
    .Health = "has no costly stride",
    .BuildOnly = "a later shuffle, store or early exit could make it wrong",
    .ChangesAccesses = true,
    .Run = runStrides,
    .ReadDetail = StrideDetail::read};

} // namespace warpfit
