#include "Commands.h"

#include "warpfit/Pipeline/Includers.h"
#include "warpfit/Support/Files.h"

#include "llvm/Support/Chrono.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace warpfit {
namespace {

namespace fs = llvm::sys::fs;
using llvm::StringRef;
using llvm::sys::path::parent_path;

/// A workspace can be a whole home folder.
constexpr size_t MaxFolderEntries = 20'000;

std::string findDatabase(const Settings &Given, StringRef Path) {
  if (!Given.BuildFolder.empty())
    return Given.BuildFolder + "/compile_commands.json";
  for (StringRef Folder = parent_path(Path); !Folder.empty(); Folder = parent_path(Folder))
    for (StringRef Below : {"/compile_commands.json", "/build/compile_commands.json"})
      if (fs::exists(Folder + Below))
        return (Folder + Below).str();
  return "";
}

/// The closest first. A build that has no nvcc in it, or is being written, counts as none.
llvm::Expected<std::vector<CompileCommand>> knownCommands(const Settings &Given, StringRef Path) {
  std::vector<CompileCommand> Commands;
  if (std::string Database = findDatabase(Given, Path); !Database.empty())
    if (llvm::Error Failure = readDatabase(Database, {}).moveInto(Commands)) {
      if (!Given.BuildFolder.empty())
        return Failure;
      llvm::errs() << "warpfit-lsp: using default flags: " << llvm::toString(std::move(Failure))
                   << '\n';
    }
  llvm::erase_if(Commands, std::not_fn(&CompileCommand::IsAnalyzed));
  for (CompileCommand &Each : Commands)
    llvm::append_range(Each.Words, Given.Flags);
  sortByCloseness(Commands, Path);
  return Commands;
}

std::string rootOf(const Settings &Given, const std::string &Path) {
  return isInside(Given.Root, Path) ? Given.Root : parent_path(Path).str();
}

/// For a source that the build does not know, the flags of the closest one that it does.
CompileCommand guessCommand(const Settings &Given, llvm::ArrayRef<CompileCommand> Known,
                            const std::string &Source) {
  if (!Known.empty())
    return {Known.front().Folder, Source, Known.front().Words};
  std::string Root = rootOf(Given, Source);
  CompileCommand Guess{fs::is_directory(Root) ? Root : "/", Source, {findNvcc()}};
  if (Given.Flags.empty())
    Guess.Words.insert(Guess.Words.end(), {"-arch=sm_90", "--extended-lambda",
                                           "--expt-relaxed-constexpr", "-I.", "-Iinclude"});
  llvm::append_range(Guess.Words, Given.Flags);
  return Guess;
}

/// The open ones first, then the closest.
std::vector<CompileCommand> nearbySources(const Settings &Given,
                                          llvm::ArrayRef<CompileCommand> Known,
                                          const std::string &Path, const FileContents &Open) {
  std::vector<CompileCommand> Sources;
  std::error_code Failure;
  size_t Seen = 0;
  for (fs::recursive_directory_iterator
           Entry(rootOf(Given, Path), Failure, /*follow_symlinks=*/false),
       End;
       Entry != End && ++Seen < MaxFolderEntries; Entry.increment(Failure))
    if (llvm::sys::path::filename(Entry->path()).starts_with("."))
      Entry.no_push();
    else if (StringRef(Entry->path()).ends_with(".cu"))
      Sources.push_back(guessCommand(Given, Known, Entry->path()));
  sortByCloseness(Sources, Path);
  for (const std::string &Each : llvm::make_first_range(Open))
    if (StringRef(Each).ends_with(".cu"))
      Sources.insert(Sources.begin(), guessCommand(Given, Known, Each));
  return Sources;
}

llvm::Expected<Outcome> analyzeWith(const CompileCommand &Command, Request &Wanted) {
  if (std::error_code Failure = fs::set_current_path(Command.Folder))
    return llvm::createFileError(Command.Folder, Failure);
  if (StringRef(Command.Words.front()).contains('/'))
    setenv("WARPFIT_NVCC", Command.Words.front().c_str(), /*replace=*/1);
  Wanted.Source = Command.sourcePath();
  Wanted.Flags = llvm::ArrayRef(Command.Words).drop_front();
  return analyze(Wanted);
}

} // namespace

std::string databaseStamp(const Settings &Given, const std::string &Path) {
  std::string Database = findDatabase(Given, Path);
  fs::file_status Status;
  std::ignore = fs::status(Database, Status);
  return llvm::formatv("{0} {1}", Database, Status.getLastModificationTime());
}

llvm::Expected<Outcome> analyzeOpenFile(const Settings &Given, const std::string &Path,
                                        Request Wanted) {
  llvm::Expected<std::vector<CompileCommand>> Known = knownCommands(Given, Path);
  if (!Known)
    return Known.takeError();
  Wanted.Profile = Given.Profile;
  bool IsSource = StringRef(Path).ends_with(".cu");
  std::vector<CompileCommand> Nearby;
  const CompileCommand *Includer = commandThatReaches(Path, *Known, Wanted.Unsaved);
  if (!Includer && !IsSource) {
    Nearby = nearbySources(Given, *Known, Path, Wanted.Unsaved);
    Includer = commandThatReaches(Path, Nearby, Wanted.Unsaved);
  }
  if (Includer)
    if (llvm::Expected<Outcome> Result = analyzeWith(*Includer, Wanted);
        !Result || Result->Inputs.contains(Path))
      return Result;

  // Clients also send C++ files that have nothing to do with CUDA.
  StringRef Text = Wanted.Unsaved.at(Path);
  if (!IsSource && !Text.contains("__global__"))
    return Outcome{};
  return analyzeWith(guessCommand(Given, *Known, Path), Wanted);
}

} // namespace warpfit
