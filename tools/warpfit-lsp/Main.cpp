#include "Server.h"

#include "warpfit/Support/Files.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

#include <filesystem>

namespace cl = llvm::cl;

static cl::OptionCategory Category("warpfit-lsp options");
static cl::opt<std::string> BuildFolder(
    "p", cl::desc("The folder of compile_commands.json (default: the nearest above each file)"),
    cl::value_desc("folder"), cl::cat(Category));
static cl::opt<std::string> ProfileFile("profile", cl::desc("Take block shapes and times from it"),
                                        cl::value_desc("file"), cl::cat(Category));
// Some clients always pass it.
static cl::opt<bool> UsesStdio("stdio", cl::Hidden);

int main(int Count, char **Words) {
  llvm::InitLLVM Init(Count, Words);
  char **End = Words + Count, **Separator = std::find(Words, End, llvm::StringRef("--"));
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter([](llvm::raw_ostream &Out) { Out << "warpfit-lsp " WARPFIT_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(int(Separator - Words), Words,
                                   "warpfit's language server. Flags after -- are nvcc's.\n",
                                   &llvm::errs()))
    return 2;
  return warpfit::serve(
      {.BuildFolder = BuildFolder.empty() ? "" : warpfit::realPath(BuildFolder),
       .Flags = {std::min(Separator + 1, End), End},
       .Profile = ProfileFile.empty() ? "" : std::filesystem::absolute(ProfileFile.getValue())});
}
