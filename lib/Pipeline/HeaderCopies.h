// The headers that go beside a rewritten source, so that its includes reach their changed copies.
#pragma once

#include "warpfit/Edit/Span.h"

#include <set>

namespace warpfit {

class HeaderCopies {
public:
  HeaderCopies(const Unit &Parsed, llvm::StringRef Output);

  /// Whether every include of the file at this real path can be shown to reach one copy of it.
  bool canCopy(llvm::StringRef Path) const { return placeCopies({Path.str()}).has_value(); }

  /// All that is to be written, by destination. Each changed file must pass `canCopy`.
  FileContents filesFor(const FileContents &Changed) const;

private:
  struct Edge {
    std::string Includer;
    std::string Included;
    std::string Written;
    bool IsAngled;
  };

  std::set<std::string> filesToCopy(std::set<std::string> Files) const;
  /// Where each file goes, by its real path.
  std::optional<std::map<std::string, std::string>>
  placeCopies(std::set<std::string> Changed) const;
  bool isNamedInSkippedInclude(llvm::StringRef Path) const;

  const Unit &Parsed;
  std::string Source;
  std::string Output;
  std::vector<Edge> Edges;
  std::map<std::string, llvm::StringRef> Contents;
};

} // namespace warpfit
