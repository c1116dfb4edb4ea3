// What measurements say about the kernels of one source. They choose among rewrites, and no check
// ever sees them.
#pragma once

#include "warpfit/Frontend/Unit.h"
#include "warpfit/Guide/Decisions.h"
#include "warpfit/Support/Notice.h"

#include "llvm/ADT/StringMap.h"

namespace warpfit {

struct KernelGuide {
  /// Its shapes are a profile's, if there is no decision. Its code is known if any were given.
  TunedKernel Tuned;
  /// Of the profile's time.
  std::optional<double> Share;
  /// Why it is worth no compile of its own.
  std::optional<Refusal> Dormant;
};

class Guide {
public:
  Guide() = default;
  /// Either may be null. Without `SkipsCold`, a profile leaves no kernel dormant.
  Guide(const Unit &Parsed, const TimeProfile *Times, const TunedKernels *Decided, bool SkipsCold);

  const KernelGuide &to(llvm::StringRef Symbol) const;
  /// The cause if all of these kernels, which share their text, are dormant.
  std::optional<Refusal> dormancyOf(llvm::ArrayRef<const Kernel *> Sharers) const;

  /// On the decisions that are out of date.
  std::vector<Notice> Notices;

private:
  void follow(const Unit &Parsed, const TimeProfile &Times, bool SkipsCold);
  void follow(const Unit &Parsed, const TunedKernels &Decided);

  llvm::StringMap<KernelGuide> BySymbol;
};

Refusal tunedOff(const Unit &Parsed, const Kernel &Subject);

} // namespace warpfit
