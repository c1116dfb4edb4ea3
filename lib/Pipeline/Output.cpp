#include "warpfit/Pipeline/Output.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <filesystem>

namespace warpfit {
namespace {

namespace fs = llvm::sys::fs;

struct PendingFile {
  fs::TempFile Copy;
  std::string Destination;
};

llvm::Error cannotWrite(const std::string &Path, std::error_code Cause) {
  return llvm::createFileError(Path,
                               llvm::createStringError("cannot write it: " + Cause.message()));
}

llvm::Error writeBeside(const std::string &Path, llvm::StringRef Bytes,
                        std::vector<PendingFile> &Pending) {
  std::error_code Failure;
  std::string Destination =
      std::filesystem::weakly_canonical(std::filesystem::absolute(Path), Failure);
  fs::file_status Old;
  bool Exists = !Failure && !fs::status(Destination, Old);
  if (Exists && !fs::is_regular_file(Old))
    return llvm::createFileError(Path,
                                 llvm::createStringError("cannot write it: not a regular file"));
  // A rename would get past a file's own protection.
  if (!Failure)
    Failure = Exists ? fs::access(Destination, fs::AccessMode::Write)
                     : fs::create_directories(llvm::sys::path::parent_path(Destination));
  if (Failure)
    return cannotWrite(Path, Failure);

  // TempFile fills in every % of its model, so the user's own name stays out of it.
  llvm::Expected<fs::TempFile> Copy =
      fs::TempFile::create(llvm::sys::path::parent_path(Destination) + "/.warpfit-%%%%%%%%");
  if (!Copy)
    return cannotWrite(Path, llvm::errorToErrorCode(Copy.takeError()));
  Pending.push_back({std::move(*Copy), Destination});
  llvm::raw_fd_ostream Out(Pending.back().Copy.FD, /*shouldClose=*/false);
  Out << Bytes;
  Out.flush();
  Failure = Out.error();
  Out.clear_error();
  if (!Failure && Exists)
    Failure = fs::setPermissions(Pending.back().Copy.FD, Old.permissions());
  return Failure ? cannotWrite(Path, Failure) : llvm::Error::success();
}

} // namespace

llvm::Error writeAll(const FileContents &Files) {
  std::vector<PendingFile> Pending;
  llvm::scope_exit DiscardRest([&] {
    for (PendingFile &Each : Pending)
      llvm::consumeError(Each.Copy.discard());
  });
  for (const auto &[Path, Bytes] : Files)
    if (llvm::Error Failure = writeBeside(Path, Bytes, Pending))
      return Failure;
  for (; !Pending.empty(); Pending.pop_back())
    if (llvm::Error Failure = Pending.back().Copy.keep(Pending.back().Destination))
      return cannotWrite(Pending.back().Destination, llvm::errorToErrorCode(std::move(Failure)));
  return llvm::Error::success();
}

} // namespace warpfit
