#include "warpfit/Measure/Comparison.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

#include <cmath>
#include <map>

namespace warpfit {

/// Two runs of one program differ by up to so much, however steady each is.
constexpr double Drift = 0.01;

static bool ran(const KernelTime &Time) { return Time.Total > 0; }

double ComparedKernel::scaledAfter() const {
  return Before.Launches == 0 || After.Launches == 0
             ? After.Total
             : After.Total * double(Before.Launches) / double(After.Launches);
}

double ComparedKernel::speedup() const {
  return ran(Before) && ran(After) ? Before.Total / scaledAfter() : 0;
}

TimeChange ComparedKernel::change() const {
  if (ran(Before) != ran(After))
    return ran(Before) ? TimeChange::OnlyBefore : TimeChange::OnlyAfter;
  if (!ran(Before) ||
      std::abs(std::log(speedup())) <=
          Drift + std::hypot(Before.Noise / Before.Total, After.Noise / After.Total))
    return TimeChange::WithinNoise;
  return speedup() > 1 ? TimeChange::Faster : TimeChange::Slower;
}

ProfileComparison::ProfileComparison(const TimeProfile &Before, const TimeProfile &After)
    : Total{"total"} {
  // Kernels that one profile has under a single name share a row.
  std::map<std::vector<size_t>, size_t> RowOf;
  std::vector<bool> IsMatched(After.Names.size());
  std::vector<const KernelName *> Names;
  for (auto [Name, Time, Alike] :
       llvm::zip(Before.Names, Before.Times, matchNames(Before.Names, After.Names))) {
    if (auto [Row, IsNew] = RowOf.try_emplace(Alike, Kernels.size()); !IsNew && !Alike.empty()) {
      Kernels[Row->second].Before.add(Time);
      continue;
    }
    Kernels.push_back({Name.Shown, Time});
    Names.push_back(&Name);
    for (size_t Each : Alike) {
      Kernels.back().After.add(After.Times[Each]);
      IsMatched[Each] = true;
    }
  }
  for (auto [Number, Name, Time] : llvm::enumerate(After.Names, After.Times))
    if (!IsMatched[Number]) {
      Kernels.push_back({Name.Shown, {}, Time});
      Names.push_back(&Name);
    }

  llvm::StringMap<unsigned> Overloads;
  for (const ComparedKernel &Each : Kernels)
    ++Overloads[Each.Name];
  for (auto [Each, Name] : llvm::zip(Kernels, Names)) {
    Each.Name += Overloads[Each.Name] > 1 ? Name->Parameters : "";
    Total.Before.add(Each.Before);
    Total.After.add({0, Each.scaledAfter(), Each.After.Noise});
  }
  Total.After.Launches = Total.Before.Launches;
  std::ranges::sort(Kernels, {}, [](const ComparedKernel &Each) {
    return std::pair(-std::max(Each.Before.Total, Each.After.Total), llvm::StringRef(Each.Name));
  });
}

} // namespace warpfit
