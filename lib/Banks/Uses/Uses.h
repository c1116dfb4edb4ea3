// Every use of a shared array: the changes that each needs, and what they ask of a layout.
//
// After the rewrite, a pointer into the array is a `warpfit::Ptr`, which applies the layout when it
// is dereferenced. Only the address of a single element stays a plain pointer.
#pragma once

#include "Measure/SharedArray.h"

#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/ADT/SetVector.h"

#include <set>

namespace warpfit {

/// A call that passes a pointer into the array, and so goes to a copy of its callee.
struct CallStep {
  const clang::CallExpr *Call;
  const clang::ParmVarDecl *Parameter;

  auto operator<=>(const CallStep &) const = default;
};

using CallPath = std::vector<CallStep>;

enum class ChangeKind : uint8_t {
  /// The array itself, where it does not decay by itself.
  Decay,
  /// The array itself, under `sizeof`.
  Measure,
  /// A root that keeps its declaration, and takes the layout where it is named.
  View,
  /// A local pointer or reference that becomes a `warpfit::Ptr`.
  Alias,
  /// The parameter at the end of the path.
  Parameter,
  /// `&a[i]`, where the result is moved along the array.
  AddressOf,
  /// A pointer that is only dereferenced, by code that takes plain pointers.
  Unwrap,
  Cast,
  /// A pointer that becomes a `void *` by itself. It goes on as a pointer to bytes.
  Untype,
  /// The `&` before a whole array that is then cast.
  DropAddressOf,
  /// The call that makes a number of a pointer. That goes on as a pointer to bytes too.
  ToNumber,
  /// A cast of such a number to another integer type.
  DropCast,
  /// Such a number where it is used as the address of one access.
  FromNumber,
  /// A parameter through which a function hands the pointer to its callers.
  Output,
  /// `a[i].member`, needed only when the layout takes structs apart.
  Member,
  /// `a[row * Width + column]`. It is right without the change, but slower.
  SplitIndex,
  /// The leading dimension of a wmma tile.
  Pitch,
  /// A loop in which the layout's arithmetic is costly, unless it is unrolled.
  Unroll
};

struct Change {
  ChangeKind Kind;
  const SharedArray *Array;
  /// The copy that it applies to. Empty for the source as it stands.
  CallPath Path;
  const clang::FunctionDecl *Function = nullptr;
  const clang::Expr *Node = nullptr;
  const clang::VarDecl *Variable = nullptr;
  const clang::Stmt *Loop = nullptr;
  /// Whether the loop is unrolled further than in the original.
  bool IsFurther = false;
};

/// Something that code reads or writes as a whole.
struct Object {
  unsigned Bytes;
  unsigned Alignment;

  auto operator<=>(const Object &) const = default;
};

struct Uses {
  std::vector<Change> Changes;
  std::set<Object> Whole;
  /// Structs that are only used member by member. A layout keeps either them or the members whole.
  std::set<Object> Structs;
  std::set<Object> Members;
  /// The distances between the rows of wmma tiles, in bytes.
  std::set<unsigned> TilePitches;

  /// The variables and functions that the walk went through.
  llvm::SetVector<const clang::VarDecl *> Variables;
  llvm::SetVector<const clang::FunctionDecl *> Functions;
  /// Variables and expressions that more than one array may reach. Those must share a layout.
  llvm::SetVector<std::pair<const void *, const clang::CallExpr *>> MergePoints;
  /// Where a type or a `static_assert` takes the size or type of an array.
  llvm::SetVector<clang::SourceLocation> Measures;
  /// The first use that no layout can serve.
  std::optional<Refusal> Blocked;

  void merge(const Uses &Other);
  bool allows(const Layout &Arrangement) const;
  bool splitsStructs(const Layout &Arrangement) const;
};

Uses findUses(const Unit &Parsed, const SharedArray &Array);

} // namespace warpfit
