#include "View.h"

#include "warpfit/Report/Explain.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

namespace lsp = llvm::lsp;
using llvm::StringRef;

constexpr size_t HoverRows = 5;
constexpr size_t HoverInstantiations = 2;

bool isReported(const Finding &Found) { return Found.Outcome != Status::Clean && !Found.isOff(); }

/// What is wrong at each wasteful access in the file. If all lie in other files, the declaration
/// stands in for them.
std::vector<Remark> headlinesOf(const Finding &Found, const std::string &Path) {
  std::vector<Remark> All;
  for (const AccessNote &Each : Found.accesses())
    if (Each.IsWasteful && Each.Where.File == Path)
      All.emplace_back(Each.Where, Each.Headline);
  if (All.empty())
    All.emplace_back(Found.Where, remarksOn(Found).front().Text);
  return All;
}

lsp::DiagnosticSeverity severityOf(const Finding &Found) {
  using enum lsp::DiagnosticSeverity;
  if (Found.FoundBy->NeedsRuntime)
    return Found.Declined ? Hint : Information;
  return Found.Declined ? Information : Warning;
}

std::string paragraph(StringRef Words) {
  std::string Markdown;
  for (char Byte : Words) {
    Markdown += StringRef("\\`*_[]<>&#|~!").contains(Byte) ? "\\" : "";
    Markdown += Byte == '\n' ? ' ' : Byte;
  }
  return Markdown + "\n\n";
}

std::string hoverOf(const Finding &Found, const std::optional<AccessNote> &Pointed) {
  std::vector<Remark> Remarks = remarksOn(Found);
  std::vector<AccessNote> Accesses = Found.accesses();
  const AccessNote *Drawn = Accesses.empty() ? nullptr : &Accesses.front();
  std::string Markdown;
  if (Pointed && Pointed->Draw)
    Drawn = &*Pointed;
  else if (Pointed)
    Markdown += paragraph("Here: " + Pointed->Description + ".");
  if (Drawn && Drawn->Draw) {
    Drawing Shown = Drawn->Draw(HoverRows);
    Markdown += paragraph(llvm::formatv("Line {0}, in '{1}': {2}.", Drawn->Where.Line, Found.Kernel,
                                        Drawn->Description)
                              .str()) +
                "```text\n" + Shown.Text + "```\n\n" + paragraph(Shown.Legend);
  } else if (Found.Outcome != Status::Clean) {
    Markdown += paragraph(Remarks.front().Text);
  }
  for (const Remark &Each : llvm::drop_begin(Remarks))
    Markdown += "- " + paragraph(Each.Text);
  if (StringRef Caveat = Found.Details->caveat(); !Caveat.empty())
    Markdown += paragraph(Caveat);
  return Markdown;
}

} // namespace

SourceText textOf(const Workspace &Open, const std::string &Path) {
  if (const Document *Own = Open.find(Path))
    return SourceText(Own->Text);
  return SourceText(llvm::expectedToOptional(readFile(Path)).value_or(""), /*IsFromDisk=*/true);
}

lsp::URIForFile uriOf(const Workspace &Open, const std::string &Path) {
  if (const Document *Own = Open.find(Path))
    return Own->Uri;
  return llvm::expectedToOptional(lsp::URIForFile::fromFile(Path)).value_or(lsp::URIForFile());
}

View::View(const Workspace &Open, const std::string &Path)
    : Open(Open), Path(Path), Text(textOf(Open, Path)) {
  auto IsHere = [&](const auto &Placed) { return Placed.Where.File == Path; };
  for (const auto &[Analyzed, Each] : Open.documents())
    if (Analyzed == Path || !Open.find(Path))
      for (const Finding &Found : Each.Latest.Findings)
        if (IsHere(Found) || llvm::any_of(Found.accesses(), IsHere))
          Findings.push_back(&Found);
  llvm::sort(Findings, [](const Finding *A, const Finding *B) {
    return std::tuple(B->Share, B->wasted().Count, A->Where, A->Kernel) <
           std::tuple(A->Share, A->wasted().Count, B->Where, B->Kernel);
  });
}

std::vector<const Finding *> View::findingsOn(lsp::Range Lines) const {
  auto IsOn = [&](const Location &Where) {
    return Where.File == Path && int(Where.Line) > Lines.start.line &&
           int(Where.Line) <= Lines.end.line + 1;
  };
  auto WastesOn = [&](const AccessNote &Each) { return Each.IsWasteful && IsOn(Each.Where); };
  std::vector<const Finding *> Found;
  for (const Finding *Each : Findings)
    if (isReported(*Each) && (IsOn(Each->Where) || llvm::any_of(Each->accesses(), WastesOn)))
      Found.push_back(Each);
  return Found;
}

