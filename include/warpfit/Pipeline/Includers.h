// A header is analyzed through a source that includes it.
#pragma once

#include "warpfit/Pipeline/Project.h"

namespace warpfit {

/// Puts first the sources whose paths start most like `Path`.
void sortByCloseness(std::vector<CompileCommand> &Commands, llvm::StringRef Path);

/// The first analyzed command whose source is `Path` or, failing that, has `#include` lines that
/// lead to it. Conditionals are not evaluated. `Path` is a real path.
const CompileCommand *commandThatReaches(const std::string &Path,
                                         llvm::ArrayRef<CompileCommand> Commands,
                                         const FileContents &Unsaved = {});

} // namespace warpfit
