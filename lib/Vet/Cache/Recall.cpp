// An entry ends in a JSON object with the lines of the device code, and the stamps of other headers.
#include "Recall.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"

namespace warpfit {

namespace json = llvm::json;

unsigned Recalled::lineNow(const std::string &RealPath, unsigned Line) const {
  auto File = Moves.find(RealPath);
  return File != Moves.end() && File->second.contains(Line) ? File->second.at(Line) : Line;
}

Recall::Recall(CacheKey Given, const Compilation &Job, const DeviceIdentity &Identity)
    : Key(Given), Job(Job), Identity(Identity) {
  Key.addAll(Identity.Parts).addAll(Job.Steps).add(Job.Source).add(realPath(".")).add(Job.Nvcc);
  llvm::ErrorOr<std::string> HostCompiler = llvm::sys::findProgramByName(Job.HostCompiler);
  for (const std::string &Tool :
       {Job.Nvcc, Job.Toolkit + "/bin/ptxas", Job.Toolkit + "/nvvm/bin/cicc",
        HostCompiler ? *HostCompiler : Job.HostCompiler})
    Key.add(stampOf(Tool));
}

/// Returns false if lines that were one have come apart, or the other way round.
static bool findMoves(llvm::ArrayRef<unsigned> Old, llvm::ArrayRef<Location> New, Recalled &Found) {
  decltype(Found.Moves) Forth, Back;
  for (auto [From, To] : llvm::zip(Old, New))
    if (Forth[To.File].try_emplace(From, To.Line).first->second != To.Line ||
        Back[To.File].try_emplace(To.Line, From).first->second != From)
      return false;
  for (auto &[File, Lines] : Forth)
    Found.Moves[realPath(File)].merge(Lines);
  return true;
}

std::optional<Recalled> Recall::find() const {
  std::optional<std::vector<std::string>> Parts = Store ? Store->find(Key) : std::nullopt;
  if (!Parts || Parts->empty())
    return std::nullopt;
  json::Value Json = llvm::expectedToOptional(json::parse(Parts->back())).value_or(nullptr);
  Parts->pop_back();
  json::Path::Root Root;
  json::ObjectMapper Fields(Json, Root);
  std::vector<unsigned> Lines;
  std::map<std::string, std::string> Stamps;
  Recalled Found{std::move(*Parts)};
  if (!Fields || !Fields.map("lines", Lines) || !Fields.map("headers", Stamps) ||
      !findMoves(Lines, Identity.Lines, Found))
    return std::nullopt;
  for (const auto &[Path, Stamp] : Stamps) {
    if (stampOf(Path) != Stamp || Job.Unsaved.contains(Path))
      return std::nullopt;
    Found.Headers.insert(Path);
  }
  return Found;
}

void Recall::keep(std::vector<std::string> Parts, const std::set<std::string> &Headers,
                  const FileContents &Replaced) const {
  // A file may have been saved between Clang's reading and nvcc's.
  auto HasChanged = [&](const auto &File) {
    return !Replaced.contains(File.first) && !Job.Unsaved.contains(File.first) &&
           llvm::expectedToOptional(readFile(File.first)) != File.second;
  };
  if (!Store || llvm::any_of(Identity.Files, HasChanged))
    return;
  json::Object Stamps;
  for (const std::string &Each : Headers)
    if (std::string Path = realPath(Each); !Identity.Files.contains(Path)) {
      if (Job.Unsaved.contains(Path) || !json::isUTF8(Path))
        return;
      Stamps[Path] = stampOf(Path);
    }
  json::Array Lines(llvm::map_range(Identity.Lines, std::mem_fn(&Location::Line)));
  Parts.push_back(llvm::formatv("{0}", json::Value(json::Object{{"lines", std::move(Lines)},
                                                                {"headers", std::move(Stamps)}})));
  Store->keep(Key, Parts);
}

} // namespace warpfit
