// The values of one function's PTX, and what each is computed from.
#pragma once

#include "warpfit/Nvcc/Ptx.h"

#include <deque>

namespace warpfit {

struct Operation {
  /// Such as "fma.rn.f32", and "fma" for its name.
  llvm::StringRef Opcode, Name;
  /// The number of its source file, and its line.
  llvm::StringRef File, Line;
  /// The registers and constants as they are written.
  llvm::SmallVector<llvm::StringRef> Outputs, Operands;
  /// For a label, and for a branch.
  llvm::StringRef Label, Target;

  /// In the function's text, from 1.
  size_t Position = 0;
  /// By operand, with copies skipped. Null for a constant, and for a value that is set in several places.
  llvm::SmallVector<const Operation *, 3> Inputs;
  /// The position of the latest load that those come from, or 0.
  size_t LastLoad = 0;

  /// Whether the next instruction is reached only by a branch.
  bool endsPath() const { return Opcode.starts_with("bra") || Opcode.starts_with("ret"); }
  bool isFloating() const { return Opcode.contains(".f") || Opcode.contains(".bf"); }
  bool isProduct() const { return isFloating() && Name == "mul"; }
  bool isSum() const { return isFloating() && (Name == "add" || Name == "sub"); }
  bool isFused() const { return isFloating() && (Name == "fma" || Name == "mad"); }
  /// Whether it has no rounding mode, which lets the compilers fuse it.
  bool isLoose() const { return (isProduct() || isSum()) && !Opcode.contains(".r"); }
};

/// In the order of the text.
std::deque<Operation> operationsOf(const PtxModule &Ptx, llvm::StringRef Body);

} // namespace warpfit
