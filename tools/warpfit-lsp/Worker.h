// Analyzes one open file, again and again.
//
// A worker parses the file's includes once and waits there. For each new text it forks, and the
// copy finishes the parse and runs the passes. So the result is that of a whole parse, at the cost
// of the file's own lines.
#pragma once

#include "Commands.h"
#include "Fork.h"

namespace warpfit {

/// With real paths.
struct Analysis : Report {
  std::set<std::string> Inputs;
  std::optional<Remark> Failure;
};

class Worker {
public:
  /// It starts on the text that `Open` has for `Path`.
  static llvm::Expected<Worker> start(const Settings &Given, const std::string &Path,
                                      const FileContents &Open);

  int socket() const { return Process->socket(); }
  bool isBusy() const { return IsBusy; }
  /// Whether it cannot take another text, so that a new worker is needed.
  bool hasEnded() const { return HasEnded; }

  void analyze(const std::string &Text);
  void cancel();
  /// Once the socket is readable. Nothing if the text was cancelled, or needs a new worker.
  std::optional<Analysis> collect();

private:
  explicit Worker(std::unique_ptr<Fork> Process) : Process(std::move(Process)) {}

  std::unique_ptr<Fork> Process;
  bool IsBusy = true;
  bool IsCancelled = false;
  bool HasEnded = false;
};

} // namespace warpfit
