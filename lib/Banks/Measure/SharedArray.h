// The shared arrays of a translation unit, and the expressions that name them.
#pragma once

#include "warpfit/Edit/Span.h"
#include "warpfit/Trace/Trace.h"

#include <deque>

namespace warpfit {

enum class Storage : uint8_t {
  /// A variable of its own, whose type can change.
  Declared,
  /// A member of a shared struct.
  Member,
  /// `extern __shared__`. Each function that uses it has an array of its own.
  Dynamic
};

/// What `warpfit::ByShape` tells arrays apart by, in bytes.
struct Shape {
  unsigned Element = 0;
  unsigned Row = 0;
  unsigned Total = 0;

  /// For dynamic memory in a function template, a C++ condition that holds in this instantiation.
  std::string Instantiation;

  auto operator<=>(const Shape &) const = default;
};

/// A layout that is in an array's type already.
struct StoredType {
  Layout Arrangement;
  unsigned ElementBytes = 0;
  unsigned DeclaredBytes = 0;
};

struct SharedArray {
  const clang::VarDecl *Variable = nullptr;
  Storage Kind = Storage::Declared;
  std::string Name;
  Region Bytes;
  Shape Sizes;
  /// The sizes of an element, a row, a plane and so on.
  llvm::SmallVector<unsigned> Strides;
  /// The expressions that are the array or, where an accessor returns it, its start.
  std::vector<Occurrence<clang::Expr>> Roots;
  /// The functions that use the variable.
  std::vector<const clang::FunctionDecl *> Users;
  /// Instantiations of one array share this, and with it their edits.
  std::tuple<llvm::StringRef, unsigned, std::string> Text;
  std::optional<Refusal> Blocked;
  std::optional<StoredType> Stored;
  /// Whether warpfit has widened its rows in the source.
  bool HasStoredPadding = false;

  std::string quotedName() const { return "'" + Name + "'"; }
};

std::deque<SharedArray> findSharedArrays(const Unit &Parsed);

/// The operand of the `sizeof` or `alignof` that a use stands in, if any.
const clang::Expr *unevaluatedOperandAround(const Unit &Parsed, Occurrence<clang::Expr> Use);

} // namespace warpfit
