#include "warpfit/Support/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <cstdlib>

namespace warpfit {

llvm::Expected<ScratchFolder> ScratchFolder::create() {
  llvm::SmallString<128> Path;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, Path);
  // LLVM's own temporary files would replace every % in the folder's name.
  std::string Name = (Path + "/warpfit-XXXXXX").str();
  if (!mkdtemp(Name.data()))
    return llvm::createStringError("cannot make a temporary folder: " +
                                   llvm::errnoAsErrorCode().message());
  return ScratchFolder(realPath(Name));
}

void ScratchFolder::remove() {
  // A compiler that was interrupted may still be adding files.
  for (unsigned Tries = 0; Tries < 10 && llvm::sys::fs::exists(Path); ++Tries)
    std::ignore = llvm::sys::fs::remove_directories(Path);
}

llvm::Expected<std::string> readFile(const llvm::Twine &Path) {
  auto Buffer = llvm::MemoryBuffer::getFile(Path);
  if (!Buffer)
    return llvm::createFileError(Path, Buffer.getError());
  return (*Buffer)->getBuffer().str();
}

llvm::Error writeFile(const llvm::Twine &Path, llvm::StringRef Bytes) {
  std::error_code Failure;
  llvm::raw_fd_ostream Out(Path.str(), Failure);
  if (!Failure) {
    Out << Bytes;
    Out.close();
    Failure = Out.error();
    Out.clear_error();
  }
  return Failure ? llvm::createFileError(Path, Failure) : llvm::Error::success();
}

bool fileMentions(const llvm::Twine &Path, llvm::StringRef Text) {
  auto Buffer = llvm::MemoryBuffer::getFile(Path, false, /*RequiresNullTerminator=*/false);
  return Buffer && (*Buffer)->getBuffer().contains(Text);
}

std::vector<std::string> filesIn(const llvm::Twine &Folder, llvm::StringRef Suffix) {
  std::vector<std::string> Paths;
  std::error_code Failure;
  for (llvm::sys::fs::directory_iterator Entry(Folder, Failure), End; !Failure && Entry != End;
       Entry.increment(Failure))
    if (llvm::StringRef(Entry->path()).ends_with(Suffix))
      Paths.push_back(Entry->path());
  llvm::sort(Paths);
  return Paths;
}

std::string realPath(const llvm::Twine &Path) {
  llvm::SmallString<128> Real;
  return llvm::sys::fs::real_path(Path, Real) ? Path.str() : Real.str().str();
}

bool isInside(llvm::StringRef Folder, const llvm::Twine &Path) {
  return !Folder.empty() && llvm::StringRef(realPath(Path)).starts_with(Folder.str() + "/");
}

std::string installedPath(llvm::StringRef Relative) {
  std::string Program = llvm::sys::fs::getMainExecutable("", nullptr);
  llvm::StringRef Root = llvm::sys::path::parent_path(llvm::sys::path::parent_path(Program));
  return (Root + "/" + Relative).str();
}

} // namespace warpfit