lsp::Diagnostic View::diagnosticOf(const Finding &Found, const Remark &Headline) const {
  std::vector<Remark> Remarks = remarksOn(Found);
  Remarks.front() = Headline;
  lsp::Diagnostic Shown{.range = Text.accessAt(Remarks.front().Where),
                        .severity = severityOf(Found),
                        .source = "warpfit",
                        .message =
                            llvm::join(llvm::map_range(Remarks, std::mem_fn(&Remark::Text)), "; ")};
  auto &Related = Shown.relatedInformation.emplace();
  auto Relate = [&](const Location &Where, const std::string &Message) {
    if (Where.isKnown() && Where != Remarks.front().Where)
      Related.emplace_back(
          lsp::Location(uriOf(Open, Where.File), textOf(Open, Where.File).wordAt(Where)), Message);
  };
  Relate(Found.Where, "'" + Found.Name + "' is declared here");
  if (std::vector<AccessNote> Accesses = Found.accesses();
      !Accesses.empty() && Headline.Where == Found.Where)
    Relate(Accesses.front().Where, "the worst access is here");
  if (Found.Declined && Found.Declined->Where != Found.Where)
    Relate(Found.Declined->Where, "this is what stands in the way");
  return Shown;
}

std::vector<lsp::Diagnostic> View::diagnostics() const {
  if (const Document *Own = Open.find(Path))
    if (const std::optional<Remark> &Failure = Own->Latest.Failure) {
      const Location &Where = Failure->Where;
      bool IsHere = Where.File == Path;
      // The compiler's own server reports the errors. This says only why the findings are gone.
      return {{.range = Text.wordAt(IsHere ? Where : Location{Path, 1, 1}),
               .severity = lsp::DiagnosticSeverity::Information,
               .source = "warpfit",
               .message = "not analyzed: " + Failure->Text +
                          (IsHere || !Where.isKnown()
                               ? ""
                               : llvm::formatv(", at {0}:{1}", Where.File, Where.Line).str())}};
    }
  // Of the instantiations that share an access, the worst speaks for all.
  std::set<std::pair<Location, std::string>> Taken;
  std::multimap<std::pair<double, Location>, lsp::Diagnostic> Ordered;
  for (const Finding *Found : Findings)
    if (isReported(*Found))
      for (const Remark &Each : headlinesOf(*Found, Path))
        if (Each.Where.File == Path && Taken.emplace(Each.Where, Found->Name).second)
          Ordered.insert({{-Found->Share.value_or(0), Each.Where}, diagnosticOf(*Found, Each)});
  if (const Document *Own = Open.find(Path))
    for (const Notice &Each : Own->Latest.Notices)
      if (Each.Where.File == Path && Each.Is != Notice::Kind::Note)
        Ordered.insert({{0, Each.Where},
                        {.range = Text.wordAt(Each.Where),
                         .severity = lsp::DiagnosticSeverity::Information,
                         .source = "warpfit",
                         .message = Each.Text}});
  auto All = llvm::make_second_range(Ordered);
  return {All.begin(), All.end()};
}

std::optional<lsp::Hover> View::hoverAt(lsp::Position At) const {
  struct Hit {
    const Finding *Found;
    std::optional<AccessNote> Site;
    lsp::Range Range;
  };
  std::vector<Hit> Hits;
  for (const Finding *Found : Findings) {
    if (Found->Where.File == Path)
      Hits.push_back({Found, std::nullopt, Text.wordAt(Found->Where)});
    for (const AccessNote &Each : Found->accesses())
      if (Each.Where.File == Path && int(Each.Where.Line) == At.line + 1)
        Hits.push_back({Found, Each, Text.accessAt(Each.Where)});
  }
  llvm::erase_if(Hits, [&](const Hit &Each) { return !Each.Range.contains(At); });
  if (Hits.empty())
    return std::nullopt;

  // In `a[b[i]]`, the inner access starts later.
  lsp::Hover Shown(std::ranges::max(Hits, std::less(), &Hit::Range).Range);
  Shown.contents.kind = lsp::MarkupKind::Markdown;
  std::set<const Finding *> Described;
  for (const Hit &Each : Hits)
    if (Each.Range == Shown.range && Described.size() < HoverInstantiations &&
        Described.insert(Each.Found).second)
      Shown.contents.value += hoverOf(*Each.Found, Each.Site);
  return Shown.contents.value.empty() ? std::nullopt : std::optional(Shown);
}

llvm::json::Array View::hintsIn(lsp::Range Wanted) const {
  std::map<lsp::Position, std::tuple<unsigned, std::string, std::string>> Worst;
  for (const Finding *Found : Findings)
    for (const AccessNote &Each : Found->accesses())
      if (Each.Where.File == Path && !Each.Hint.empty() && !Found->isOff()) {
        auto &Hint = Worst[Text.accessAt(Each.Where).end];
        Hint = std::max(Hint, {Each.Degree, Each.Hint, Each.Description});
      }
  llvm::json::Array Hints;
  for (const auto &[At, Hint] : Worst)
    if (Wanted.start <= At && At <= Wanted.end)
      Hints.push_back(llvm::json::Object{{"position", At},
                                         {"label", std::get<1>(Hint)},
                                         {"tooltip", std::get<2>(Hint)},
                                         {"paddingLeft", true}});
  return Hints;
}

} // namespace warpfit
