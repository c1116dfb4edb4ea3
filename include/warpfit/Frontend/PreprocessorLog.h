// What the preprocessor saw in the user's files and the AST does not keep.
#pragma once

#include "warpfit/Frontend/Annotation.h"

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

struct PreprocessorLog {
  /// The branches of conditionals that were not taken.
  std::vector<clang::SourceRange> Skipped;
  /// From each `#if` to its `#endif`.
  std::vector<clang::SourceRange> Conditionals;
  std::vector<Inclusion> Inclusions;
  /// By the line of code that they stand on or above.
  std::multimap<std::pair<clang::FileID, unsigned>, Annotation> Annotations;
};

/// Fills `Log` as the preprocessor runs. A malformed annotation is a compile error.
void recordInto(PreprocessorLog &Log, clang::Preprocessor &Preprocessor);

} // namespace warpfit
