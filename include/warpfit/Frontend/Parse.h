// Parses the device side of a source.
#pragma once

#include "warpfit/Nvcc/Compilation.h"
#include "warpfit/Support/Notice.h"
#include "warpfit/Support/Refusal.h"

#include <functional>

namespace warpfit {

class Unit;

/// The message has Clang's diagnostics.
class ParseError : public llvm::ErrorInfo<ParseError> {
public:
  static char ID;

  ParseError(Notice First, std::string All, bool CompilesWithNvcc)
      : First(std::move(First)), All(std::move(All)), CompilesWithNvcc(CompilesWithNvcc) {}
  const std::string &firstMessage() const { return First.Text; }
  const Location &firstPlace() const { return First.Where; }
  llvm::StringRef verdict() const {
    return CompilesWithNvcc ? "warpfit cannot parse it" : "it does not compile";
  }
  void log(llvm::raw_ostream &Out) const override { Out << verdict() << '\n' << All; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

private:
  Notice First;
  std::string All;
  bool CompilesWithNvcc;
};

/// Stops a parse after the includes at the top of an unsaved file. By forking there, a caller has
/// one parse of the headers serve many versions of that file.
struct Pause {
  /// Whether the parse could go on with this text: it starts as the old one did, fits the buffer,
  /// and no file that was read has changed.
  using Fits = llvm::function_ref<bool(llvm::StringRef Text)>;

  std::string Path;
  /// Returns a text that fits. A parse that meets an error first, or not the file, never calls it.
  std::function<std::string(Fits)> Resume;
};

/// Reads `Replaced` in place of the files on disk. The unit lives only as long as the call of `Use`.
llvm::Error parse(Compilation Job, const FileContents &Replaced,
                  llvm::function_ref<llvm::Error(const Unit &)> Use, Pause Paused = {});

} // namespace warpfit
