// The text of a plan.
#pragma once

#include "Choose/Plans.h"

namespace warpfit {

/// For a family's first plan, without the includes.
llvm::Expected<EditSet> rewrite(const Unit &Parsed, const Family &Kernels);

/// Edits within functions, by their written forms.
using BodyEdits = llvm::MapVector<const clang::FunctionDecl *, EditSet>;

/// Makes the edits where only these kernels see them: in place, or in copies of shared functions.
llvm::Expected<EditSet> confineTo(const Unit &Parsed, llvm::ArrayRef<const Kernel *> Kernels,
                                  const BodyEdits &Bodies);

} // namespace warpfit
