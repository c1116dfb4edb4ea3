// The global memory that a flattened kernel reads and writes.
#pragma once

#include "warpfit/Frontend/Parameters.h"
#include "warpfit/Frontend/Unit.h"
#include "warpfit/Gpu/Intrinsics.h"

#include <map>
#include <set>

namespace warpfit {

struct Accesses {
  Accesses(const Unit &Parsed, const llvm::Function &Kernel);

  /// Those that derive from one pointer that the launch gives, in the kernel's order.
  std::vector<Access> All;
  /// The reads of `__device__` arrays.
  std::vector<Access> OfGlobals;
  /// The calls that read a texture. Their first argument is its handle.
  std::vector<const llvm::CallBase *> Fetches;
  /// The pointers of accesses that may derive from one of several.
  std::set<Field> Ambiguous;
  /// A write through each pointer that has one.
  std::map<Field, const llvm::Instruction *> Written;
  /// A write that derives from no such pointer, and so could hit anything.
  std::optional<Refusal> UnknownWrite;
  bool HasUnknownRead = false;
};

bool isShared(const llvm::Value &Address);

} // namespace warpfit
