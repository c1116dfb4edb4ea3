// An entry has what ptxas reported, as JSON, and then the PTX of each target.
#include "Builds.h"

#include "Recall.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {

namespace json = llvm::json;
using llvm::StringRef;

json::Value toJSON(const KernelResources &Used) {
  return json::Object{{"symbol", Used.Symbol},       {"gpu", Used.Gpu.name()},
                      {"registers", Used.Registers}, {"local", Used.LocalBytes},
                      {"shared", Used.SharedBytes},  {"loads", Used.LoadsPerByte},
                      {"code", Used.CodeBytes}};
}

bool fromJSON(const json::Value &Json, KernelResources &Used, json::Path At) {
  json::ObjectMapper Fields(Json, At);
  std::string Gpu;
  bool IsWhole = Fields && Fields.map("symbol", Used.Symbol) && Fields.map("gpu", Gpu) &&
                 Fields.map("registers", Used.Registers) && Fields.map("local", Used.LocalBytes) &&
                 Fields.map("shared", Used.SharedBytes) && Fields.map("loads", Used.LoadsPerByte) &&
                 Fields.map("code", Used.CodeBytes);
  Used.Gpu = Architecture::named(Gpu).value_or(Architecture());
  return IsWhole;
}

static std::string withMovedLines(StringRef Ptx, const Recalled &Found) {
  std::map<StringRef, std::string> Paths;
  for (StringRef Line : llvm::split(Ptx, '\n'))
    if (Line.consume_front("\t.file\t"))
      Paths[Line.split(' ').first] = realPath(Line.split('"').second.rsplit('"').first);

  std::string Text;
  for (StringRef Line : llvm::split(Ptx, '\n')) {
    // A place is a file's number and a line, and the place of the call may follow it.
    if (Line.starts_with("\t.loc\t"))
      for (StringRef Mark : {"\t.loc\t", " inlined_at "}) {
        auto [Before, Place] = Line.split(Mark);
        auto [File, Rest] = Place.split(' ');
        if (unsigned Number = 0; !Rest.consumeInteger(10, Number)) {
          Text +=
              (Before + Mark + File + " " + llvm::Twine(Found.lineNow(Paths[File], Number))).str();
          Line = Rest;
        }
      }
    Text.append(Line).push_back('\n');
  }
  Text.pop_back();
  return Text;
}

llvm::Expected<DeviceBuild> findOrBuild(const Compilation &Job, const FileContents &Replaced,
                                        const DeviceIdentity &Identity) {
  Recall Entry(CacheKey("device build"), Job, Identity);
  if (std::optional<Recalled> Found = Entry.find())
    if (auto Kernels = llvm::expectedToOptional(
            json::parse<std::vector<KernelResources>>(Found->Parts.front()))) {
      DeviceBuild Kept{.Kernels = *Kernels, .Headers = Found->Headers};
      for (const std::string &Each : llvm::drop_begin(Found->Parts))
        Kept.Ptx.emplace_back(withMovedLines(Each, *Found));
      return Kept;
    }

  llvm::Expected<DeviceBuild> Build = buildDeviceCode(Job, Replaced);
  // A failure may be the machine's.
  if (!Build || !Build->Error.empty())
    return Build;
  std::vector<std::string> Parts = {llvm::formatv("{0}", json::Value(Build->Kernels))};
  for (const PtxModule &Each : Build->Ptx)
    Parts.push_back(Each.text().str());
  Entry.keep(std::move(Parts), Build->Headers, Replaced);
  return Build;
}

} // namespace warpfit
