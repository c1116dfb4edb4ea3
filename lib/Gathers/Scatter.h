// How far apart a warp's addresses lie if the kernel's indices are random.
#pragma once

#include "warpfit/Frontend/Unit.h"
#include "warpfit/Layout/Sectors.h"

namespace warpfit {

class Scatter {
public:
  Scatter(const Unit &Parsed, const Kernel &Subject, llvm::Function &Flattened)
      : Parsed(Parsed), Subject(Subject), Code(Flattened) {}

  /// Whether an index only picks a row, which the lanes then read whole, as of an embedding table.
  bool readsWholeRows(const llvm::Instruction &Access) const;
  /// The request that wastes the most.
  std::optional<WarpAccess> worstOf(const llvm::Instruction &Access) const;

private:
  struct Seen {
    std::optional<WarpAccess> Worst;
    bool HasFullWarp = false;
  };

  /// The kernel is traced when it is first asked about.
  Seen lookUp(const llvm::Instruction &Access) const;

  const Unit &Parsed;
  const Kernel &Subject;
  llvm::Function &Code;
  mutable std::optional<llvm::DenseMap<const llvm::Instruction *, Seen>> Traced;
};

} // namespace warpfit
