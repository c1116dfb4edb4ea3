// Turns the changes of arrays into edits.
#pragma once

#include "Declarator.h"
#include "Uses/Uses.h"

namespace warpfit {

/// How layouts are written down.
enum class Spelling : uint8_t {
  /// In the types of the array and of all pointers into it. Only a build uses this.
  Typed,
  /// As a plain array with wider rows.
  Widened,
  /// In a type that hands out no pointer.
  Swizzled
};

/// The layouts of arrays that share their text or their pointers.
struct Assignment {
  llvm::ArrayRef<const SharedArray *> Arrays;
  const Uses *Found = nullptr;
  /// The loops to unroll.
  llvm::ArrayRef<Change> Loops;
  /// With one entry for the empty shape, that layout serves every shape.
  std::map<Shape, Layout> Layouts;
  /// The shapes of dynamic memory that every known launch sizes in whole lines.
  std::set<Shape> WholeLines;
  bool SplitsStructs = false;
  Spelling Written = Spelling::Typed;
  /// The subscripts of a widened flat array that may leave their rows.
  std::set<Location> Strays;

  void add(const Shape &Sizes, const Layout &Arrangement, const Uses &OfShape) {
    Layouts[Sizes] = Arrangement;
    SplitsStructs |= OfShape.splitsStructs(Arrangement);
  }
  bool isByShape() const { return !Layouts.contains(Shape()); }
  bool isByInstantiation() const { return !Layouts.begin()->first.Instantiation.empty(); }
  /// The layout argument of `warpfit::Array` and its kin.
  std::string spelling() const;
};

llvm::Expected<EditSet> rewrite(const Unit &Parsed, llvm::ArrayRef<Assignment> Assignments);

/// The source as it stands, or one copy of a function for one call.
struct Scope {
  EditSet Edits;
  Retyping Types;
  /// The copies that calls in this scope go to, by the place of the callee's name.
  std::map<std::pair<llvm::StringRef, unsigned>, Scope> Calls;

  const clang::FunctionDecl *Callee = nullptr;
  Span CalleeName;
  /// The numbers of the parameters that take a `warpfit::Ptr`.
  std::set<unsigned> Pointers;
};

/// The template parameter that stands for the layout of a copy's parameter.
std::string layoutParameter(const Unit &Parsed, unsigned Number);

/// Makes the edit that one change needs.
llvm::Error applyChange(const Unit &Parsed, const Assignment &Assigned, const Change &Needed,
                        Scope &Within);

/// Writes the copies that `Source`'s calls lead to, and points the calls at them.
llvm::Error addCopies(const Unit &Parsed, Scope &Source);

} // namespace warpfit
