// JSON that comes from outside.
#pragma once

#include "llvm/Support/JSON.h"

namespace warpfit {

llvm::StringRef withoutByteOrderMark(llvm::StringRef Text);

/// Refuses nesting that would exhaust the stack.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef Text);

} // namespace warpfit
