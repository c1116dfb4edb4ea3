// Runs one nvcc command on rewritten copies of its sources.
#pragma once

#include "Build.h"
#include "Settings.h"

#include "warpfit/Nvcc/ChildAnalysis.h"
#include "warpfit/Support/Notice.h"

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
  /// Whether a forecast shows that there is nothing to rewrite, link or say.
  bool isSurelyPlain();

private:
  Build list();
  void analyze(const Build &Whole, const CudaSource &Source);
  void fallBack(const std::string &Source, const std::string &Cause);
  /// Returns why the originals have to be built instead, if they have.
  std::optional<std::string> compileRewritten(const Build &Whole, Ending &Result);

  std::variant<int, Words> refuse(const Build &Whole);
  std::variant<int, Words> finish(const Build &Whole, Ending Result);
  /// Whether a file was saved after its analysis, so that the object would lack the edit.
  bool wasOvertaken() const;
  /// Compiles the original sources for their diagnostics alone.
  Ending compileOriginals(const Build &Whole);
  Words dependencyCommand(const CudaSource &Source) const;
  void keepFindings() const;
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

  std::vector<const CudaSource *> Rewritten;
  /// The JSON reports, by source.
  std::map<std::string, std::string> Reports;
  /// What is built as it was written, although it should not be.
  std::vector<Notice> Problems;
  bool Forecasts = false;
};

} // namespace warpfit
