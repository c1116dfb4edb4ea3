#include "Warnings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace warpfit {

using llvm::StringRef;

/// A rewrite keeps every line's number, and gives a copied line that of its original.
static bool namesTouchedLine(StringRef Messages, StringRef Path, StringRef Old, StringRef New) {
  llvm::StringMap<int> Added;
  for (StringRef Line : llvm::split(New, '\n'))
    ++Added[Line];
  for (StringRef Line : llvm::split(Old, '\n'))
    --Added[Line];
  StringRef Name = llvm::sys::path::filename(Path);
  unsigned Number = 0;
  return llvm::any_of(llvm::split(Old, '\n'), [&](StringRef Line) {
    ++Number;
    return Added[Line] != 0 && (Messages.contains(llvm::formatv("{0}({1})", Name, Number).str()) ||
                                Messages.contains(llvm::formatv("{0}:{1}:", Name, Number).str()));
  });
}

bool warnsOfRewrite(StringRef Messages, const Overlay &Rewritten) {
  if (!Messages.contains("warning"))
    return false;
  std::optional<FileContents> Files = llvm::expectedToOptional(Rewritten.read());
  return !Files || Messages.contains("warpfit") || llvm::any_of(*Files, [&](const auto &Each) {
    std::optional<std::string> Old = llvm::expectedToOptional(readFile(Each.first));
    return !Old || namesTouchedLine(Messages, Each.first, *Old, Each.second);
  });
}

} // namespace warpfit
