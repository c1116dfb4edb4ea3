#include "warpfit/Report/JsonNames.h"
#include "warpfit/Report/WarpMap.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

namespace warpfit {

using llvm::json::ObjectMapper;
using llvm::json::Path;
using llvm::json::Value;

static llvm::StringRef nameOf(AccessKind Kind) {
  return std::array{"load", "store", "atomic", "matrix"}[size_t(Kind)];
}

static void writeWarp(llvm::StringRef Name, const WarpAccess &Access, llvm::json::OStream &Json) {
  Json.attributeObject(Name, [&] {
    Json.attribute("kind", nameOf(Access.Kind));
    Json.attribute("bytes", Access.Bytes);
    auto Offset = [&](unsigned Lane) {
      return Access.isActive(Lane) ? std::to_string(Access.Offsets[Lane]) : "null";
    };
    // On one line, or the lanes would be most of a report.
    Json.attributeBegin("offsets");
    Json.rawValue("[" + llvm::join(llvm::map_range(llvm::seq(WarpSize), Offset), ", ") + "]");
    Json.attributeEnd();
  });
}

void writeWarpMap(const WarpMap &Map, llvm::json::OStream &Json) {
  Json.attributeBegin("warp");
  Json.objectBegin();
  writeWarp("before", Map.Before, Json);
  if (Map.After)
    writeWarp("after", *Map.After, Json);
  Json.objectEnd();
  Json.attributeEnd();
}

static bool fromJSON(const Value &Json, AccessKind &Read, Path At) {
  return readName(Json, Read, 4, At);
}

static bool fromJSON(const Value &Json, WarpAccess &Read, Path At) {
  ObjectMapper Fields(Json, At);
  std::vector<std::optional<unsigned>> Offsets;
  if (!Fields || !Fields.map("kind", Read.Kind) || !Fields.map("bytes", Read.Bytes) ||
      !Fields.map("offsets", Offsets))
    return false;
  if (Offsets.size() != WarpSize || !llvm::isPowerOf2_32(Read.Bytes) || Read.Bytes > WidestAccess) {
    At.report("expected 32 offsets, and 1, 2, 4, 8 or 16 bytes");
    return false;
  }
  for (auto [Lane, Offset] : llvm::enumerate(Offsets)) {
    Read.ActiveLanes |= uint32_t(Offset.has_value()) << Lane;
    Read.Offsets[Lane] = Offset.value_or(0);
  }
  return true;
}

bool fromJSON(const Value &Json, WarpMap &Read, Path At) {
  ObjectMapper Fields(Json, At);
  return Fields && Fields.map("before", Read.Before) && Fields.map("after", Read.After);
}

} // namespace warpfit
