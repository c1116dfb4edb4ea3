// Runs one nvcc command on rewritten copies of its sources.
#pragma once

#include "Build.h"
#include "Settings.h"

#include "warpfit/Nvcc/ChildAnalysis.h"

#include <variant>

namespace warpfit {

class Wrapper {
public:
  /// `Compiler` is nvcc, perhaps after a launcher such as ccache.
  Wrapper(Words Compiler, Words Arguments, Settings Wanted, const ScratchFolder &Scratch)
      : Compiler(std::move(Compiler)), Arguments(std::move(Arguments)), Wanted(std::move(Wanted)),
        Scratch(Scratch) {}

  /// The exit status, or the command that the process should become.
  std::variant<int, Words> run();

private:
  /// Each returns why the original has to be built instead, if it has.
  std::optional<std::string> analyze(const Build &Whole, const CudaSource &Source);
  std::optional<std::string> compileRewritten(const Build &Whole, Ending &Result);

  std::variant<int, Words> refuse(const Build &Whole);
  std::variant<int, Words> finish(const Build &Whole, Ending Result);
  /// Whether a file was saved after its analysis, so that the object would lack the edit.
  bool wasOvertaken() const;
  /// Compiles the original sources for their diagnostics alone.
  Ending compileOriginals(const Build &Whole);
  Words dependencyCommand(const CudaSource &Source) const;
  void keepFindings(const CudaSource &Source) const;
  Overlay overlayOf(const CudaSource &Source) const;
  bool has(std::initializer_list<llvm::StringRef> Flags) const;
  /// The user's command, through the launcher. No other may reach a cache.
  Words unchanged() const;
  /// A command of nvcc itself.
  Words with(const Words &First, const Words &Second = {}) const;
  void log(const llvm::Twine &Message) const;

  Words Compiler;
  Words Arguments;
  Settings Wanted;
  const ScratchFolder &Scratch;

  std::vector<const CudaSource *> Analyzed, Rewritten;
  std::vector<std::string> Problems;
};

} // namespace warpfit
