// Leads from an access in the IR back to the expression that the generated kernel wraps.
#pragma once

#include "Accesses.h"
#include "Routes.h"

namespace warpfit {

/// `p[i]`, `p + i`, `*p` or a call that returns a reference, in the kernel or at the end of a route.
struct SiteText {
  Route Calls;
  Span Text;
  bool IsPointer = false;
  /// The line and the column of its instructions.
  std::pair<unsigned, unsigned> Position;

  auto key() const { return std::tie(Calls, Text.Begin, Text.End); }
  bool operator<(const SiteText &Other) const { return key() < Other.key(); }
};

struct Subscript {
  SiteText Where;
  const llvm::Value *Address = nullptr;
  /// Runs whenever the expression is evaluated.
  const llvm::Instruction *Anchor = nullptr;
  uint64_t ElementBytes = 0;
  /// The accesses that stay inside the element, and whether the address has no other use.
  std::vector<Access> Inside;
  bool HasNoOtherUse = true;

  /// Whether a copy of the element can stand in for it.
  bool isOnlyRead() const;
  /// Whether every evaluation stores all of the element, and at most loads from it besides.
  bool isWhollyStored() const;
  bool isLoaded() const;
};

/// Nothing if no expression that can be wrapped holds all of the access.
std::optional<Subscript> subscriptOf(const Unit &Parsed, const Routes &Paths, const Access &Made);

} // namespace warpfit
