// The `// warpfit:` comments.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <optional>
#include <string>

namespace warpfit {

enum class AnnotationKind : uint8_t { Off, Block, Swizzle, Padding, Stable };

struct Annotation {
  AnnotationKind Kind = AnnotationKind::Off;
  llvm::SmallVector<unsigned, 6> Numbers;
  llvm::SmallVector<std::string, 2> Names;
};

/// `Comment` includes its delimiters. Gives nothing for a comment that is not meant for warpfit.
llvm::Expected<std::optional<Annotation>> parseAnnotation(llvm::StringRef Comment);

} // namespace warpfit
