// The code that stands beside a gathering kernel, and the launches that go through it.
#pragma once

#include "Sites.h"

#include "warpfit/Edit/FunctionText.h"

namespace warpfit {

/// The types in namespace warpfit that a kernel's copy takes as its last parameter.
struct Variants {
  /// A rehearsal computes and stores nothing, so it needs no rounding to match.
  bool Rehearses = false;
  llvm::SmallVector<llvm::StringRef> Planned = {"Copied", "Mapped", "Staged"};

  llvm::StringRef recorder() const { return Rehearses ? "Rehearsal" : "Recording"; }
};

struct Generated {
  EditSet Edits;
  /// The name of the kernel's copy.
  std::string CopyName;
};

/// Gives each generated function a name that nothing else in the translation unit has.
class Names {
public:
  explicit Names(const Unit &Parsed) : Parsed(Parsed) {}

  std::string fresh(const llvm::Twine &Wanted);

private:
  const Unit &Parsed;
  std::set<std::string> Given;
};

/// `Instances` are all instantiations of one kernel. `Earlier` are edits that the copies repeat.
llvm::Expected<Generated> generate(const Unit &Parsed, llvm::ArrayRef<KernelSites> Instances,
                                   const Variants &Wanted, const EditSet &Earlier, Names &Naming);

/// Adds to `Beside` a copy of each callee that has a site or reads an id, and returns the edits to
/// the body of the kernel's own copy.
llvm::Expected<EditSet> markSites(const Unit &Parsed, const clang::FunctionDecl &Kernel,
                                  const Signature &Reads, const EditSet &Earlier, Names &Naming,
                                  EditSet &Beside);

/// The host functions that take a kernel's parameters and launch it through the runtime.
struct Launchers {
  /// Takes the launch's shape from a `warpfit::Chevrons`.
  std::string Plain;
  /// Takes it from `<<<>>>`.
  std::string Stub;
  bool UsesStub = false;
  /// The kernel's prototype, if a launch comes between that and the definition.
  const clang::FunctionDecl *DeclaredAfter = nullptr;
};

/// Sends every launch that it can to one of the launchers. Refuses if there is none.
llvm::Error redirectLaunches(const Unit &Parsed, llvm::ArrayRef<KernelSites> Instances,
                             Launchers &Targets, EditSet &Edits);

/// Whether an earlier run has already put the generated code beside this kernel.
bool isRewritten(const Unit &Parsed, const Kernel &Subject);

} // namespace warpfit
