// An entry is a JSON object, and then the PTX of each target.
#include "BuildCache.h"

#include "warpfit/Support/Cache.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"

namespace warpfit {

namespace json = llvm::json;
using llvm::StringRef;

static json::Value toJSON(const KernelResources &Used) {
  return json::Object{{"symbol", Used.Symbol},       {"gpu", Used.Gpu.name()},
                      {"registers", Used.Registers}, {"local", Used.LocalBytes},
                      {"shared", Used.SharedBytes},  {"loads", Used.LoadsPerByte},
                      {"code", Used.CodeBytes}};
}

static bool fromJSON(const json::Value &Json, KernelResources &Used, json::Path At) {
  json::ObjectMapper Fields(Json, At);
  std::string Gpu;
  bool IsWhole = Fields && Fields.map("symbol", Used.Symbol) && Fields.map("gpu", Gpu) &&
                 Fields.map("registers", Used.Registers) && Fields.map("local", Used.LocalBytes) &&
                 Fields.map("shared", Used.SharedBytes) && Fields.map("loads", Used.LoadsPerByte) &&
                 Fields.map("code", Used.CodeBytes);
  Used.Gpu = Architecture::named(Gpu).value_or(Architecture());
  return IsWhole;
}

namespace {

/// For each file, the line that each of its lines has moved to.
using Moves = std::map<std::string, std::map<unsigned, unsigned>>;

CacheKey keyOf(const Compilation &Job, const DeviceIdentity &Identity) {
  CacheKey Key("device build");
  Key.addAll(Identity.Parts).addAll(Job.Steps).add(Job.Source).add(realPath(".")).add(Job.Nvcc);
  llvm::ErrorOr<std::string> HostCompiler = llvm::sys::findProgramByName(Job.HostCompiler);
  for (const std::string &Tool :
       {Job.Nvcc, Job.Toolkit + "/bin/ptxas", Job.Toolkit + "/nvvm/bin/cicc",
        HostCompiler ? *HostCompiler : Job.HostCompiler})
    Key.add(stampOf(Tool));
  return Key;
}

/// Nothing if lines that were one have come apart, or the other way round.
std::optional<Moves> movesBetween(llvm::ArrayRef<unsigned> Old, llvm::ArrayRef<Location> New) {
  Moves Forth, Back;
  for (auto [From, To] : llvm::zip(Old, New))
    if (Forth[To.File].try_emplace(From, To.Line).first->second != To.Line ||
        Back[To.File].try_emplace(To.Line, From).first->second != From)
      return std::nullopt;
  Moves ByRealPath;
  for (auto &[File, Lines] : Forth)
    ByRealPath[realPath(File)].merge(Lines);
  return ByRealPath;
}

std::string withMovedLines(StringRef Ptx, Moves &Moved) {
  std::map<StringRef, const std::map<unsigned, unsigned> *> ByNumber;
  for (StringRef Line : llvm::split(Ptx, '\n'))
    if (Line.consume_front("\t.file\t"))
      ByNumber[Line.split(' ').first] = &Moved[realPath(Line.split('"').second.rsplit('"').first)];

  std::string Text;
  for (StringRef Line : llvm::split(Ptx, '\n')) {
    // A place is a file's number and a line, and the place of the call may follow it.
    if (Line.starts_with("\t.loc\t"))
      for (StringRef Mark : {"\t.loc\t", " inlined_at "}) {
        auto [Before, Place] = Line.split(Mark);
        auto [File, Rest] = Place.split(' ');
        const auto *Lines = ByNumber[File];
        if (unsigned Number = 0;
            Lines && !Rest.consumeInteger(10, Number) && Lines->contains(Number)) {
          Text += (Before + Mark + File + " " + llvm::Twine(Lines->at(Number))).str();
          Line = Rest;
        }
      }
    Text.append(Line).push_back('\n');
  }
  Text.pop_back();
  return Text;
}

std::optional<DeviceBuild> readEntry(llvm::ArrayRef<std::string> Entry,
                                     const DeviceIdentity &Identity) {
  std::optional<json::Value> Json = llvm::expectedToOptional(json::parse(Entry.consume_front()));
  json::Path::Root Root;
  json::ObjectMapper Fields(Json ? *Json : Json.emplace(nullptr), Root);
  DeviceBuild Build;
  std::vector<unsigned> Lines;
  std::map<std::string, std::string> Stamps;
  if (!Fields || !Fields.map("kernels", Build.Kernels) || !Fields.map("lines", Lines) ||
      !Fields.map("headers", Stamps) ||
      llvm::any_of(Stamps, [](const auto &Each) { return stampOf(Each.first) != Each.second; }))
    return std::nullopt;
  std::optional<Moves> Moved = movesBetween(Lines, Identity.Lines);
  if (!Moved)
    return std::nullopt;
  for (const std::string &Each : Entry)
    Build.Ptx.emplace_back(withMovedLines(Each, *Moved));
  return Build;
}

/// Nothing if nvcc may have read other text than Clang did.
std::optional<std::vector<std::string>> entryOf(const DeviceBuild &Build, const Compilation &Job,
                                                const FileContents &Replaced,
                                                const DeviceIdentity &Identity) {
  for (const auto &[Path, Text] : Identity.Files)
    if (!Replaced.contains(Path) && !Job.Unsaved.contains(Path) &&
        llvm::expectedToOptional(readFile(Path)) != Text)
      return std::nullopt;
  json::Object Stamps;
  for (const std::string &Each : Build.Headers)
    if (std::string Path = realPath(Each); !Identity.Files.contains(Path)) {
      if (Job.Unsaved.contains(Path) || !json::isUTF8(Path))
        return std::nullopt;
      Stamps[Path] = stampOf(Path);
    }
  json::Value Head = json::Object{
      {"kernels", Build.Kernels},
      {"lines", json::Array(llvm::map_range(Identity.Lines, std::mem_fn(&Location::Line)))},
      {"headers", std::move(Stamps)}};
  std::vector<std::string> Entry = {llvm::formatv("{0}", Head)};
  for (const PtxModule &Each : Build.Ptx)
    Entry.push_back(Each.text().str());
  return Entry;
}

} // namespace

llvm::Expected<DeviceBuild> findOrBuild(const Compilation &Job, const FileContents &Replaced,
                                        const DeviceIdentity &Identity) {
  std::optional<Cache> Store = Cache::open();
  CacheKey Key = keyOf(Job, Identity);
  if (auto Entry = Store ? Store->find(Key) : std::nullopt; Entry && !Entry->empty())
    if (std::optional<DeviceBuild> Kept = readEntry(*Entry, Identity))
      return std::move(*Kept);
  llvm::Expected<DeviceBuild> Build = buildDeviceCode(Job, Replaced);
  // A failure may be the machine's.
  if (Store && Build && Build->Error.empty())
    if (auto Entry = entryOf(*Build, Job, Replaced, Identity))
      Store->keep(Key, *Entry);
  return Build;
}

} // namespace warpfit
