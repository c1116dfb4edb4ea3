// The second check of a rewrite. It reads the rewritten IR and knows nothing of the AST walk.
#pragma once

#include "warpfit/Layout/Layout.h"
#include "warpfit/Trace/Trace.h"

namespace warpfit {

/// The function of the runtime that the audited IR must still call.
constexpr llvm::StringLiteral LocateFunction = "warpfit::detail::locate";

struct AuditFailure {
  const llvm::Instruction *Where;
  std::string What;
};

/// Proves two things about `Array` in a flattened kernel: its address reaches memory only through
/// the layout, and what comes out of the layout is used only within one granule.
std::optional<AuditFailure> audit(const llvm::Function &Kernel, const Region &Array,
                                  const Layout &Arrangement);

/// In an optimized kernel, a wmma access that may be to `Array` and that does not provably start
/// at a multiple of `Alignment` from the array's start. Null if there is none.
const llvm::Instruction *findUnalignedTile(const llvm::Function &Kernel, const Region &Array,
                                           unsigned Alignment);

} // namespace warpfit
