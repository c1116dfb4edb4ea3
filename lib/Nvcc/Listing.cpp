#include "warpfit/Nvcc/Listing.h"

#include "warpfit/Support/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/StringSaver.h"

namespace warpfit {

using llvm::StringRef;

std::vector<std::string> wordsOf(StringRef Line) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  llvm::SmallVector<const char *> Tokens;
  llvm::cl::TokenizeGNUCommandLine(Line, Saver, Tokens);
  return {Tokens.begin(), Tokens.end()};
}

bool NvccStep::runs(StringRef Program) const {
  return llvm::sys::path::filename(Words.front()) == Program;
}

bool NvccStep::has(StringRef Word) const { return llvm::is_contained(Words, Word); }

StringRef NvccStep::wordAfter(StringRef Option) const {
  auto Found = llvm::find(Words, Option);
  return Words.end() - Found > 1 ? StringRef(Found[1]) : "";
}

StringRef NvccStep::valueOf(StringRef Prefix) const {
  for (StringRef Word : Words)
    if (Word.consume_front(Prefix))
      return Word;
  return "";
}

unsigned NvccStep::numberOf(StringRef Prefix) const {
  unsigned Number = 0;
  return llvm::to_integer(valueOf(Prefix), Number) ? Number : 0;
}

Listing::Listing(StringRef Text) {
  for (StringRef Line : llvm::split(Text, '\n'))
    if (Line.consume_front("#$ "))
      if (std::vector<std::string> Words = wordsOf(Line); !Words.empty())
        Steps.push_back({Line.str(), Words});
}

std::string Listing::toolkit() const {
  for (const NvccStep &Each : Steps)
    if (StringRef Top = Each.Line; Top.consume_front("TOP="))
      return realPath(Top);
  return "";
}

std::set<std::string> includedFiles(StringRef Preprocessed, bool WithSystem) {
  std::set<std::string> Files;
  // A line marker ends in 1 where a file begins, and has a 3 after that for a system header.
  for (StringRef Line : llvm::split(Preprocessed, '\n'))
    if (Line.consume_front("# 1 ") &&
        (Line.ends_with("\" 1") || (WithSystem && Line.contains("\" 1 3"))))
      Files.insert(wordsOf(Line).front());
  return Files;
}

std::string oneThread() {
  return "NVCC_APPEND_FLAGS=" + llvm::sys::Process::GetEnv("NVCC_APPEND_FLAGS").value_or("") +
         " -t 1";
}

std::string firstErrorIn(StringRef Output) {
  for (StringRef Line : llvm::split(Output, '\n'))
    if (Line.contains("error") || Line.contains("fatal"))
      return Line.trim().str();
  return Output.trim().split('\n').first.str();
}

} // namespace warpfit
