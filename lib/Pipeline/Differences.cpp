// Rewritten files as changes to those on disk.
#include "warpfit/Nvcc/Process.h"
#include "warpfit/Pipeline/Output.h"

#include "clang/Tooling/ReplacementsYaml.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Program.h"

#include <filesystem>

namespace warpfit {

using llvm::StringRef;

static llvm::Expected<std::string> diff(std::vector<std::string> Options, const std::string &Path,
                                        StringRef Bytes) {
  llvm::ErrorOr<std::string> Program = llvm::sys::findProgramByName("diff");
  if (!Program)
    return llvm::createStringError("this output needs the program 'diff'");
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (llvm::Error Failure = Scratch ? writeFile(Scratch->file("new"), Bytes) : Scratch.takeError())
    return Failure;
  Options.insert(Options.begin(), {*Program, "--text"});
  Options.insert(Options.end(), {Path, Scratch->file("new")});
  llvm::Expected<ProcessResult> Run = runProcess(Options);
  if (!Run)
    return Run.takeError();
  if (Run->ExitCode > 1)
    return llvm::createStringError(Run->Output);
  return Run->Output;
}

llvm::Error printDiff(const FileContents &Files, llvm::raw_ostream &Out) {
  for (const auto &[Path, Bytes] : Files) {
    // The tab tells `patch` where a name with spaces ends.
    std::string Label = std::filesystem::proximate(Path).string() + "\t";
    llvm::Expected<std::string> Text =
        diff({"--unified", "--label", Label, "--label", Label}, Path, Bytes);
    if (!Text)
      return Text.takeError();
    Out << *Text;
  }
  return llvm::Error::success();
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

llvm::Expected<std::string> fixesAsYaml(const FileContents &Files) {
  clang::tooling::TranslationUnitReplacements Fixes;
  for (const auto &[Path, Bytes] : Files) {
    std::string Original, Hunks;
    if (llvm::Error Failure = llvm::joinErrors(
            readFile(Path).moveInto(Original),
            diff({"--unchanged-group-format=", "--changed-group-format=%de %dn %dE %dN;"}, Path,
                 Bytes)
                .moveInto(Hunks)))
      return Failure;
    for (StringRef Hunk : llvm::split(StringRef(Hunks).rtrim(';'), ';')) {
      auto Numbers = llvm::to_vector(llvm::split(Hunk, ' '));
      StringRef Old = linesOf(Original, Numbers[0], Numbers[1]);
      StringRef New = linesOf(Bytes, Numbers[2], Numbers[3]);
      if (!llvm::json::isUTF8(New))
        return llvm::createFileError(
            Path,
            llvm::createStringError("YAML cannot hold its changed lines, which are not UTF-8"));
      Fixes.Replacements.emplace_back(Path, Old.data() - Original.data(), Old.size(), New);
    }
  }
  std::string Yaml;
  llvm::raw_string_ostream Out(Yaml);
  llvm::yaml::Output Writer(Out);
  Writer << Fixes;
  return Yaml;
}

} // namespace warpfit
