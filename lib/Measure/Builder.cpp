#include "Builder.h"

#include "warpfit/Support/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <filesystem>

namespace warpfit {
namespace {

namespace fs = llvm::sys::fs;
using llvm::StringRef;
using llvm::sys::path::filename;

constexpr size_t ShownBytes = 4000;

std::string pathWith(std::initializer_list<StringRef> OwnFolders) {
  return "PATH=" + llvm::join(llvm::map_range(OwnFolders, installedPath), ":") + ":" +
         variable("PATH");
}

/// The wrapper names a report after its source, and adds a hash.
StringRef sourceNameOf(StringRef Report) { return filename(Report).rsplit('-').first; }

bool isProgram(const std::string &Path) {
  llvm::file_magic Kind;
  return llvm::is_contained({".ptx", ".fatbin"}, llvm::sys::path::extension(Path)) ||
         (!llvm::identify_magic(Path, Kind) && (Kind == llvm::file_magic::elf_executable ||
                                                Kind == llvm::file_magic::elf_shared_object));
}

std::error_code copy(const std::string &From, const std::filesystem::path &To) {
  std::error_code Failure = fs::create_directories(To.parent_path().string());
  if (!Failure)
    std::filesystem::copy(From, To, std::filesystem::copy_options::copy_symlinks, Failure);
  return Failure;
}

} // namespace

Builder::Builder(const TuneRequest &Wanted, const Bundle &Into, const ScratchFolder &Scratch)
    : Wanted(Wanted), Into(Into), Scratch(Scratch), Steering(Scratch.path()),
      Variables{Steering.assignment(), "CCACHE_DISABLE=1", "SCCACHE_RECACHE=1", pathWith({"bin"})} {
  // The clock of files is coarser than that of the system.
  fs::file_status Marker;
  std::ignore = fs::status(Into.path() + "/run", Marker);
  Start = Marker.getLastModificationTime();
}

Builder::~Builder() {
  if (!IsTrial)
    return;
  removeOutputsOf([](StringRef) { return true; });
  using enum std::filesystem::copy_options;
  std::error_code Ignored;
  std::filesystem::copy(Into.folderOf(0) + "/programs", ".",
                        recursive | overwrite_existing | skip_symlinks, Ignored);
}

void Builder::removeOutputsOf(llvm::function_ref<bool(StringRef)> IsStale) const {
  for (const auto &[Source, Output] : Steering.outputs())
    if (IsStale(filename(Source)) && fs::is_regular_file(Output))
      std::ignore = fs::remove(Output);
  for (const std::string &Each : filesIn(Steering.findings(), ".json"))
    if (IsStale(sourceNameOf(Each)))
      std::ignore = fs::remove(Each);
}

llvm::Error Builder::run() {
  Words Command = {"sh", "-c", Wanted.Build};
  if (Wanted.Build.empty()) {
    Command = {installedPath("bin/warpfit-nvcc"), Wanted.Analysis.Source};
    llvm::append_range(Command, Wanted.Analysis.Flags);
    Command.insert(Command.end(), {"-o", Scratch.file("program")});
  }
  Ending Done = Child(Scratch, Command, Variables).wait();
  if (Done.Status != 0)
    return llvm::createStringError(
        "the build fails:\n" + StringRef(Done.Output + Done.Errors).take_back(ShownBytes).trim());
  if (Wanted.Build.empty() && !fs::can_execute(Scratch.file("program")))
    return llvm::createStringError("these flags do not make a program of the source");
  return llvm::Error::success();
}

llvm::Error Builder::buildPlain() {
  if (llvm::Error Failure = run(); Failure || !Steering.outputs().empty())
    return Failure;
  // The build was up to date, or names only nvcc.
  Variables.back() = pathWith({"share/warpfit/bin", "bin"});
  Variables.push_back("MAKEFLAGS=" + variable("MAKEFLAGS") + " -B");
  llvm::Error Failure = run();
  Variables.pop_back();
  if (Failure || !Steering.outputs().empty())
    return Failure;
  return llvm::createStringError(
      "the build compiles no kernel through warpfit-nvcc. It has to compile every source, as "
      "'make -B NVCC=warpfit-nvcc' does, or 'cmake --build --clean-first' with the wrapper as "
      "launcher");
}

std::set<std::string> Builder::staleUnder(const TunedKernels &Decided) {
  std::map<std::string, std::string> Now;
  for (const TunedKernel &Each : Decided)
    Now[Each.Code] += textOf({Each});
  std::set<std::string> Stale;
  if (!IsTrial)
    for (const auto &[Source, Output] : Steering.outputs())
      Stale.insert(filename(Source).str());
  for (const auto &[Code, Sources] : Holders)
    if (Now[Code] != Previous[Code])
      Stale.insert(Sources.begin(), Sources.end());
  Previous = std::move(Now);
  return Stale;
}

llvm::Expected<Report> Builder::buildWith(const TunedKernels &Decided) {
  Words Options = Wanted.Options;
  Options.push_back("--decisions=" + Scratch.file("decisions"));
  if (fs::exists(Into.profileFile()))
    Options.push_back("--profile=" + Into.profileFile());
  std::set<std::string> Stale = staleUnder(Decided);
  removeOutputsOf([&](StringRef Name) { return Stale.contains(Name.str()); });
  bool IsFirst = !std::exchange(IsTrial, true);
  if (llvm::Error Failure = llvm::joinErrors(writeFile(Scratch.file("decisions"), textOf(Decided)),
                                             Steering.setOptions(Options)))
    return Failure;
  if (llvm::Error Failure = run())
    return Failure;

  Report All;
  for (const std::string &File : filesIn(Steering.findings(), ".json")) {
    llvm::Expected<Report> Own = readReport(File, allPasses());
    if (!Own)
      return Own.takeError();
    for (const Finding &Each : Own->Findings)
      Holders[Each.Code].insert(sourceNameOf(File).str());
    Stale.erase(sourceNameOf(File).str());
    All.add(*Own);
  }
  // A build system compiles some sources only once, to probe the compiler.
  if (!Stale.empty() && (!IsFirst || filesIn(Steering.findings(), ".json").empty()))
    return llvm::createStringError("the build does not compile '" + *Stale.begin() +
                                   "' again when its object is gone");
  return All;
}

llvm::Error Builder::keepAs(size_t Build) const {
  std::string Folder = Into.folderOf(Build);
  if (Wanted.Build.empty())
    return llvm::errorCodeToError(copy(Scratch.file("program"), Folder + "/program"));
  std::error_code Failure;
  for (fs::recursive_directory_iterator Entry(".", Failure, /*follow_symlinks=*/false), End;
       Entry != End; Entry.increment(Failure)) {
    const std::string &Path = Entry->path();
    llvm::ErrorOr<fs::basic_file_status> Status = Entry->status();
    if (llvm::is_contained({".git", "CMakeFiles"}, filename(Path)) || realPath(Path) == Into.path())
      Entry.no_push();
    else if (Status && Status->getLastModificationTime() >= Start && fs::is_regular_file(Path) &&
             isProgram(Path))
      if (std::error_code Cause = copy(Path, std::filesystem::path(Folder) / "programs" / Path))
        return llvm::createFileError(Path, Cause);
  }
  if (!fs::exists(Folder))
    return llvm::createStringError("the build leaves no program below the current folder");
  return llvm::Error::success();
}

} // namespace warpfit
