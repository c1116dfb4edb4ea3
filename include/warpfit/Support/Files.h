// Files, paths and scratch folders.
#pragma once

#include "llvm/Support/Error.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace warpfit {

/// New contents of files, by path.
using FileContents = std::map<std::string, std::string>;

/// A private temporary folder, removed with all that it holds.
class ScratchFolder {
public:
  static llvm::Expected<ScratchFolder> create();

  ScratchFolder(ScratchFolder &&Other) noexcept : Path(std::exchange(Other.Path, {})) {}
  ScratchFolder &operator=(ScratchFolder &&) = delete;
  ~ScratchFolder() { remove(); }

  void remove();
  /// Leaves the folder to another owner.
  std::string release() { return std::exchange(Path, {}); }

  const std::string &path() const { return Path; }
  std::string file(const llvm::Twine &Name) const { return (Path + "/" + Name).str(); }

private:
  explicit ScratchFolder(std::string Path) : Path(std::move(Path)) {}

  std::string Path;
};

llvm::Expected<std::string> readFile(const llvm::Twine &Path);
llvm::Error writeFile(const llvm::Twine &Path, llvm::StringRef Bytes);

/// False for a file that cannot be read.
bool fileMentions(const llvm::Twine &Path, llvm::StringRef Text);

/// The paths in a folder that end in `Suffix`, sorted. None for a folder that cannot be read.
std::vector<std::string> filesIn(const llvm::Twine &Folder, llvm::StringRef Suffix);

/// A path that does not exist stays as it is.
std::string realPath(const llvm::Twine &Path);
/// `Folder` is a real path.
bool isInside(llvm::StringRef Folder, const llvm::Twine &Path);

/// A path below the folder that holds warpfit's `bin`, `include` and `lib`.
std::string installedPath(llvm::StringRef Relative);

} // namespace warpfit
