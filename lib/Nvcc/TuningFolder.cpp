#include "warpfit/Nvcc/TuningFolder.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <filesystem>

namespace warpfit {

static llvm::Error writeWords(const std::string &File, const Words &All) {
  return writeFile(File, llvm::join(All, llvm::StringRef("\0", 1)));
}

static std::optional<Words> readWords(const std::string &File) {
  std::optional<std::string> Text = llvm::expectedToOptional(readFile(File));
  if (!Text)
    return std::nullopt;
  llvm::SmallVector<llvm::StringRef> Parts;
  llvm::StringRef(*Text).split(Parts, '\0', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return Words(Parts.begin(), Parts.end());
}

llvm::Error TuningFolder::setOptions(const std::optional<Words> &Options) const {
  return Options ? writeWords(Path + "/options", *Options)
                 : llvm::errorCodeToError(llvm::sys::fs::remove(Path + "/options"));
}

std::optional<Words> TuningFolder::options() const { return readWords(Path + "/options"); }

llvm::Error TuningFolder::noteOutput(const std::string &Source, const std::string &Output) const {
  Words Pair = {realPath(Source), std::filesystem::absolute(Output)};
  return writeWords(
      llvm::formatv("{0}/{1:x-}.output", Path, llvm::xxh3_64bits(llvm::join(Pair, "\n"))), Pair);
}

std::multimap<std::string, std::string> TuningFolder::outputs() const {
  std::multimap<std::string, std::string> All;
  for (const std::string &Each : filesIn(Path, ".output"))
    if (std::optional<Words> Pair = readWords(Each); Pair && Pair->size() == 2)
      All.emplace(Pair->front(), Pair->back());
  return All;
}

} // namespace warpfit
