#include "Sccache.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <unistd.h>

namespace warpfit {

using llvm::StringRef;

/// With the last two, sccache takes the step for one that preprocesses.
static Words stepMarks() { return {"--listed-step", "-E", "-D__NVCC__"}; }

bool isStartedBySccache() {
  std::string Parent = realPath("/proc/" + std::to_string(getppid()) + "/exe");
  return llvm::sys::path::filename(Parent).starts_with("sccache");
}

std::optional<Words> commandToList(const Words &Arguments) {
  llvm::ArrayRef<std::string> Rest = Arguments;
  if (Rest.size() < 4 || !Rest.take_back(2).equals({"--dryrun", "--keep"}) || !isStartedBySccache())
    return std::nullopt;
  Rest = Rest.drop_back(2);
  return Rest.end()[-2] == "--keep-dir" ? Rest.drop_back(2) : Rest;
}

std::string listingOfOneStep(const Words &Arguments) {
  std::string Line = "#$ PATH=" + llvm::sys::Process::GetEnv("PATH").value_or("") + "\n#$ ";
  llvm::raw_string_ostream Out(Line);
  llvm::sys::printArg(Out, installedPath("bin/warpfit-nvcc"), /*Quote=*/true);
  Out << ' ' << llvm::join(stepMarks(), " ");
  // sccache expands variables in a step, and renames its files.
  for (const std::string &Each : Arguments)
    Out << " x" << llvm::toHex(Each);
  return Line + "\n";
}

std::optional<Words> argumentsOfStep(const Words &Arguments) {
  llvm::ArrayRef<std::string> Given = Arguments;
  if (!Given.take_front(stepMarks().size()).equals(stepMarks()))
    return std::nullopt;
  Words Listed;
  for (StringRef Each : Given.drop_front(stepMarks().size()))
    if (!llvm::tryGetFromHex(Each.substr(1), Listed.emplace_back()))
      return std::nullopt;
  return Listed;
}

} // namespace warpfit
