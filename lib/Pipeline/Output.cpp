#include "warpfit/Pipeline/Output.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

#include <filesystem>

namespace warpfit {
namespace {

namespace fs = llvm::sys::fs;

struct PendingFile {
  std::string Copy;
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

  std::string Copy = llvm::formatv("{0}/.warpfit-{1:x-}", llvm::sys::path::parent_path(Destination),
                                   llvm::sys::Process::GetRandomNumber());
  llvm::raw_fd_ostream Out(Copy, Failure, fs::CD_CreateNew);
  if (Failure)
    return cannotWrite(Path, Failure);
  Pending.push_back({Copy, Destination});
  llvm::sys::RemoveFileOnSignal(Copy);
  if (Exists)
    Failure = fs::setPermissions(Copy, Old.permissions());
  Out << Bytes;
  Out.close();
  Failure = Failure ? Failure : Out.error();
  Out.clear_error();
  return Failure ? cannotWrite(Path, Failure) : llvm::Error::success();
}

} // namespace

llvm::Error writeAll(const FileContents &Files) {
  std::vector<PendingFile> Pending;
  llvm::scope_exit DiscardRest([&] {
    for (PendingFile &Each : Pending)
      std::ignore = fs::remove(Each.Copy);
  });
  for (const auto &[Path, Bytes] : Files)
    if (llvm::Error Failure = writeBeside(Path, Bytes, Pending))
      return Failure;
  for (; !Pending.empty(); Pending.pop_back())
    if (std::error_code Failure = fs::rename(Pending.back().Copy, Pending.back().Destination))
      return cannotWrite(Pending.back().Destination, Failure);
  return llvm::Error::success();
}

} // namespace warpfit
