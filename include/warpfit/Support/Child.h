// Child processes with limits. They end, with all that they started, when this process is told to.
#pragma once

#include "warpfit/Support/Files.h"

#include <chrono>
#include <optional>

#include <sys/types.h>

namespace warpfit {

using Words = std::vector<std::string>;

/// Holds back the signals that end a build, so that temporary files can be removed first. Only a
/// process with one thread may. Without this, children get those signals directly, and no time limit.
void holdSignals();
/// Lets them through again. One that has come meanwhile ends the program here.
void releaseSignals();
bool isInterrupted();

/// Returns in a copy of this process, which must have one thread. The original waits, removes the
/// copy's temporary files however it ends, and then ends in the same way.
llvm::Error continueInChild();

/// Replaces this process. It returns only an error.
llvm::Error become(const Words &Command);

struct Limits {
  std::optional<std::chrono::seconds> Time;
  /// For each process.
  std::optional<uint64_t> MemoryMiB;
};

struct Ending {
  /// As a shell gives it.
  int Status = 0;
  bool TimedOut = false;
  bool Crashed = false;
  std::string Output;
  std::string Errors;

  /// Prints what the child did, and returns its status.
  int replay() const;
};

class Child {
public:
  /// `Variables` are `NAME=value` words. The child's own temporary files go into `Scratch`. It
  /// starts in `Folder`, unless that is empty.
  Child(const ScratchFolder &Scratch, const Words &Command, const Words &Variables = {},
        Limits Allowed = {}, const std::string &Folder = "");
  Child(const Child &) = delete;
  Child &operator=(const Child &) = delete;
  ~Child();

  Ending wait();

private:
  void stop(int Signal);

  std::string Log;
  std::optional<std::chrono::steady_clock::time_point> Deadline;
  pid_t Process = 0;
};

} // namespace warpfit
