// The file in which a bundle remembers its experiments.
#include "Bundle.h"

#include "warpfit/Support/Json.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SHA256.h"

namespace warpfit {

namespace json = llvm::json;

constexpr const char *FileName = "/manifest.json";

static json::Value toJSON(const Knob &Own) {
  json::Object Fields = toJSON(Own.Where);
  Fields["symbol"] = asUtf8(Own.Symbol);
  Fields["code"] = Own.Code;
  Fields["pass"] = Own.Pass;
  Fields["array"] = asUtf8(Own.Array);
  return Fields;
}

static bool fromJSON(const json::Value &Json, Knob &Read, json::Path At) {
  json::ObjectMapper Fields(Json, At);
  return fromJSON(Json, Read.Where, At) && Fields.map("symbol", Read.Symbol) &&
         Fields.map("code", Read.Code) && Fields.map("pass", Read.Pass) &&
         Fields.map("array", Read.Array);
}

static json::Value toJSON(const Experiment &Tried) {
  return json::Object{{"knobs", Tried.Knobs}, {"combinations", Tried.Combinations}};
}

static bool fromJSON(const json::Value &Json, Experiment &Read, json::Path At) {
  json::ObjectMapper Fields(Json, At);
  return Fields && Fields.map("knobs", Read.Knobs) &&
         Fields.map("combinations", Read.Combinations) && !Read.Combinations.empty() &&
         llvm::all_of(Read.Knobs, [](const Knob &Each) { return Each.Where.isKnown(); });
}

static bool fromJSON(const json::Value &Json, Manifest &Read, json::Path At) {
  json::ObjectMapper Fields(Json, At);
  return Fields && Fields.map("experiments", Read.Planned.Experiments) &&
         Fields.map("bystanders", Read.Planned.Bystanders) &&
         Fields.map("files", Read.Compared.Files) && Fields.map("ignored", Read.Compared.Ignored) &&
         Fields.map("decisions", Read.Decisions) && Fields.map("partial", Read.IsPartial) &&
         Fields.map("hashes", Read.Hashes);
}

std::string hashOf(llvm::StringRef Text) {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(Text)), /*LowerCase=*/true);
}

llvm::Error Bundle::write(const Manifest &Contents) const {
  json::Object Hashes;
  for (const auto &[Path, Hash] : Contents.Hashes)
    Hashes[asUtf8(Path)] = Hash;
  json::Value Whole =
      json::Object{{"experiments", Contents.Planned.Experiments},
                   {"bystanders", Contents.Planned.Bystanders},
                   {"files", json::Array(llvm::map_range(Contents.Compared.Files, asUtf8))},
                   {"ignored", json::Array(llvm::map_range(Contents.Compared.Ignored, asUtf8))},
                   {"decisions", asUtf8(Contents.Decisions)},
                   {"partial", Contents.IsPartial},
                   {"hashes", std::move(Hashes)}};
  return writeFile(Folder + FileName, llvm::formatv("{0:2}\n", Whole).str());
}

llvm::Expected<Manifest> Bundle::read() const {
  llvm::Expected<std::string> Text = readFile(Folder + FileName);
  if (!Text)
    return Text.takeError();
  llvm::Expected<json::Value> Json = parseJson(*Text);
  Manifest Read;
  if (json::Path::Root Root("the manifest"); !Json || !fromJSON(*Json, Read, Root))
    return llvm::createFileError(Folder + FileName, Json ? Root.getError() : Json.takeError());
  return Read;
}

} // namespace warpfit
