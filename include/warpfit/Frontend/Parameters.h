// The values that a launch gives a kernel: its parameters, and the members of those that are structs.
#pragma once

#include "warpfit/description.h"

#include "clang/AST/Decl.h"
#include "llvm/IR/Instructions.h"

#include <optional>

namespace warpfit {

using protocol::Field;

struct Access {
  const llvm::Use *Pointer = nullptr;
  /// 0 if that is not known.
  uint64_t Bytes = 0;
  bool Writes = false;
  /// A load, store or copy that is neither atomic nor volatile.
  bool IsPlain = false;
  /// For the caller to set.
  Field Through;

  const llvm::Value &address() const { return *Pointer->get(); }
  const llvm::Instruction &by() const { return *llvm::cast<llvm::Instruction>(Pointer->getUser()); }
};

/// The access whose address an operand is, if there is one.
std::optional<Access> accessThrough(const llvm::Use &Pointer);

/// What a parameter, or a load from a struct parameter that the kernel leaves as it is, stands for.
std::optional<Field> fieldOf(const llvm::Value &Given);

/// Whether a load is from constant memory, or from a struct parameter that is left as it is.
bool readsFixedValue(const llvm::LoadInst &Load);

/// The pointer that an address derives from, if it is one and the same on every path.
std::optional<Field> pointerOf(const llvm::Value &Address);

/// Whether a pointer only leads to accesses, so that its value decides nothing else.
bool isOnlyOffset(const llvm::Value &Pointer);

/// Such as ".mesh.points". Empty for a type that has no members.
std::string memberAt(clang::QualType Whole, uint64_t Offset);

/// Such as "points" or "mesh.points".
std::string nameOf(const clang::FunctionDecl &Kernel, const Field &Pointer);

/// Whether a parameter, or a member at any depth of one, has this name.
bool hasParameterOrMember(const clang::FunctionDecl &Kernel, llvm::StringRef Name);

} // namespace warpfit
