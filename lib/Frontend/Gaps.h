// A source that nvcc takes can still have errors for Clang. The next parse does without the
// functions that hold them: a host function keeps what Clang made of it, and any other has no body.
#pragma once

#include "warpfit/Frontend/Unit.h"

namespace warpfit {

class Gaps {
public:
  /// Takes in an error, or one of its notes.
  void note(clang::DiagnosticsEngine::Level Level, const clang::Diagnostic &Info);
  /// Whether every error of this parse lies in a host function that is known to have some.
  bool excusesErrors() const { return !HasOtherError; }
  bool skips(const clang::FunctionDecl &Function) const;

  /// Finds the functions around this parse's errors. Returns whether some are new.
  bool learn(clang::ASTContext &Context);
  void beginParse();

  std::vector<Gap> in(const clang::SourceManager &Sources) const;

private:
  struct Error {
    std::string Message;
    /// Its own place, and then those of the instantiations and calls that led there.
    llvm::SmallVector<clang::SourceLocation> Places;
  };

  /// A function's body, in terms that last from one parse to the next.
  struct Known {
    std::string Path;
    unsigned Begin = 0, End = 0;
    Gap Found;

    bool isSkipped() const { return Found.Is != Gap::Kind::HostCode; }
  };

  bool isExcused(const clang::SourceManager &Sources, clang::SourceLocation At) const;

  std::vector<Known> Functions;
  std::vector<Error> Errors;
  bool HasOtherError = false;
};

} // namespace warpfit
