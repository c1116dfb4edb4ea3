// The instantiations of a kernel's copy. Each takes the runtime's type of its name as a last argument.
#pragma once

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace warpfit {

/// A rehearsal records like `Recording`, but computes and stores nothing.
enum class Variant : uint8_t { Recording, Rehearsal, Copied, Mapped, Staged, Packed };

constexpr llvm::StringRef VariantNames[] = {"Recording", "Rehearsal", "Copied",
                                            "Mapped",    "Staged",    "Packed"};

inline llvm::StringRef nameOf(Variant Which) { return VariantNames[size_t(Which)]; }

inline std::optional<Variant> variantNamed(llvm::StringRef Name) {
  const auto *Found = llvm::find(VariantNames, Name);
  return Found == std::end(VariantNames) ? std::nullopt
                                         : std::optional(Variant(Found - VariantNames));
}

} // namespace warpfit
