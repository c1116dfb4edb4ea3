#include "Fixes.h"

#include "warpfit/Pipeline/Changes.h"
#include "warpfit/Report/Explain.h"
#include "warpfit/Stored/Restore.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

namespace json = llvm::json;
namespace lsp = llvm::lsp;
using llvm::StringRef;

json::Object actionOf(const std::string &Title) {
  return json::Object{{"title", Title}, {"kind", "quickfix"}};
}

json::Object dataOf(const Fix &Later) {
  json::Array Places;
  for (const Location &Each : Later.Wanted.Places)
    Places.push_back(toJSON(Each));
  json::Object Data{
      {"path", Later.Path}, {"version", Later.Version}, {"places", std::move(Places)}};
  if (Later.Wanted.Option)
    Data["option"] = *Later.Wanted.Option;
  return Data;
}

json::Object actionOf(const std::string &Title, const Fix &Later, bool IsPreferred = false) {
  json::Object Action = actionOf(Title);
  Action["isPreferred"] = IsPreferred;
  Action["data"] = dataOf(Later);
  return Action;
}

json::Object previewOf(const Finding &Found, Fix Later) {
  std::string Title = "Show how a build through warpfit-nvcc fixes '" + Found.Name + "'";
  Later.Wanted = {{Found.Where}};
  json::Object Data = dataOf(Later), Action = actionOf(Title);
  Data["preview"] = true;
  Action["command"] =
      json::Object{{"title", Title}, {"command", PreviewCommand}, {"arguments", {std::move(Data)}}};
  return Action;
}

json::Object switchOff(const Workspace &Open, const Finding &Found) {
  SourceText Text = textOf(Open, Found.Where.File);
  StringRef Line = Text.line(Found.Where.Line - 1);
  lsp::WorkspaceEdit Edit;
  Edit.changes[uriOf(Open, Found.Where.File).uri().str()] = {
      {Text.rangeOf(Line.take_front(0)),
       (Line.take_while(llvm::isSpace) + "// warpfit: off" + Text.newline()).str()}};
  json::Object Action = actionOf("Turn warpfit off for '" + Found.Name + "'");
  Action["edit"] = Edit;
  return Action;
}

void addFixes(const Finding &Found, Fix Later, json::Array &Actions) {
  if (!Found.BuildOnly.empty())
    Actions.push_back(previewOf(Found, Later));
  for (const FixOffer &Each : Found.Details->fixes(Found)) {
    Later.Wanted = {{Found.Where}, Each.Option};
    Actions.push_back(actionOf(Each.Title, Later, /*IsPreferred=*/!Each.Option));
  }
}

/// Only what differs, which keeps the cursor in place and bytes that are not UTF-8 out of the edit.
Hunk narrowed(Hunk Lines) {
  auto &[Old, New] = Lines;
  auto IsSafeCut = [](char Byte) { return llvm::isASCII(Byte) && Byte != '\r' && Byte != '\n'; };
  size_t Same = std::ranges::mismatch(Old, New).in1 - Old.begin();
  while (Same > 0 && !IsSafeCut(Old[Same - 1]))
    --Same;
  Old = Old.drop_front(Same);
  New = New.drop_front(Same);
  Same = std::mismatch(Old.rbegin(), Old.rend(), New.rbegin(), New.rend()).first - Old.rbegin();
  while (Same > 0 && !IsSafeCut(Old[Old.size() - Same]))
    --Same;
  return {Old.drop_back(Same), New.drop_back(Same)};
}

llvm::Expected<std::vector<lsp::TextEdit>> editsFor(const std::string &Path, const SourceText &Text,
                                                    StringRef After) {
  StringRef Before = Text.bytes();
  constexpr StringRef ByteOrderMark = "\xEF\xBB\xBF";
  if (Before.consume_front(ByteOrderMark))
    After.consume_front(ByteOrderMark);
  llvm::Expected<std::vector<Hunk>> Hunks = hunksBetween(Before, After);
  if (!Hunks)
    return Hunks.takeError();
  std::vector<lsp::TextEdit> Edits;
  for (const Hunk &Each : llvm::map_range(*Hunks, narrowed)) {
    if (!json::isUTF8(Each.New))
      return llvm::createStringError(Path + " is not UTF-8: open it in the editor first");
    Edits.push_back({Text.rangeOf(Each.Old), Each.New.str()});
  }
  return Edits;
}

llvm::Expected<lsp::WorkspaceEdit> editFor(const Workspace &Open, const FileContents &Files) {
  lsp::WorkspaceEdit Edit;
  for (const auto &[Path, New] : Files)
    if (llvm::Error Failure = editsFor(Path, textOf(Open, Path), New)
                                  .moveInto(Edit.changes[uriOf(Open, Path).uri().str()]))
      return Failure;
  return Edit;
}

