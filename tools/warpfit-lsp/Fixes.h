// The quick fixes. Listing them costs nothing; making one runs nvcc and ptxas.
#pragma once

#include "View.h"

namespace warpfit {

/// A code action's `data`, which is all that it takes to make the fix.
struct Fix {
  std::string Path;
  int64_t Version = 0;
  Focus Wanted;
  /// Whether the result is the diff of a build, and no edit.
  bool IsPreview = false;
};

/// Its argument is a `Fix`.
constexpr llvm::StringLiteral PreviewCommand = "warpfit.preview";

bool fromJSON(const llvm::json::Value &Json, Fix &Read, llvm::json::Path At);

/// Code actions for the findings on some lines of an open file. Each has an `edit`, `data` or a `command`.
llvm::json::Array actionsFor(const Workspace &Open, const std::string &Path,
                             llvm::lsp::Range Lines);

/// Gives an object with the `edit` or `diff`, if there is one, and a `message` for the user, if there is
/// one. It takes seconds, and changes the process's folder and variables.
llvm::json::Object makeFix(const Settings &Given, const Workspace &Open, const Fix &Asked);

} // namespace warpfit
