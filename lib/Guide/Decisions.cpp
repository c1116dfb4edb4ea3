#include "warpfit/Guide/Decisions.h"

#include "Entries.h"

#include "warpfit/Frontend/Annotation.h"
#include "warpfit/Support/Files.h"
#include "warpfit/Support/Location.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

namespace json = llvm::json;
using llvm::StringRef;

constexpr int DecisionsVersion = 1;

bool checkChoices(const TunedKernel &Read, json::Path At) {
  auto Expect = [&](bool Holds, llvm::StringLiteral Field, llvm::StringLiteral Message) {
    if (!Holds)
      At.field(Field).report(Message);
    return Holds;
  };
  auto IsChoice = [&](const auto &Each) {
    return Each.second == choice::Off || Read.layoutOf(Each.first);
  };
  return Expect(llvm::is_contained({"", choice::Off, choice::On, choice::AnyGain}, Read.Strides),
                "strides", R"(expected "off", "on" or "any-gain")") &&
         Expect(llvm::is_contained({"", choice::Off, choice::On}, Read.Gathers), "gathers",
                R"(expected "off" or "on")") &&
         Expect(llvm::all_of(Read.Arrays, IsChoice), "banks",
                R"(expected "off" or a layout for each array)");
}

/// The file is for people to edit, and a slip must not turn a fix on again.
bool checkKeys(const json::Object &Fields, json::Path At) {
  for (const auto &Each : Fields)
    if (StringRef Key = Each.first;
        !llvm::is_contained({"kernel", "code", "speedup", "strides", "banks", "gathers", "blocks",
                             "dynamic_shared_bytes"},
                            Key)) {
      At.field(Key).report("unknown field");
      return false;
    }
  return true;
}

bool readKernel(const json::Value &Json, TunedKernel &Read, json::Path At) {
  json::ObjectMapper Fields(Json, At);
  return Fields && checkKeys(*Json.getAsObject(), At) && Fields.map("kernel", Read.Name) &&
         Fields.map("code", Read.Code) && Fields.mapOptional("speedup", Read.Speedup) &&
         Fields.mapOptional("strides", Read.Strides) &&
         Fields.mapOptional("gathers", Read.Gathers) && Fields.mapOptional("banks", Read.Arrays) &&
         readShapes(Json, Read.Shapes, At) && checkChoices(Read, At);
}

std::string inQuotes(StringRef Text) { return llvm::formatv("{0}", json::Value(asUtf8(Text))); }

std::string lineOf(const TunedKernel &Own) {
  std::vector<std::string> Fields, Arrays, Blocks;
  auto Add = [&](StringRef Key, bool IsKnown, const std::string &Value) {
    if (IsKnown)
      Fields.push_back(inQuotes(Key) + ": " + Value);
  };
  auto ListOf = [](const auto &Items) {
    return llvm::formatv("[{0}]", llvm::make_range(Items.begin(), Items.end())).str();
  };
  for (const auto &[Array, Chosen] : Own.Arrays)
    Arrays.push_back(inQuotes(Array) + ": " + inQuotes(Chosen));
  llvm::transform(Own.Shapes.Blocks, std::back_inserter(Blocks), ListOf);
  Add("kernel", true, inQuotes(Own.Name));
  Add("speedup", Own.Speedup != 0, llvm::formatv("{0:F2}", Own.Speedup));
  Add("strides", !Own.Strides.empty(), inQuotes(Own.Strides));
  Add("banks", !Arrays.empty(), "{" + llvm::join(Arrays, ", ") + "}");
  Add("gathers", !Own.Gathers.empty(), inQuotes(Own.Gathers));
  Add("blocks", !Blocks.empty(), ListOf(Blocks));
  Add("dynamic_shared_bytes", llvm::any_of(Own.Shapes.DynamicBytes, std::identity()),
      ListOf(Own.Shapes.DynamicBytes));
  Add("code", true, inQuotes(Own.Code));
  return "\n  {" + llvm::join(Fields, ", ") + "}";
}

} // namespace

std::optional<Layout> TunedKernel::layoutOf(const std::string &Array) const {
  auto Chosen = Arrays.find(Array);
  std::optional<Annotation> Said =
      Chosen == Arrays.end()
          ? std::nullopt
          : llvm::expectedToOptional(parseAnnotation("// warpfit: " + Chosen->second))
                .value_or(std::nullopt);
  const Layout *Arrangement = Said ? std::get_if<Layout>(&*Said) : nullptr;
  return Arrangement ? std::optional(*Arrangement) : std::nullopt;
}

llvm::Expected<TunedKernels> readDecisions(const std::string &File) {
  llvm::Expected<std::string> Text = readFile(File);
  if (!Text)
    return Text.takeError();
  TunedKernels All;
  if (llvm::Error Failure =
          readStoredList(*Text, "a file of decisions", "decisions", DecisionsVersion,
                         [&](const json::Value &Each, json::Path At) {
                           return readKernel(Each, All.emplace_back(), At);
                         }))
    return llvm::createFileError(File, std::move(Failure));
  return All;
}

std::string textOf(const TunedKernels &All) {
  return R"({"version": )" + std::to_string(DecisionsVersion) + R"(, "decisions": [)" +
         llvm::join(llvm::map_range(All, lineOf), ",") + "\n]}\n";
}

} // namespace warpfit
