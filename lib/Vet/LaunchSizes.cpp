#include "LaunchSizes.h"

#include "warpfit/Frontend/HostValues.h"
#include "warpfit/Frontend/Launch.h"
#include "warpfit/Frontend/Tokens.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {

static std::set<HostValue> valuesOf(const Unit &Parsed, const clang::Expr *Value) {
  return Value ? possibleValues(Parsed, *Value) : std::set{HostValue{}};
}

static std::vector<BlockExtents> blocksOf(const Unit &Parsed, llvm::ArrayRef<Launch> Launches) {
  std::vector<BlockExtents> Blocks;
  for (const Launch &Each : Launches)
    for (const HostValue &Shape : valuesOf(Parsed, Each.Block))
      for (auto [Extent, Known] : llvm::zip(Blocks.emplace_back(), Shape)) {
        if (!Known)
          return {};
        // A launch outside these limits fails, before and after.
        Extent = std::clamp<int64_t>(*Known, 1, MaxBlockThreads);
      }
  return Blocks;
}

static bool areAllInSight(const Unit &Parsed, const Kernel &Subject,
                          llvm::ArrayRef<Launch> Launches) {
  auto IsFixedHere = [&](const Launch &Each) {
    return Each.Block && llvm::none_of(possibleValues(Parsed, *Each.Block, Coverage::AllSources),
                                       [](const HostValue &Shape) {
                                         return llvm::is_contained(Shape, std::nullopt);
                                       });
  };
  return !Subject.Declaration->isExternallyVisible() && llvm::all_of(Launches, IsFixedHere);
}

std::string LaunchSizes::text() const {
  std::string Text = llvm::formatv("{0} {1} {2} {3} {4}", AreAllInSight,
                                   llvm::make_range(Threads.begin(), Threads.end()), MaxThreads,
                                   DynamicBytes, MayAskForMore);
  for (auto [X, Y, Z] : Blocks)
    Text += llvm::formatv(" {0}x{1}x{2}", X, Y, Z);
  return Text;
}

LaunchSizes LaunchSizes::of(const Unit &Parsed, llvm::StringRef Symbol) {
  const Kernel *Subject = Parsed.findKernel(Symbol);
  if (!Subject)
    return {};
  std::vector<Launch> Launches = launchesOf(Parsed, *Subject);
  LaunchSizes Sizes{.Blocks = blocksOf(Parsed, Launches),
                    .AreAllInSight = areAllInSight(Parsed, *Subject, Launches),
                    .MaxThreads = launchBound(Parsed, *Subject).value_or(MaxBlockThreads),
                    .MayAskForMore = Launches.empty()};
  // The user's word is enough where a mistake makes a launch fail, and changes no result.
  const auto *Stated = Parsed.annotation<BlockAnnotation>(*Subject->Declaration);
  for (auto [X, Y, Z] : Stated &&Sizes.Blocks.empty() ? std::vector{Stated->Extents} : Sizes.Blocks)
    Sizes.Threads.push_back(X * Y * Z);
  for (const Launch &Each : Launches)
    for (const HostValue &Bytes : valuesOf(Parsed, Each.DynamicBytes)) {
      Sizes.DynamicBytes = std::max<int64_t>(Sizes.DynamicBytes, Bytes[0].value_or(0));
      Sizes.MayAskForMore |= !Bytes[0];
    }
  // The host's pass may see a launch that the device's skips.
  if (llvm::any_of(Parsed.log().Skipped, [&](clang::SourceRange Skipped) {
        return namesIn(Parsed, Skipped).contains(Subject->Declaration->getNameAsString());
      }))
    Sizes.Blocks.clear();
  return Sizes;
}

} // namespace warpfit