/// It needs no analysis, since a stored copy of a kernel does not compile.
void addRestoring(const Workspace &Open, const std::string &Path, lsp::Range Lines,
                  json::Array &Actions) {
  const Document &Own = *Open.find(Path);
  std::optional<FileContents> Plain = StringRef(Own.Text).contains("warpfit")
                                          ? llvm::expectedToOptional(restore({{Path, Own.Text}}))
                                          : std::nullopt;
  std::optional<lsp::WorkspaceEdit> Edit =
      Plain ? llvm::expectedToOptional(editFor(Open, *Plain)) : std::nullopt;
  if (!Edit || Edit->changes.empty())
    return;
  auto IsAsked = [&](const lsp::TextEdit &Each) {
    return Each.range.start.line <= Lines.end.line && Lines.start.line <= Each.range.end.line;
  };
  auto IsOutgrown = std::mem_fn(&Finding::IsOutgrown);
  if (llvm::none_of(Edit->changes.begin()->second, IsAsked) && !Own.Latest.Failure &&
      llvm::none_of(View(Open, Path).findingsOn(Lines), IsOutgrown))
    return;
  json::Object Action = actionOf("Take warpfit's stored changes out of this file");
  Action["edit"] = *Edit;
  Actions.push_back(std::move(Action));
}

std::string messageOn(const Outcome &Result, const Focus &Wanted, bool AddsInclude) {
  std::set<std::string> Sentences;
  for (const Finding &Each : Result.Findings)
    if (Each.Declined && Wanted.contains(Each.Where))
      Sentences.insert("'" + Each.Name + "' is " + remarksOn(Each).back().Text + ".");
  std::string Message = llvm::join(Sentences, " ");
  if (AddsInclude)
    Message += " To build this, give nvcc what 'warpfit --cflags' prints.";
  return StringRef(Message).trim().str();
}

llvm::Expected<json::Object> tryFix(const Settings &Given, const Workspace &Open,
                                    const Fix &Asked) {
  Request Wanted{.Stores = !Asked.IsPreview, .Unsaved = Open.texts(), .OnlyFixes = Asked.Wanted};
  std::erase_if(Wanted.Unsaved, [&](const auto &File) {
    return !Open.find(Asked.Path)->Latest.Inputs.contains(File.first);
  });
  llvm::Expected<Outcome> Result = analyzeOpenFile(Given, Asked.Path, Wanted);
  if (!Result)
    return Result.takeError();

  bool AddsInclude = false;
  std::string Diff;
  for (const auto &[Path, New] : Result->Files) {
    SourceText Old = textOf(Open, Path);
    AddsInclude |=
        Wanted.Stores && StringRef(New).count("<warpfit/") > Old.bytes().count("<warpfit/");
    llvm::Expected<std::string> Hunks = unifiedDiff(Old.bytes(), New);
    if (!Hunks)
      return Hunks.takeError();
    Diff += llvm::formatv("--- {0}\n+++ {0}\n{1}", Path, *Hunks);
  }
  json::Object Made{{"message", asUtf8(messageOn(*Result, Asked.Wanted, AddsInclude))}};
  if (Result->Files.empty())
    return Made;
  if (Asked.IsPreview) {
    Made["diff"] = asUtf8(Diff);
    return Made;
  }
  llvm::Expected<lsp::WorkspaceEdit> Edit = editFor(Open, Result->Files);
  if (!Edit)
    return Edit.takeError();
  Made["edit"] = *Edit;
  return Made;
}

} // namespace

bool fromJSON(const json::Value &Json, Fix &Read, json::Path At) {
  json::ObjectMapper Fields(Json, At);
  return Fields && Fields.map("path", Read.Path) && Fields.map("version", Read.Version) &&
         Fields.map("places", Read.Wanted.Places) && Fields.map("option", Read.Wanted.Option) &&
         Fields.mapOptional("preview", Read.IsPreview);
}

json::Array actionsFor(const Workspace &Open, const std::string &Path, lsp::Range Lines) {
  View Shown(Open, Path);
  Fix Later{Path, Open.find(Path)->Version};
  json::Array Actions, Switches;
  std::set<std::pair<Location, Status>> Offered;
  for (const Finding *Each : Shown.findingsOn(Lines)) {
    if (Offered.emplace(Each->Where, Each->Outcome).second && Each->Outcome == Status::Fixable)
      addFixes(*Each, Later, Actions);
    Switches.push_back(switchOff(Open, *Each));
  }
  for (const Finding *Each : Shown.findings())
    if (Each->Outcome == Status::Fixable && Each->BuildOnly.empty())
      Later.Wanted.Places.push_back(Each->Where);
  if (!Actions.empty() && !Later.Wanted.Places.empty())
    Actions.push_back(actionOf("Store all of warpfit's fixes for this file", Later));
  addRestoring(Open, Path, Lines, Actions);

  // Instantiations share their text.
  json::Array Distinct;
  std::set<std::optional<StringRef>> Titles;
  for (const json::Value &Each : llvm::concat<json::Value>(Actions, Switches))
    if (Titles.insert(Each.getAsObject()->getString("title")).second)
      Distinct.push_back(Each);
  return Distinct;
}

json::Object makeFix(const Settings &Given, const Workspace &Open, const Fix &Asked) {
  llvm::Expected<json::Object> Made = tryFix(Given, Open, Asked);
  return Made ? std::move(*Made)
              : json::Object{{"message", asUtf8(llvm::toString(Made.takeError()))}};
}

} // namespace warpfit
