// What a pass is given, and what it returns.
#pragma once

#include "warpfit/Edit/EditSet.h"
#include "warpfit/Guide/Guide.h"
#include "warpfit/Report/Finding.h"

#include <functional>

namespace warpfit {

class Vetter;

struct PassInput {
  const Unit &Parsed;
  /// False for generated kernels, and for those that `--only` and `--skip` leave out.
  std::function<bool(const Kernel &)> IsSelected;
  /// Whether the output can hold a changed copy of the file at this real path.
  std::function<bool(llvm::StringRef)> CanEdit;
  uint64_t StepLimit = 0;
  bool TakesAnyGain = false;
  /// Without this, nothing is compiled. Findings are then forecasts, and come with no edits.
  Vetter *Vet = nullptr;
  std::optional<Focus> Wanted;

  /// Whether the edits are for people to keep, and so must stay right after later ones.
  bool Stores = false;
  /// Whether the file at this real path may be changed for good.
  std::function<bool(llvm::StringRef)> CanStore;
  /// The findings whose fixes are stored already.
  Focus Done;
  /// Whether padding is always put into an array's type, where it could be a wider row.
  bool KeepsRows = false;
  Guide Measured;

  const TunedKernel &tuned(const Kernel &Subject) const {
    return Measured.to(Subject.Symbol).Tuned;
  }

  bool isInFocus(const Location &Where) const {
    return (!Wanted || Wanted->contains(Where)) && !Done.contains(Where);
  }

  /// Refuses edits that reach a file which cannot be changed.
  llvm::Error checkEditable(const EditSet &Edits) const {
    for (const Span &File : Edits.files())
      if (!CanEdit(File.Path))
        return refuse(Parsed.refusal(Reason::Header, Parsed.locate(File.Start).File, File.Start));
    return llvm::Error::success();
  }
};

struct PassResult {
  std::vector<Finding> Findings;
  /// Of all fixable findings so far, for later passes to build on. The output is what `Vetter` proved.
  EditSet Edits;
};

} // namespace warpfit
