// Which layouts each build tries.
#pragma once

#include "warpfit/Nvcc/Compilation.h"
#include "warpfit/Report/Finding.h"

#include <set>

namespace warpfit {

/// A line that declares shared arrays, and so takes one annotation.
struct Declaration {
  Location Where;
  std::string Name;
};

/// An annotation for each declaration of a contest. An empty one leaves the choice to warpfit.
using Entry = std::vector<std::string>;

/// Arrays whose layouts are judged together, because they share a kernel. Other contests run in
/// the same builds, since each kernel is timed on its own.
struct Contest {
  std::set<std::string> Kernels;
  std::vector<Declaration> Declarations;
  /// By build, and the first is all `off`. Nothing where a build could not apply its entry.
  std::vector<std::optional<Entry>> Entries;
};

/// What a bundle remembers.
struct Programme {
  std::vector<Contest> Contests;
  /// The files to annotate, as they were when the builds were made: a hash of each, by real path.
  std::map<std::string, std::string> Hashes;
};

/// The name that all instantiations of a kernel share, and that nvcc and Clang spell alike.
std::string plainName(llvm::StringRef Kernel);

/// `Findings` have real paths.
std::vector<Contest> contestsFor(llvm::ArrayRef<Finding> Findings, unsigned MaxBuilds);

/// Adds the annotations of each contest's entry, where it has one, above their declarations.
FileContents annotated(FileContents Files, llvm::ArrayRef<Contest> Contests,
                       llvm::function_ref<std::optional<Entry>(const Contest &)> EntryOf);

std::string hashOf(llvm::StringRef Text);
llvm::Error writeProgramme(const Programme &Planned, const std::string &Folder);
llvm::Expected<Programme> readProgramme(const std::string &Folder);

} // namespace warpfit
