// The headers that every source gets take longer to parse than most sources, so they are kept
// precompiled in the cache.
#pragma once

#include "warpfit/Frontend/Dialect.h"

#include "clang/Frontend/CompilerInvocation.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace warpfit {

class Prelude {
public:
  /// Nothing if there is no cache, or if one of the user's headers would take a library's place.
  static std::optional<Prelude> find(const ClangCommands &Commands);

  void addTo(llvm::vfs::InMemoryFileSystem &Files) const;
  /// Makes a parse load it in place of those headers.
  static void useIn(clang::CompilerInvocation &Invocation);

private:
  explicit Prelude(std::string Bytes) : Bytes(std::move(Bytes)) {}

  std::string Bytes;
};

} // namespace warpfit
