#include "warpfit/Pipeline/Changes.h"
#include "warpfit/Pipeline/Output.h"
#include "warpfit/Support/Process.h"

#include "clang/Tooling/ReplacementsYaml.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Program.h"

#include <filesystem>

namespace warpfit {

using llvm::StringRef;

static llvm::Expected<std::string> diff(std::vector<std::string> Options, StringRef Old,
                                        StringRef New) {
  llvm::ErrorOr<std::string> Program = llvm::sys::findProgramByName("diff");
  if (!Program)
    return llvm::createStringError("this output needs the program 'diff'");
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (llvm::Error Failure = Scratch ? llvm::joinErrors(writeFile(Scratch->file("old"), Old),
                                                       writeFile(Scratch->file("new"), New))
                                    : Scratch.takeError())
    return Failure;
  Options.insert(Options.begin(), {*Program, "--text"});
  Options.insert(Options.end(), {Scratch->file("old"), Scratch->file("new")});
  llvm::Expected<ProcessResult> Run = runProcess(Options);
  if (!Run)
    return Run.takeError();
  if (Run->ExitCode > 1)
    return llvm::createStringError(Run->Output);
  return Run->Output;
}

/// The `Count` lines that follow the first `Skipped`.
static StringRef linesOf(StringRef Text, StringRef Skipped, StringRef Count) {
  auto Skip = [](StringRef Rest, StringRef Lines) {
    for (unsigned Left = std::stoul(Lines.str()); Left > 0; --Left)
      Rest = Rest.substr(std::min(Rest.find('\n'), Rest.size() - 1) + 1);
    return Rest;
  };
  StringRef From = Skip(Text, Skipped);
  return From.drop_back(Skip(From, Count).size());
}

llvm::Expected<std::vector<Hunk>> hunksBetween(StringRef Old, StringRef New) {
  llvm::Expected<std::string> Listed =
      diff({"--unchanged-group-format=", "--changed-group-format=%de %dn %dE %dN;"}, Old, New);
  if (!Listed)
    return Listed.takeError();
  std::vector<Hunk> Hunks;
  for (StringRef Each : llvm::split(*Listed, ';'))
    if (auto Numbers = llvm::to_vector(llvm::split(Each, ' ')); !Each.empty())
      Hunks.push_back({linesOf(Old, Numbers[0], Numbers[1]), linesOf(New, Numbers[2], Numbers[3])});
  return Hunks;
}

llvm::Expected<std::string> unifiedDiff(StringRef Old, StringRef New) {
  llvm::Expected<std::string> Text = diff({"--unified"}, Old, New);
  if (!Text)
    return Text.takeError();
  return StringRef(*Text).split('\n').second.split('\n').second.str();
}

llvm::Expected<std::map<std::string, std::string>> unifiedDiffs(const FileContents &Files) {
  std::map<std::string, std::string> Diffs;
  for (const auto &[Path, Bytes] : Files) {
    llvm::Expected<std::string> Old = readFile(Path);
    if (llvm::Error Failure =
            Old ? unifiedDiff(*Old, Bytes).moveInto(Diffs[Path]) : Old.takeError())
      return Failure;
  }
  return Diffs;
}

llvm::Error printDiff(const FileContents &Files, llvm::raw_ostream &Out) {
  auto Diffs = unifiedDiffs(Files);
  if (!Diffs)
    return Diffs.takeError();
  for (const auto &[Path, Hunks] : *Diffs) {
    // The tab tells `patch` where a name with spaces ends.
    std::string Label = std::filesystem::proximate(Path).string() + "\t\n";
    Out << "--- " << Label << "+++ " << Label << Hunks;
  }
  return llvm::Error::success();
}

llvm::Expected<std::string> fixesAsYaml(const FileContents &Files) {
  clang::tooling::TranslationUnitReplacements Fixes;
  for (const auto &[Path, Bytes] : Files) {
    llvm::Expected<std::string> Original = readFile(Path);
    auto Hunks = Original ? hunksBetween(*Original, Bytes) : Original.takeError();
    if (!Hunks)
      return Hunks.takeError();
    for (auto [Old, New] : *Hunks) {
      if (!llvm::json::isUTF8(New))
        return llvm::createFileError(
            Path,
            llvm::createStringError("YAML cannot hold its changed lines, which are not UTF-8"));
      Fixes.Replacements.emplace_back(Path, Old.data() - Original->data(), Old.size(), New);
    }
  }
  std::string Yaml;
  llvm::raw_string_ostream Out(Yaml);
  llvm::yaml::Output Writer(Out);
  Writer << Fixes;
  return Yaml;
}

} // namespace warpfit
