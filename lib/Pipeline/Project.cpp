#include "warpfit/Pipeline/Project.h"

#include "warpfit/Nvcc/ChildAnalysis.h"
#include "warpfit/Nvcc/Listing.h"

#include "clang/Tooling/ArgumentsAdjusters.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ThreadPool.h"

#include <filesystem>
#include <mutex>

namespace warpfit {
namespace {

constexpr llvm::StringLiteral DeviceFilesName = "device-files";

struct Member {
  const CompileCommand *Command = nullptr;
  Outcome Result;
  /// Empty if the analysis succeeded, or was not wanted.
  std::string Error;
  bool IsStale = true;
  bool KnowsFiles = false;

  std::string pathOf(const std::string &Name) const {
    return std::filesystem::path(Command->Folder) / Name;
  }
};

llvm::Error readOutcome(const Overlay &From, Member &Own) {
  std::string Files;
  if (llvm::Error Failure =
          llvm::joinErrors(llvm::joinErrors(readReport(From.findingsFile(), allPasses())
                                                .moveInto(static_cast<Report &>(Own.Result)),
                                            From.read().moveInto(Own.Result.Files)),
                           readFile(From.file(DeviceFilesName)).moveInto(Files)))
    return Failure;
  if (llvm::Error Failure = Fingerprints::read(From.fingerprintsFile()).moveInto(Own.Result.Read))
    return Failure;
  for (llvm::StringRef Each : llvm::split(Files, '\0'))
    Own.Result.DeviceFiles.insert(Each.str());
  return llvm::Error::success();
}

llvm::Error analyze(Member &Own, llvm::ArrayRef<std::string> Options,
                    const std::set<std::string> &Frozen) {
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  const CompileCommand &Given = *Own.Command;
  ChildAnalysis Job{Given.Source, Options, Given.Words.front(),
                    llvm::ArrayRef(Given.Words).drop_front(), Given.Folder};
  for (const std::string &Each : Frozen)
    Job.Options.push_back("--freeze=" + Each);
  if (AnalysisEnding Done = Job.run(*Scratch); !Done.Failure.empty())
    return llvm::createStringError(Done.Report);
  return readOutcome(Overlay(overlaysIn(*Scratch), Own.pathOf(Given.Source)), Own);
}

/// Nothing is known of what such a source does with a header, so it counts as using them all.
void listHeaders(Member &Own) {
  namespace tooling = clang::tooling;
  Words Command = tooling::combineAdjusters(tooling::getClangStripOutputAdjuster(),
                                            tooling::getClangStripDependencyFileAdjuster())(
      Own.Command->Words, "");
  llvm::erase_if(Command, [](llvm::StringRef Each) { return Each == "-c" || Each == "-dc"; });
  Command.emplace_back("-E");
  if (std::optional<ScratchFolder> Scratch = llvm::expectedToOptional(ScratchFolder::create()))
    for (const std::string &Each :
         includedFiles(Child(*Scratch, Command, {}, {}, Own.Command->Folder).wait().Output))
      Own.Result.DeviceFiles.insert(realPath(Own.pathOf(Each)));
}

/// Shows its progress if standard error is a terminal.
void forEachInParallel(llvm::ArrayRef<Member *> Members, llvm::function_ref<void(Member &)> Work) {
  llvm::DefaultThreadPool Pool;
  std::mutex Printing;
  size_t Done = 0;
  auto Show = [&](const llvm::Twine &Text) {
    if (llvm::errs().is_displayed())
      llvm::errs() << "\r\033[K" << Text;
  };
  for (Member *Each : Members)
    Pool.async([&, Each] {
      Work(*Each);
      std::scoped_lock Lock(Printing);
      Show(llvm::formatv("[{0}/{1}] {2}", ++Done, Members.size(),
                         llvm::StringRef(Each->Command->Source).take_back(60)));
    });
  Pool.wait();
  Show("");
}

bool disagree(const Member &Editor, const std::string &Path, const Member &Other) {
  auto Own = Other.Result.Files.find(Path);
  return Own == Other.Result.Files.end() ? Other.Result.DeviceFiles.contains(Path)
                                         : Own->second != Editor.Result.Files.at(Path);
}

/// Freezes the files over which sources disagree, and marks those sources that changed one.
void freezeContested(std::vector<Member> &Members, std::set<std::string> &Frozen) {
  std::set<std::string> Contested;
  for (const Member &Editor : Members)
    for (const std::string &Path : llvm::make_first_range(Editor.Result.Files)) {
      // An edit to a header brings an #include into the source, even into a frozen one.
      if (Frozen.contains(Path))
        Contested.insert(llvm::make_first_range(Editor.Result.Files).begin(),
                         llvm::make_first_range(Editor.Result.Files).end());
      if (llvm::any_of(Members, [&](const Member &Other) { return disagree(Editor, Path, Other); }))
        Contested.insert(Path);
    }
  for (Member &Each : Members)
    Each.IsStale = llvm::any_of(llvm::make_first_range(Each.Result.Files),
                                [&](const std::string &Path) { return Contested.contains(Path); });
  Frozen.merge(Contested);
}

std::vector<Member *> select(std::vector<Member> &Members,
                             llvm::function_ref<bool(const Member &)> Wanted) {
  std::vector<Member *> Selected;
  for (Member &Each : Members)
    if (Wanted(Each))
      Selected.push_back(&Each);
  return Selected;
}

} // namespace

ProjectOutcome analyzeProject(llvm::ArrayRef<CompileCommand> Commands,
                              llvm::ArrayRef<std::string> Options) {
  std::vector<Member> Members;
  for (const CompileCommand &Each : Commands)
    Members.push_back({.Command = &Each, .IsStale = Each.IsAnalyzed});
  std::set<std::string> Frozen;
  auto IsStale = std::mem_fn(&Member::IsStale);
  while (llvm::any_of(Members, IsStale)) {
    forEachInParallel(select(Members, IsStale), [&](Member &Own) {
      Own.Result = {};
      Own.Error = llvm::toString(analyze(Own, Options, Frozen));
      Own.KnowsFiles = Own.Error.empty();
    });
    if (llvm::any_of(Members, [](const Member &Each) { return !Each.Result.Files.empty(); }))
      forEachInParallel(select(Members, std::not_fn(&Member::KnowsFiles)), [](Member &Own) {
        listHeaders(Own);
        Own.KnowsFiles = true;
      });
    freezeContested(Members, Frozen);
  }

  ProjectOutcome All;
  for (Member &Each : Members) {
    All.Sources += Each.Command->IsAnalyzed ? 1 : 0;
    All.add(Each.Result);
    All.Files.merge(Each.Result.Files);
    All.Read.add(Each.Result.Read);
    if (!Each.Error.empty())
      All.Errors.push_back(Each.Error);
  }
  return All;
}

llvm::Error writeOverlay(const Outcome &Result, const std::string &Root,
                         const std::string &Source) {
  Report Said = Result;
  useRealPaths(Said);
  std::string Json;
  llvm::raw_string_ostream Out(Json);
  printJson(Said, Out);

  Overlay To(Root, Source);
  if (llvm::Error Failure = To.write(Result.Files))
    return Failure;
  std::set<std::string> Notices;
  for (const Finding &Each : Result.Findings)
    if (Each.IsOutgrown)
      Notices.insert(llvm::formatv("warpfit: {0}:{1}: {2}\n", Each.Where.File, Each.Where.Line,
                                   outgrownRemarkOn(Each).Text));
  for (const Notice &Each : Result.Notices)
    if (Each.Is == Notice::Kind::Warning)
      Notices.insert("warpfit: " + Each.place() + ": " + Each.Text + "\n");
  if (llvm::Error Failure = llvm::joinErrors(Result.Read.write(To.fingerprintsFile()),
                                             writeFile(To.noticesFile(), llvm::join(Notices, ""))))
    return Failure;
  return llvm::joinErrors(writeFile(To.findingsFile(), Json),
                          writeFile(To.file(DeviceFilesName),
                                    llvm::join(Result.DeviceFiles, llvm::StringRef("\0", 1))));
}

} // namespace warpfit
