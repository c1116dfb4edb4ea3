#include "Bundle.h"

#include "warpfit/Pipeline/Output.h"

#include "llvm/Support/FileSystem.h"

#include <filesystem>

namespace warpfit {

namespace fs = llvm::sys::fs;

Bundle::Bundle(const std::string &Folder)
    : Folder(std::filesystem::weakly_canonical(std::filesystem::absolute(Folder))) {}

llvm::Error Bundle::create(const TuneRequest &Wanted) const {
  std::error_code Failure;
  if (fs::directory_iterator(Folder, Failure) != fs::directory_iterator())
    return llvm::createStringError("'" + Folder + "' is not empty");
  constexpr const char *Timer = "lib/warpfit/libwarpfit-timer.so";
  if (!fs::exists(installedPath(Timer)))
    return llvm::createStringError("this warpfit cannot tune, because it was built without CUPTI");

  FileContents Files = {{Folder + "/command", Wanted.Command + "\n"}, {Folder + "/files", ""}};
  for (const std::string &Each : Wanted.Compared.Files) {
    if (fs::exists(Each) && !fs::is_regular_file(Each))
      return llvm::createStringError("'" + Each + "' is not a file, and cannot be compared");
    Files[Folder + "/files"] += Each + '\0';
  }
  std::map<std::string, std::string> Copies = {
      {Folder + "/" + Timer, installedPath(Timer)},
      {Folder + "/bin/warpfit", installedPath("bin/warpfit")},
      {Folder + "/run", installedPath("share/warpfit/time-builds")}};
  if (!Wanted.Analysis.Profile.empty())
    Copies[profileFile()] = Wanted.Analysis.Profile;
  for (const auto &[To, From] : Copies)
    if (llvm::Error Unread = readFile(From).moveInto(Files[To]))
      return Unread;
  if (llvm::Error Unwritten = writeAll(Files))
    return Unwritten;
  for (const char *Program : {"/run", "/bin/warpfit"})
    if (Failure =
            fs::setPermissions(Folder + Program, fs::all_read | fs::all_exe | fs::owner_write);
        Failure)
      return llvm::createFileError(Folder + Program, Failure);
  return llvm::Error::success();
}

std::vector<std::string> Bundle::runsOf(size_t Build) const {
  std::vector<std::string> Runs;
  for (std::string Next; fs::exists(
           (Next = folderOf(Build) + "/run-" + std::to_string(Runs.size() + 1)) + "/status");)
    Runs.push_back(Next);
  return Runs;
}

llvm::Expected<std::optional<TimeProfile>> Bundle::profile() const {
  if (!fs::exists(profileFile()))
    return std::nullopt;
  return readProfile(profileFile());
}

llvm::Error Bundle::time(std::optional<size_t> Build, const ScratchFolder &Scratch) const {
  Words Command = {Folder + "/run"};
  if (Build) {
    Command.push_back("build-" + std::to_string(*Build));
    std::ignore = fs::create_directories(folderOf(*Build));
  }
  // Status 1 is for a command that fails, which the runs themselves show.
  if (Ending Done = Child(Scratch, Command).wait(); Done.Status > 1)
    return llvm::createStringError("the timing did not end: " +
                                   llvm::StringRef(Done.Errors).trim());
  return llvm::Error::success();
}

} // namespace warpfit
