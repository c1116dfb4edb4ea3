#include "warpfit/Pipeline/Project.h"
#include "warpfit/Support/Files.h"
#include "warpfit/Support/Json.h"

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/Support/Path.h"

#include <filesystem>

namespace warpfit {

std::string CompileCommand::sourcePath() const {
  return realPath((std::filesystem::path(Folder) / Source).string());
}

static bool isNvcc(llvm::StringRef Word) {
  return llvm::is_contained({"nvcc", "warpfit-nvcc"}, llvm::sys::path::filename(Word));
}

static bool compilesCuda(const CompileCommand &Entry) {
  std::string Line = llvm::join(Entry.Words, " ") + " ";
  return isNvcc(Entry.Words.front()) &&
         (llvm::StringRef(Entry.Source).ends_with(".cu") ||
          llvm::StringRef(Line).contains("-x cu ") || llvm::StringRef(Line).contains("-x=cu "));
}

llvm::Expected<std::vector<CompileCommand>> readDatabase(const std::string &BuildFolder,
                                                         llvm::ArrayRef<std::string> Wanted) {
  std::string Path = llvm::StringRef(BuildFolder).ends_with(".json")
                         ? BuildFolder
                         : BuildFolder + "/compile_commands.json";
  llvm::Expected<std::string> Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  // Clang's reader stops at damage without a word, and so would drop the remaining sources.
  llvm::StringRef Whole = withoutByteOrderMark(*Text);
  if (llvm::Error Damage = llvm::json::parse(asUtf8(Whole)).takeError())
    return llvm::createFileError(Path, std::move(Damage));
  std::string Problem;
  auto Database = clang::tooling::JSONCompilationDatabase::loadFromBuffer(
      *Text, Problem, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!Database)
    return llvm::createFileError(Path, llvm::createStringError(Problem));

  std::set<std::string> Asked, Missing;
  for (const std::string &Each : Wanted)
    Asked.insert(realPath(Each));
  Missing = Asked;
  std::vector<CompileCommand> Commands;
  for (const clang::tooling::CompileCommand &Each : Database->getAllCompileCommands()) {
    CompileCommand Entry{Each.Directory, Each.Filename, Each.CommandLine};
    // Launchers come before nvcc.
    for (size_t Words = 0; Words < 3 && Entry.Words.size() > 1 && isNvcc(Entry.Words[1]); ++Words)
      Entry.Words.erase(Entry.Words.begin());
    if (Entry.Words.empty())
      continue;
    std::string Real = Entry.sourcePath();
    Entry.IsAnalyzed = compilesCuda(Entry) && (Asked.empty() || Asked.contains(Real));
    if (Entry.IsAnalyzed)
      Missing.erase(Real);
    Commands.push_back(Entry);
  }
  if (!Missing.empty() || llvm::none_of(Commands, std::mem_fn(&CompileCommand::IsAnalyzed)))
    return llvm::createFileError(
        Path, llvm::createStringError("it has no nvcc command for " +
                                      (Missing.empty() ? "a CUDA source" : *Missing.begin())));
  return Commands;
}

} // namespace warpfit
