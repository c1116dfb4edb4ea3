// Makes Clang see the code that nvcc compiles.
#pragma once

#include "warpfit/Nvcc/Compilation.h"

#include <set>

namespace clang {
class Decl;
class Preprocessor;
} // namespace clang

namespace warpfit {

/// What Clang and LLVM call the architecture that is parsed.
std::string clangArchitecture(const Compilation &Job);

/// The arguments of a Clang that parses the device side, program name first.
struct ClangCommands {
  ClangCommands(const Compilation &Job, const std::set<std::string> &Options);

  std::vector<std::string> Source;
  /// For the headers that every source gets. It lacks what is particular to this source.
  std::vector<std::string> Prelude;
  /// The folders of headers that only `Source` searches.
  std::vector<std::string> UsersFolders;
};

/// Keeps macros of the command line, such as `-DN=64`, out of the headers that only Clang reads.
void hideUsersMacros(clang::Preprocessor &Lexing);

/// It is most of a parse, and no kernel can call it. The runtime's is not among it, since that
/// instantiates the generated kernels.
bool isHostLibraryCode(const clang::Decl &Declared);

} // namespace warpfit
