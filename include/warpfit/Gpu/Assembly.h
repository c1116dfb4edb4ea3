// The inline PTX that warpfit understands.
#pragma once

#include "warpfit/Layout/Wavefronts.h"

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace warpfit {

struct AssemblyAccess {
  /// The number of the operand that is the shared address.
  unsigned Operand = 0;
  AccessKind Kind = AccessKind::Load;
  bool Writes = false;
  unsigned Bytes = WidestAccess;
  /// The operand that holds `Bytes`, if the text does not.
  std::optional<unsigned> BytesOperand;
  /// The lanes whose addresses count.
  unsigned Lanes = WarpSize;
};

/// The one ldmatrix, stmatrix, cp.async, ld.shared or st.shared in `Text`, provided that its
/// address is an operand which appears nowhere else. Operands are spelled `$0`, as in the IR.
std::optional<AssemblyAccess> sharedAccessIn(llvm::StringRef Text);

/// Whether `Text` only turns operand 1, a generic address, into operand 0, a shared one.
bool convertsAddress(llvm::StringRef Text);

/// "TMA" or "wgmma", if `Text` names shared memory in a way that leaves its layout to the hardware.
llvm::StringRef descriptorIn(llvm::StringRef Text);

/// A load from global memory with nothing but cache hints, such as `__ldcs` makes.
struct HintedLoad {
  unsigned Operand = 0;
  unsigned Parts = 1;
  unsigned PartBits = 0;
  bool PassesFirstCache = false;
};

std::optional<HintedLoad> hintedLoadIn(llvm::StringRef Text);

} // namespace warpfit
