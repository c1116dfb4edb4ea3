// Gives one variable of a declaration another type.
#pragma once

#include "warpfit/Edit/EditSet.h"

#include <map>

namespace warpfit {

/// A variable's type as it is written, so that macros and template parameters keep their names.
struct WrittenType {
  /// Such as "const float".
  std::string Element;
  /// Such as "[Rows]" and "[Columns]". A pointer counts as an array without a bound.
  llvm::SmallVector<std::string> Bounds;
  /// The other specifiers, such as "static __shared__ ".
  std::string Storage;
  /// Whether `Element` stands for the whole type, as `auto` and a template parameter can.
  bool IsDeduced = false;

  std::string whole() const;
  /// What a subscript gives.
  std::string pointee() const;

  /// What the `warpfit::Ptr` that replaces it points to. A number or a `void *` counts bytes.
  std::string itemFor(const clang::VarDecl &Variable) const;

  static llvm::Expected<WrittenType> of(const Unit &Parsed, const clang::VarDecl &Variable);
};

/// Collects new types first, because two variables of one declaration share its text.
class Retyping {
public:
  /// With `KeepsCommas`, the declaration cannot be cut into several, as in the head of a loop.
  llvm::Error retype(const Unit &Parsed, const clang::VarDecl &Variable, std::string Type,
                     bool KeepsCommas = false);
  llvm::Error addTo(const Unit &Parsed, EditSet &Edits) const;

private:
  struct Declaration {
    llvm::SmallVector<const clang::VarDecl *> Variables;
    std::map<size_t, std::string> Types;
    bool KeepsCommas = false;
  };

  std::map<std::pair<llvm::StringRef, unsigned>, Declaration> Declarations;
};

} // namespace warpfit
