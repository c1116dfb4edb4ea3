// Tells a pass in advance which accesses the proof will see stay in their rows. It saves compiles,
// and makes nothing legal.
#pragma once

#include "warpfit/Frontend/Unit.h"

#include <set>

namespace warpfit {

class Model;

class RowSurvey {
public:
  /// `Kernels` are symbols.
  RowSurvey(const Unit &Parsed, llvm::ArrayRef<std::string> Kernels);
  ~RowSurvey();

  /// The places of the subscripts that may leave a row of `RowBytes`.
  std::set<Location> straysOf(llvm::StringRef Kernel, llvm::StringRef Array,
                              unsigned RowBytes) const;

private:
  const Unit &Parsed;
  std::unique_ptr<Model> Code;
};

} // namespace warpfit
