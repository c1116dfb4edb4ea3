// Leads from a load in the IR back to the expression that the generated kernel wraps.
#pragma once

#include "warpfit/Edit/Span.h"

#include "llvm/IR/Instructions.h"

#include <map>

namespace warpfit {

struct Subscript {
  /// `p[i]` or `p + i`.
  Span Text;
  bool IsPointer = false;
  const llvm::GetElementPtrInst *Address = nullptr;
  /// Whether the address serves only to read that element, so that a copy can stand in for it.
  bool IsOnlyRead = false;
};

class Subscripts {
public:
  Subscripts(const Unit &Parsed, const clang::FunctionDecl &Kernel);

  /// Finds the subscript only if it is in the kernel's own text, and the load stays inside its element.
  std::optional<Subscript> of(const llvm::LoadInst &Load) const;

private:
  const clang::Expr *expressionOf(const llvm::GetElementPtrInst &Address) const;

  const Unit &Parsed;
  /// By the line and column that Clang gives their address computation.
  std::multimap<std::pair<unsigned, unsigned>, const clang::Expr *> ByPlace;
};

} // namespace warpfit
