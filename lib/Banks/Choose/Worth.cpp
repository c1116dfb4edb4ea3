#include "Worth.h"

#include "Assessment.h"

#include "llvm/ADT/Sequence.h"

namespace warpfit {

/// Timings of one kernel differ by about as much.
constexpr double MinorGain = 1.02;
constexpr unsigned TileElements = 32;

/// Whether the block may have a shape that is free of the conflict.
static bool dependsOnGuess(const Instance &Seen) {
  bool IsKnown = false, HasFreeGuess = false;
  for (const TracedScenario &Each : Seen.Kernel->Scenarios) {
    bool Conflicts = costOf(Each.Trace.Regions[Seen.Region].Accesses, Layout()).excess() > 0;
    IsKnown |= Conflicts && !Each.IsGuessed;
    HasFreeGuess |= !Conflicts && Each.IsGuessed;
  }
  return HasFreeGuess && !IsKnown;
}

/// The loop that feeds such a tile is unrolled along with a layout, which gains by itself.
static bool hasRegisterTile(const Instance &Seen) {
  const clang::FunctionDecl &Kernel = *Seen.Kernel->Subject->Declaration;
  const clang::ASTContext &Context = Kernel.getASTContext();
  return llvm::any_of(Kernel.decls(), [&](const clang::Decl *Each) {
    const auto *Local = llvm::dyn_cast<clang::VarDecl>(Each);
    const auto *Array = Local ? Context.getAsConstantArrayType(Local->getType()) : nullptr;
    return Array && Local->hasLocalStorage() &&
           Context.getConstantArrayElementCount(Array) >= TileElements;
  });
}

bool isMinor(const PassInput &Input, const Instance &Seen) {
  return !Input.TakesAnyGain &&
         bestTime(*Seen.Kernel, Seen.Region, Input.Parsed.job().likelyGpu()) * MinorGain > 1;
}

std::optional<Refusal> findFutility(const PassInput &Input, const Subgroup &Subject) {
  if (Input.TakesAnyGain)
    return std::nullopt;
  const Multiprocessor &Gpu = Input.Parsed.job().likelyGpu();
  std::optional<double> Best;
  for (const Instance &Each : Subject.Instances)
    if (Each.costUnder(Layout()).excess() > 0 && !dependsOnGuess(Each))
      Best = std::min(
          Best.value_or(1),
          bestTime(*Each.Kernel, llvm::to_vector(llvm::seq(Each.Kernel->Regions.size())), Gpu));
  Location Where =
      Input.Parsed.locate(Subject.Instances.front().Kernel->Subject->Declaration->getLocation());
  if (!Best)
    return Refusal{Reason::Guess, "", Where};
  if (isClearGain(*Best, /*IsFree=*/true, Gpu) || llvm::any_of(Subject.Instances, hasRegisterTile))
    return std::nullopt;
  return noGain(*Best, Where);
}

} // namespace warpfit
