#include "Annotations.h"

#include "warpfit/Banks/BankDetail.h"
#include "warpfit/Banks/Banks.h"
#include "warpfit/Pipeline/Output.h"
#include "warpfit/Support/Json.h"

#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace warpfit {
namespace {

using llvm::StringRef;

void annotate(std::string &Text, unsigned Line, const std::string &Annotation) {
  StringRef Rest = withoutByteOrderMark(Text);
  while (--Line > 0)
    Rest = Rest.substr(Rest.split('\n').first.size() + 1);
  StringRef Indentation = Rest.take_front(Rest.find_first_not_of(" \t"));
  Text.insert(Text.size() - Rest.size(),
              (Indentation + "// warpfit: " + Annotation + StringRef(Text).detectEOL()).str());
}

FileContents annotated(FileContents Files, const Agenda &Planned,
                       llvm::ArrayRef<std::optional<size_t>> Builds) {
  std::map<std::pair<std::string, unsigned>, std::set<std::string>> ByLine;
  for (auto [Tried, Build] : llvm::zip(Planned.Experiments, Builds))
    if (Build)
      for (auto [Own, Choice] : llvm::zip(Tried.Knobs, Tried.combinationIn(*Build)))
        ByLine[{Own.Where.File, Own.Where.Line}].insert(Choice);
  for (const auto &[Where, Chosen] : llvm::reverse(ByLine))
    if (Chosen.size() == 1)
      annotate(Files[Where.first], Where.second, *Chosen.begin());
  return Files;
}

std::vector<Knob> knobsOf(llvm::ArrayRef<Finding> Findings) {
  std::vector<Knob> All;
  for (const Experiment &Each :
       agendaFor(Findings, /*MaxBuilds=*/2, /*SharesText=*/true).Experiments)
    llvm::append_range(All, Each.Knobs);
  return All;
}

/// The arrays that an annotation above this line would decide, by their kernel and label.
llvm::Expected<std::set<std::pair<std::string, std::string>>> reachOf(const Location &Line,
                                                                      Request Analysis) {
  Analysis.Vets = false;
  annotate(Analysis.Unsaved[Line.File], Line.Line, "layout(pad, 128, 4)");
  llvm::Expected<Outcome> Result = analyze(Analysis);
  if (!Result)
    return Result.takeError();
  std::set<std::pair<std::string, std::string>> Reached;
  for (const Finding &Each : Result->Findings)
    if (BankDetail::of(Each).IsDictated)
      Reached.emplace(Each.Symbol, Knob::of(Each).Array);
  return Reached;
}

/// An annotation covers a whole declaration, and all arrays that share a pointer. Those move to one
/// line, and are left out if it would miss one of them, or reach an array that is not tuned.
llvm::Error fitToAnnotations(std::vector<Finding> &Findings, const Request &Analysis) {
  auto NameOf = [](const Knob &Own) { return std::pair(Own.Symbol, Own.Array); };
  std::set<std::pair<std::string, std::string>> Open, Done;
  std::vector<Knob> Knobs = knobsOf(Findings);
  std::ranges::sort(Knobs, {}, &Knob::Where);
  llvm::transform(Knobs, std::inserter(Open, Open.end()), NameOf);
  for (const Knob &Own : Knobs) {
    if (Done.contains(NameOf(Own)))
      continue;
    auto Reached = reachOf(Own.Where, Analysis);
    if (!Reached)
      return Reached.takeError();
    bool Fits = !Reached->insert(NameOf(Own)).second;
    for (Finding &Each : Findings)
      if (auto Name = NameOf(Knob::of(Each));
          Reached->contains(Name) && !BankDetail::of(Each).IsDictated) {
        Fits &= Open.contains(Name) || Each.Where == Own.Where;
        Each.Where = Own.Where;
      }
    Done.merge(*Reached);
    if (Fits)
      continue;
    llvm::errs() << llvm::formatv("warpfit: not tuned: {0}:{1}: no annotation fits '{2}' alone; "
                                  "declare it on a line of its own, or use --build\n",
                                  Own.Where.File, Own.Where.Line, Own.Array);
    std::erase_if(Findings, [&](const Finding &Each) { return Each.Where == Own.Where; });
  }
  return llvm::Error::success();
}

} // namespace

llvm::Error surveySource(const TuneRequest &Wanted, const ScratchFolder &Scratch,
                         Manifest &Contents) {
  Request Analysis = Wanted.Analysis;
  Analysis.Passes = {&BanksPass};
  Analysis.Decisions = Scratch.file("decisions");
  if (llvm::Error Failure = writeFile(Analysis.Decisions, textOf({})))
    return Failure;
  Outcome Result;
  // Files that are read as an editor's have real line numbers, even after an earlier rewrite.
  for (std::set<std::string> Files = {realPath(Analysis.Source)};
       Files.size() > Analysis.Unsaved.size();) {
    for (const std::string &Path : Files)
      if (llvm::Error Failure = readFile(Path).moveInto(Analysis.Unsaved[Path]))
        return Failure;
    if (llvm::Error Failure = analyze(Analysis).moveInto(Result))
      return Failure;
    useRealPaths(Result);
    for (const Knob &Each : knobsOf(Result.Findings))
      Files.insert(Each.Where.File);
  }
  if (llvm::Error Failure = fitToAnnotations(Result.Findings, Analysis))
    return Failure;
  Contents.Planned = agendaFor(Result.Findings, Wanted.MaxBuilds, /*SharesText=*/true);
  for (const auto &[Path, Text] : Analysis.Unsaved)
    Contents.Hashes[Path] = hashOf(Text);
  return llvm::Error::success();
}

llvm::Error annotateSources(const Manifest &Contents,
                            llvm::ArrayRef<std::optional<size_t>> Builds) {
  FileContents Files;
  for (const auto &[Path, Hash] : Contents.Hashes) {
    if (llvm::Error Failure = readFile(Path).moveInto(Files[Path]))
      return Failure;
    if (hashOf(Files[Path]) != Hash)
      return llvm::createStringError("'" + Path + "' has changed since the builds were made");
  }
  FileContents Changed = annotated(Files, Contents.Planned, Builds);
  std::erase_if(Changed, [&](const auto &File) {
    return !Files.contains(File.first) || Files[File.first] == File.second;
  });
  return writeAll(Changed);
}

} // namespace warpfit
