// Makes Clang see the code that nvcc compiles.
#pragma once

#include "warpfit/Nvcc/Compilation.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace warpfit {

/// What Clang and LLVM call the architecture that is parsed.
std::string clangArchitecture(const Compilation &Job);

/// The arguments of a Clang that parses the device side, program name first.
std::vector<std::string> clangCommand(const Compilation &Job);

/// Keeps macros of the command line, such as `-DN=64`, out of the headers that only Clang reads.
void hideUsersMacros(clang::Preprocessor &Lexing);

} // namespace warpfit
