#include "HeaderCopies.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace warpfit {

namespace path = llvm::sys::path;

static std::string beside(llvm::StringRef File, llvm::StringRef Relative) {
  llvm::SmallString<128> Joined = path::parent_path(File);
  path::append(Joined, Relative);
  path::remove_dots(Joined, /*remove_dot_dot=*/true);
  return Joined.str().str();
}

HeaderCopies::HeaderCopies(const Unit &Parsed, llvm::StringRef Output)
    : Parsed(Parsed), Output(Output) {
  const clang::SourceManager &Sources = Parsed.sources();
  Span Main = spanAt(Parsed, Sources.getLocForStartOfFile(Sources.getMainFileID()));
  Source = Main.Path;
  Contents[Source] = Main.Bytes;
  for (const Inclusion &Each : Parsed.log().Inclusions) {
    if (Each.IsSystem)
      continue;
    Span File = spanAt(Parsed, Sources.getLocForStartOfFile(Sources.translateFile(Each.File)));
    Contents[File.Path.str()] = File.Bytes;
    Edges.push_back(
        {spanAt(Parsed, Each.Directive).Path.str(), File.Path.str(), Each.Written, Each.IsAngled});
  }
}

/// Adds the files that lead to these, and those that a copy finds only beside itself. The source's
/// own folder is on the include path, so what lies there needs no copy.
std::set<std::string> HeaderCopies::filesToCopy(std::set<std::string> Files) const {
  Files.insert(Source);
  for (size_t Known = 0; Known != Files.size();) {
    Known = Files.size();
    for (const Edge &Each : Edges) {
      bool IsNeighbour = !Each.IsAngled &&
                         path::parent_path(Each.Includer) != path::parent_path(Source) &&
                         llvm::sys::fs::exists(beside(Each.Includer, Each.Written));
      if (Files.contains(Each.Included) || (IsNeighbour && Files.contains(Each.Includer)))
        Files.insert({Each.Includer, Each.Included});
    }
  }
  return Files;
}

bool HeaderCopies::isNamedInSkippedInclude(llvm::StringRef Path) const {
  const llvm::Regex Directive("#[ \t]*include[^\n]*[/\"<]" +
                              llvm::Regex::escape(path::filename(Path)));
  return llvm::any_of(Parsed.log().Skipped, [&](clang::SourceRange Skipped) {
    Span Text = spanAt(Parsed, Skipped.getBegin()).through(spanAt(Parsed, Skipped.getEnd()));
    return Directive.match(Text.text());
  });
}

std::optional<std::map<std::string, std::string>>
HeaderCopies::placeCopies(std::set<std::string> Changed) const {
  std::set<std::string> Files = filesToCopy(std::move(Changed));
  std::map<std::string, std::string> Places = {{Source, Output}};
  std::set<std::string> Taken = {beside(Output, path::filename(Output))};
  // A file is included only after its includer was, so one pass in order places them all.
  for (const Edge &Each : Edges) {
    if (!Files.contains(Each.Included))
      continue;
    auto Includer = Places.find(Each.Includer);
    if (Includer == Places.end() || Each.IsAngled || path::is_absolute(Each.Written) ||
        isNamedInSkippedInclude(Each.Included))
      return std::nullopt;
    std::string Place = beside(Includer->second, Each.Written), Folder = beside(Output, ".");
    llvm::StringRef Inside = Place;
    auto Overwrites = [&](const auto &Original) {
      return llvm::sys::fs::equivalent(Place, Original.first);
    };
    auto [Known, IsNew] = Places.try_emplace(Each.Included, Place);
    if (!Inside.consume_front(Folder.empty() ? "" : Folder + "/") || Inside.starts_with("..") ||
        Known->second != Place || (IsNew && !Taken.insert(Place).second) ||
        llvm::any_of(Contents, Overwrites))
      return std::nullopt;
  }
  return Places;
}

FileContents HeaderCopies::filesFor(const FileContents &Changed) const {
  auto Paths = llvm::make_first_range(Changed);
  FileContents Files;
  for (const auto &[Path, Place] :
       placeCopies({Paths.begin(), Paths.end()}).value_or(FileContents{{Source, Output}}))
    Files[Place] = Changed.contains(Path) ? Changed.at(Path) : Contents.at(Path).str();
  return Files;
}

} // namespace warpfit
