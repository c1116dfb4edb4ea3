// A few forms are fine for nvcc and errors for Clang. The next parse reads them in a disguise of
// the same length, and the text is put back before anyone edits it.
#pragma once

#include "warpfit/Nvcc/Compilation.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/MemoryBuffer.h"

namespace warpfit {

class Disguises {
public:
  explicit Disguises(const FileContents &Replaced) : Real(Replaced), Disguised(Replaced) {}

  /// Sets the text of a file that is open in an editor, also for the parse in progress, in which
  /// case it keeps its size. Its `#line` directives are hidden, as an editor counts real lines.
  void retype(const std::string &Path, const std::string &Text);
  const FileContents &real() const { return Real; }

  /// Lets `Change` alter the text of the file in which a token is written, given its offset.
  void change(const clang::SourceManager &Sources, clang::SourceLocation At,
              llvm::function_ref<void(std::string &Text, size_t Offset)> Change);
  /// Puts a macro in the place of some bytes, which lets a disguise be longer than its form. It
  /// does nothing if there is no name left of that length.
  void replace(std::string &Text, size_t Offset, size_t Length, const std::string &Expansion);
  /// Makes Clang read some words before the token at `At`.
  void insert(const clang::SourceManager &Sources, clang::SourceLocation At, llvm::StringRef Words);
  /// Disguises the lines that an earlier parse has had to.
  void adopt(const Concessions &Earlier);
  /// Gives Clang one more option.
  void addOption(const std::string &Option) { FoundMore |= Made.Options.insert(Option).second; }

  const Concessions &concessions() const { return Made; }
  /// Definitions of the macros that the disguises use.
  std::string macros() const;
  /// Whether the last parse met forms that it had not disguised.
  bool foundMore() const { return FoundMore; }

  /// Makes the next parse read the replaced and the disguised files.
  void remap(clang::PreprocessorOptions &Preprocessing);
  void reveal();

private:
  FileContents Real;
  FileContents Disguised;
  /// What the parse in progress reads, by path. The parse owns them.
  std::map<std::string, llvm::WritableMemoryBuffer *> Buffers;
  Concessions Made;
  bool FoundMore = false;
};

} // namespace warpfit
