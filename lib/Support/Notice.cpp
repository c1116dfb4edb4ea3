#include "warpfit/Support/Notice.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {

namespace json = llvm::json;

constexpr llvm::StringRef KindNames[] = {"note", "warning", "fallback"};

std::string Notice::place() const {
  return Where.isKnown() ? llvm::formatv("{0}:{1}:{2}", Where.File, Where.Line, Where.Column).str()
                         : Where.File;
}

llvm::StringRef nameOf(Notice::Kind Is) { return KindNames[size_t(Is)]; }

json::Value toJSON(const Notice &Given) {
  json::Object Fields = toJSON(Given.Where);
  Fields["kind"] = nameOf(Given.Is);
  Fields["message"] = asUtf8(Given.Text);
  return Fields;
}

bool fromJSON(const json::Value &Json, Notice &Read, json::Path At) {
  json::ObjectMapper Fields(Json, At);
  std::string Name;
  if (!fromJSON(Json, Read.Where, At) || !Fields.map("message", Read.Text) ||
      !Fields.map("kind", Name))
    return false;
  const auto *Known = llvm::find(KindNames, Name);
  if (Known == std::end(KindNames)) {
    At.field("kind").report("unknown name");
    return false;
  }
  Read.Is = Notice::Kind(Known - KindNames);
  return true;
}

std::string reportOf(llvm::ArrayRef<Notice> Notices) {
  return llvm::formatv("{0:2}\n", json::Value(json::Object{{"version", FormatVersion},
                                                           {"findings", json::Array()},
                                                           {"notices", json::Array(Notices)}}));
}

std::vector<Notice> noticesIn(llvm::StringRef Report) {
  std::vector<Notice> All;
  json::Path::Root Root;
  if (std::optional<json::Value> Json = llvm::expectedToOptional(json::parse(Report)))
    json::ObjectMapper(*Json, Root).mapOptional("notices", All);
  return All;
}

} // namespace warpfit
