#include "Verdicts.h"

#include "Builds.h"
#include "LaunchSizes.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {

namespace json = llvm::json;

static json::Value toJSON(const Verdict &Judged) {
  std::optional<Refusal> Cause = Judged.objection();
  json::Object Fields = toJSON(Cause.value_or(Refusal()).Where);
  Fields["reason"] = Cause ? json::Value(unsigned(Cause->Why)) : nullptr;
  Fields["subject"] = asUtf8(Cause.value_or(Refusal()).Subject);
  return Fields;
}

static json::Value toJSON(const std::map<unsigned, PtxLoop> &Loops) {
  json::Array All;
  for (const auto &[Line, Own] : Loops)
    All.push_back({Line, Own.Instructions, unsigned(Own.IsScan)});
  return All;
}

static json::Value toJSON(const KernelEvidence &Found) {
  json::Array Builds;
  for (const BuildPair &Each : Found.Builds)
    Builds.push_back(json::Object{{"old", Each.Old},
                                  {"new", Each.New},
                                  {"old loops", toJSON(Each.OldLoops)},
                                  {"new loops", toJSON(Each.NewLoops)}});
  json::Object Copies;
  for (const auto &[Which, Judged] : Found.Copies)
    Copies[nameOf(Which)] = toJSON(Judged);
  json::Array Fusions;
  for (const Fusion &Each : Found.Fusions)
    Fusions.push_back(json::Object{
        {"at", toJSON(Each.Where)}, {"later", Each.LeavesLater}, {"swapped", Each.IsSwapped}});
  return json::Object{{"fusions", std::move(Fusions)},
                      {"verdict", toJSON(Found.Judged)},
                      {"builds", std::move(Builds)},
                      {"copies", std::move(Copies)},
                      {"measured", Found.Measured}};
}

namespace {

/// Gives each place the line that it has now. The checksum vouches for the form of what it reads.
class Reader {
public:
  Reader(const Recalled &Entry, const Location &Kernel)
      : Entry(Entry), KernelsFile(realPath(Kernel.File)) {}

  KernelEvidence evidenceIn(const json::Object &Fields) const {
    KernelEvidence Found{.Judged = verdictIn(*Fields.getObject("verdict")),
                         .Measured = read<std::vector<double>>(Fields, "measured")};
    for (const json::Value &Each : *Fields.getArray("builds")) {
      const json::Object &Pair = *Each.getAsObject();
      auto Old = read<KernelResources>(Pair, "old");
      Found.Builds.push_back({Multiprocessor::of(Old.Gpu), Old, read<KernelResources>(Pair, "new"),
                              loopsIn(Pair, "old loops"), loopsIn(Pair, "new loops")});
    }
    for (const auto &[Name, Judged] : *Fields.getObject("copies"))
      if (std::optional<Variant> Which = variantNamed(Name))
        Found.Copies[*Which] = verdictIn(*Judged.getAsObject());
    for (const json::Value &Each : *Fields.getArray("fusions"))
      Found.Fusions.push_back({placeIn(*Each.getAsObject()->getObject("at")),
                               read<bool>(*Each.getAsObject(), "later"),
                               read<bool>(*Each.getAsObject(), "swapped")});
    return Found;
  }

private:
  template <class Value> static Value read(const json::Object &Fields, llvm::StringRef Name) {
    Value Result{};
    json::Path::Root Root;
    fromJSON(*Fields.get(Name), Result, Root);
    return Result;
  }

  Verdict verdictIn(const json::Object &Fields) const {
    if (*Fields.get("reason") == nullptr)
      return Verdict::provedUnless(std::nullopt);
    return Refusal{Reason(read<unsigned>(Fields, "reason")), read<std::string>(Fields, "subject"),
                   placeIn(Fields)};
  }

  Location placeIn(const json::Object &Fields) const {
    auto File = read<std::string>(Fields, "file");
    return {File, Entry.lineNow(realPath(File), read<unsigned>(Fields, "line")),
            read<unsigned>(Fields, "column")};
  }

  /// A loop has no file, and most lie in their kernel's.
  std::map<unsigned, PtxLoop> loopsIn(const json::Object &Fields, llvm::StringRef Name) const {
    std::map<unsigned, PtxLoop> Loops;
    for (const std::vector<unsigned> &Each : read<std::vector<std::vector<unsigned>>>(Fields, Name))
      Loops[Entry.lineNow(KernelsFile, Each[0])] = {Each[1], Each[2] != 0};
    return Loops;
  }

  const Recalled &Entry;
  std::string KernelsFile;
};

CacheKey keyOf(const Unit &Original, const DeviceIdentity &Identity, const FileContents &Text,
               llvm::StringRef Question) {
  CacheKey Key("evidence");
  Key.addAll(Identity.partsOf(Text)).add(Question);
  // This is all that the checks take from host code which no edit has touched.
  for (const Kernel &Each : Original.kernels())
    Key.add(LaunchSizes::of(Original, Each.Symbol).text());
  return Key;
}

} // namespace

KeptEvidence::KeptEvidence(const Unit &Original, const DeviceIdentity &Identity,
                           const FileContents &Text, llvm::StringRef Question)
    : Original(Original),
      Entry(keyOf(Original, Identity, Text, Question), Original.job(), Identity) {
  CacheKey Digest("host code");
  for (const std::vector<std::string> &Each : llvm::make_second_range(Identity.HostCode))
    Digest.addAll(Each);
  HostCode = Digest.text();
}

std::optional<Evidence> KeptEvidence::find() const {
  std::optional<Recalled> Kept = Entry.find();
  if (!Kept || (!Kept->Parts.back().empty() && Kept->Parts.back() != HostCode))
    return std::nullopt;
  Evidence All;
  const json::Value Json = llvm::cantFail(json::parse(Kept->Parts.front()));
  for (const auto &[Symbol, Fields] : *Json.getAsObject()) {
    const Kernel *Own = Original.findKernel(Symbol);
    All[Symbol.str()] =
        Reader(*Kept, Own ? Original.locate(Own->Declaration->getLocation()) : Location())
            .evidenceIn(*Fields.getAsObject());
  }
  return All;
}

void KeptEvidence::keep(const Evidence &Found, const std::set<std::string> &Headers,
                        bool SuitsAnyHostCode) const {
  json::Object All;
  for (const auto &[Symbol, Own] : Found)
    All[Symbol] = toJSON(Own);
  Entry.keep({llvm::formatv("{0}", json::Value(std::move(All))), SuitsAnyHostCode ? "" : HostCode},
             Headers, {});
}

} // namespace warpfit
