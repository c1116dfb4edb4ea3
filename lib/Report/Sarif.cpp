#include "warpfit/Report/Finding.h"
#include "warpfit/Support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <filesystem>

namespace warpfit {
namespace {

using llvm::StringRef;
using llvm::json::Array;
using llvm::json::Object;

/// For what is not a finding of a pass.
constexpr StringRef NoticeRule = "source";

std::string uriOf(const std::string &File) {
  std::string Uri = "file://";
  for (char Byte : std::filesystem::absolute(realPath(File)).string())
    if (llvm::isAlnum(Byte) || StringRef("/-._~").contains(Byte))
      Uri += Byte;
    else
      Uri += "%" + llvm::toHex(StringRef(&Byte, 1));
  return Uri;
}

/// SARIF counts characters, and we count bytes. The file of a stored report may be gone.
size_t columnOf(const Location &Where) {
  std::string Text = llvm::expectedToOptional(readFile(Where.File)).value_or("");
  StringRef Line = Text;
  for (unsigned Number = 1; Number < Where.Line; ++Number)
    Line = Line.split('\n').second;
  unsigned Column = std::max(Where.Column, 1U);
  auto Continues = [](unsigned char Byte) { return Byte >> 6 == 2; };
  return Column - llvm::count_if(Line.take_front(Column - 1), Continues);
}

Object textOf(StringRef Words) { return Object{{"text", asUtf8(Words)}}; }

Object resultOf(StringRef Rule, bool IsWarning, const Location &Where, StringRef Message) {
  Object Place{{"artifactLocation", Object{{"uri", uriOf(Where.File)}}},
               {"region",
                Object{{"startLine", std::max(Where.Line, 1U)}, {"startColumn", columnOf(Where)}}}};
  return Object{{"ruleId", Rule},
                {"level", IsWarning ? "warning" : "note"},
                {"message", textOf(Message)},
                {"locations", Array{Object{{"physicalLocation", std::move(Place)}}}}};
}

Object resultOf(const Finding &Found) {
  std::vector<Remark> Remarks = remarksOn(Found);
  Object Result = resultOf(Found.FoundBy->Name, !Found.isOff(),
                           Remarks.front().Where.isKnown() ? Remarks.front().Where : Found.Where,
                           llvm::join(llvm::map_range(Remarks, std::mem_fn(&Remark::Text)), "; "));
  if (Found.Share)
    Result["rank"] = 100 * *Found.Share;
  if (Found.Declined && Found.isOff())
    Result["suppressions"] =
        Array{Object{{"kind", Found.Declined->Why == Reason::Off ? "inSource" : "external"}}};
  return Result;
}

Object ruleOf(StringRef Name, StringRef Problem) {
  return Object{{"id", Name},
                {"name", Name},
                {"shortDescription", textOf(Problem)},
                {"fullDescription", textOf(Problem)}};
}

} // namespace

void printSarif(const Report &All, PassList Passes, llvm::raw_ostream &Out) {
  Array Rules, Results;
  for (const Pass *Each : Passes)
    Rules.push_back(ruleOf(Each->Name, Each->Problem));
  Rules.push_back(ruleOf(NoticeRule, "warpfit cannot use a part of a source."));
  for (const Finding &Each : All.Findings)
    if (Each.Outcome != Status::Clean)
      Results.push_back(resultOf(Each));
  for (const Notice &Each : All.Notices)
    Results.push_back(resultOf(NoticeRule, Each.Is != Notice::Kind::Note, Each.Where, Each.Text));

  Object Driver{{"name", "warpfit"}, {"version", WARPFIT_VERSION}, {"rules", std::move(Rules)}};
  Object Run{{"tool", Object{{"driver", std::move(Driver)}}},
             {"columnKind", "unicodeCodePoints"},
             {"results", std::move(Results)}};
  Object Log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
             {"version", "2.1.0"},
             {"runs", Array{std::move(Run)}}};
  Out << llvm::formatv("{0:2}\n", llvm::json::Value(std::move(Log)));
}

} // namespace warpfit
