// Takes out what any release of warpfit stored in source. It reads only tokens, so it needs no flags,
// and works on source that has been edited, reformatted or no longer compiles.
#pragma once

#include "warpfit/Support/Files.h"

namespace warpfit {

/// The files that change. A source and the headers that were changed with it go in together.
llvm::Expected<FileContents> restore(const FileContents &Files);

} // namespace warpfit
