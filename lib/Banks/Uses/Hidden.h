// Uses that the walk over the AST cannot see.
#pragma once

#include "Uses.h"

namespace warpfit {

/// A use in a template that this source does not instantiate. It matters only to a later one.
std::optional<Refusal> findUninstantiatedUse(const Unit &Parsed, const Uses &Found);

/// Where `sizeof` or `decltype` names an array in a type or a `static_assert`.
std::vector<clang::SourceLocation> measuresOutsideCode(const Unit &Parsed,
                                                       const clang::VarDecl &Variable);

/// Looks in skipped branches and, where a layout is applied by name and not by type, for uses from
/// other files. `Found` covers all of `Arrays`.
std::optional<Refusal> findHiddenUse(const Unit &Parsed, llvm::ArrayRef<const SharedArray *> Arrays,
                                     const Uses &Found);

/// A use in one of these skipped branches.
std::optional<Refusal> findSkippedUse(const Unit &Parsed, const SharedArray &Array,
                                      const Uses &Found,
                                      llvm::ArrayRef<clang::SourceRange> Branches);

} // namespace warpfit
