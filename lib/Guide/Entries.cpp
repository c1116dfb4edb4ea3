#include "Entries.h"

#include "warpfit/Gpu/Architecture.h"
#include "warpfit/Support/Json.h"

#include "llvm/ADT/STLExtras.h"

namespace warpfit {

namespace json = llvm::json;

constexpr uint64_t MaxDynamicBytes = 1 << 20;

bool readShapes(const json::Value &Json, SeenLaunches &Read, json::Path At) {
  json::ObjectMapper Fields(Json, At);
  std::vector<std::vector<uint64_t>> Blocks;
  std::vector<uint64_t> Bytes;
  if (!Fields.mapOptional("blocks", Blocks) || !Fields.mapOptional("dynamic_shared_bytes", Bytes))
    return false;
  for (const std::vector<uint64_t> &Each : Blocks) {
    double Threads = Each.size() == 3 ? double(Each[0]) * double(Each[1]) * double(Each[2]) : 0;
    if (Threads == 0 || Threads > MaxBlockThreads) {
      At.field("blocks").report("expected three extents, and 1 to 1024 threads");
      return false;
    }
    Read.Blocks.push_back({unsigned(Each[0]), unsigned(Each[1]), unsigned(Each[2])});
  }
  Read.DynamicBytes.assign(Bytes.begin(), Bytes.end());
  if (llvm::all_of(Bytes, [](uint64_t Each) { return Each <= MaxDynamicBytes; }))
    return true;
  At.field("dynamic_shared_bytes").report("more than any GPU has");
  return false;
}

llvm::Error readStoredList(llvm::StringRef Text, llvm::StringRef Kind, llvm::StringLiteral Key,
                           int Version,
                           llvm::function_ref<bool(const json::Value &, json::Path)> ReadItem) {
  auto Damaged = [&](llvm::Error Cause) {
    return llvm::createStringError("not " + Kind + ": " + llvm::toString(std::move(Cause)));
  };
  llvm::Expected<json::Value> Json = parseJson(Text);
  if (!Json)
    return Damaged(Json.takeError());
  const json::Object *Fields = Json->getAsObject();
  int64_t Stored = Fields ? Fields->getInteger("version").value_or(0) : 0;
  if (Stored > Version)
    return llvm::createStringError("a later release of warpfit wrote it, in version " +
                                   llvm::Twine(Stored));
  const json::Array *Items = Stored > 0 ? Fields->getArray(Key) : nullptr;
  if (!Items)
    return Damaged(llvm::createStringError("it needs a \"version\" and a list of \"" + Key + "\""));
  json::Path::Root Root(Key);
  json::Path List(Root);
  for (auto [Number, Each] : llvm::enumerate(*Items))
    if (!ReadItem(Each, List.index(Number)))
      return Damaged(Root.getError());
  return llvm::Error::success();
}

} // namespace warpfit
