// Finds the text of a loop of the IR, and of its accesses.
#pragma once

#include "Walk.h"

namespace warpfit {

class LoopSource {
public:
  /// Refuses any loop but a `for` that counts by one, and is written out in the user's files.
  static llvm::Expected<LoopSource> of(const Instance &Kernel, const llvm::Loop &Traced);

  struct Subscript {
    /// The whole of it or, for a call that reads through a pointer, the callee's name.
    Span Text;
    bool IsReader = false;
    /// As in `Stream`.
    std::string Locator;
    /// The element's address and size, and where in it the access starts.
    const llvm::Value *Element = nullptr;
    uint64_t Bytes = 0;
    uint64_t Offset = 0;
  };

  /// The expression that names the element which an access is made to, if there is one.
  std::optional<Subscript> subscriptOf(const Site &Made) const;

  const clang::FunctionDecl *Function = nullptr;
  LoopText Text;

private:
  LoopSource(const Unit &Parsed, const llvm::DILocation *Caller)
      : Parsed(&Parsed), Caller(Caller) {}

  const clang::Expr *elementAt(const llvm::Instruction &Step, uint64_t Bytes) const;
  std::optional<Span> spanAround(const clang::Expr &Element) const;
  bool addLocals(const clang::Stmt &User, std::map<unsigned, std::string> &Found) const;

  const Unit *Parsed;
  /// The call that the loop's function was inlined at.
  const llvm::DILocation *Caller;
};

} // namespace warpfit
