// What the preprocessor saw in the user's files and the AST does not keep.
#pragma once

#include "warpfit/Frontend/Annotation.h"
#include "warpfit/Support/Notice.h"

#include "clang/Lex/Preprocessor.h"

#include <map>
#include <vector>

namespace warpfit {

struct Inclusion {
  clang::SourceLocation Directive;
  clang::FileEntryRef File;
  std::string Written;
  bool IsAngled;
  bool IsSystem;
};

/// The body of a function that only nvcc can compile.
struct Gap {
  enum class Kind : uint8_t {
    /// The AST has its statements that had no error. The others have no body.
    HostCode,
    DeviceFunction,
    /// A kernel, or a host function that may make some.
    Kernels
  };

  Kind Is = Kind::HostCode;
  Location Name;
  Notice Cause;
  clang::SourceRange Body;
};

struct PlacedAnnotation {
  Annotation Says;
  clang::SourceLocation Comment;
};

struct PreprocessorLog {
  std::vector<Gap> Gaps;
  /// The branches of conditionals that were not taken, and the gaps.
  std::vector<clang::SourceRange> Skipped;
  /// From each `#if` to its `#endif`.
  std::vector<clang::SourceRange> Conditionals;
  std::vector<Inclusion> Inclusions;
  /// By the line of code that they stand on or above.
  std::multimap<std::pair<clang::FileID, unsigned>, PlacedAnnotation> Annotations;
};

/// Fills `Log` as the preprocessor runs. A malformed annotation is a compile error.
void recordInto(PreprocessorLog &Log, clang::Preprocessor &Preprocessor);

} // namespace warpfit
