#include "warpfit/Support/Child.h"

#include "llvm/Support/raw_ostream.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace warpfit {
namespace {

constexpr int CannotRun = 127;
constexpr int KilledBySignal = 128;

sigset_t Held, Inherited;
bool HoldsSignals = false;
int Interruption = 0;

/// Runs in the new process, and returns only on failure.
void start(const Words &Command, const Words &Variables, const Limits &Allowed,
           const std::string &Log, const std::string &Folder) {
  if (HoldsSignals)
    setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (!std::freopen("/dev/null", "r", stdin) ||
      !std::freopen((Log + ".out").c_str(), "w", stdout) ||
      !std::freopen((Log + ".err").c_str(), "w", stderr))
    return;
  for (llvm::StringRef Each : Variables)
    setenv(Each.split('=').first.str().c_str(), Each.split('=').second.str().c_str(), 1);
  if (Allowed.MemoryMiB) {
    rlimit Bytes = {*Allowed.MemoryMiB << 20, *Allowed.MemoryMiB << 20};
    setrlimit(RLIMIT_DATA, &Bytes);
  }
  llvm::Error Failure = Folder.empty() || chdir(Folder.c_str()) == 0
                            ? become(Command)
                            : llvm::createFileError(Folder, llvm::errnoAsErrorCode());
  llvm::errs() << llvm::toString(std::move(Failure)) << '\n';
}

} // namespace

void holdSignals() {
  sigemptyset(&Held);
  for (int Signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE})
    if (struct sigaction Now{}; sigaction(Signal, nullptr, &Now) == 0 && Now.sa_handler != SIG_IGN)
      sigaddset(&Held, Signal);
  std::signal(SIGCHLD, SIG_DFL);
  sigaddset(&Held, SIGCHLD);
  sigprocmask(SIG_BLOCK, &Held, &Inherited);
  HoldsSignals = true;
}

void releaseSignals() {
  if (Interruption != 0)
    std::raise(Interruption);
  if (HoldsSignals)
    sigprocmask(SIG_SETMASK, &Inherited, nullptr);
}

bool isInterrupted() { return Interruption != 0; }

llvm::Error continueInChild() {
  holdSignals();
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  auto GoOn = [](llvm::Error Failure) {
    releaseSignals();
    HoldsSignals = false;
    return Failure;
  };
  if (!Scratch)
    return GoOn(Scratch.takeError());
  pid_t Copy = fork();
  if (Copy < 0)
    return GoOn(llvm::errorCodeToError(llvm::errnoAsErrorCode()));
  if (Copy == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setenv("TMPDIR", Scratch->release().c_str(), 1);
    return GoOn(llvm::Error::success());
  }

  int Status = 0;
  while (waitpid(Copy, &Status, WNOHANG) == 0)
    if (int Signal = sigwaitinfo(&Held, nullptr); Signal > 0 && Signal != SIGCHLD)
      kill(Copy, Signal);
  Scratch->remove();
  if (WIFSIGNALED(Status)) {
    std::signal(WTERMSIG(Status), SIG_DFL);
    Interruption = WTERMSIG(Status);
    releaseSignals();
  }
  _exit(WEXITSTATUS(Status));
}

llvm::Error become(const Words &Command) {
  std::vector<char *> Arguments;
  for (const std::string &Each : Command)
    Arguments.push_back(const_cast<char *>(Each.c_str()));
  Arguments.push_back(nullptr);
  releaseSignals();
  execvp(Arguments.front(), Arguments.data());
  return llvm::createFileError(Command.front(), llvm::errnoAsErrorCode());
}

int Ending::replay() const {
  llvm::outs() << Output;
  llvm::outs().flush();
  llvm::errs() << Errors;
  return Status;
}

Child::Child(const ScratchFolder &Scratch, const Words &Command, const Words &Variables,
             Limits Allowed, const std::string &Folder) {
  static std::atomic<unsigned> Count = 0;
  Log = Scratch.file("child-" + llvm::Twine(++Count));
  if (Allowed.Time)
    Deadline = std::chrono::steady_clock::now() + *Allowed.Time;
  Process = isInterrupted() ? -1 : fork();
  if (Process == 0) {
    setenv("TMPDIR", Scratch.path().c_str(), 1);
    start(Command, Variables, Allowed, Log, Folder);
    _exit(CannotRun);
  }
  // Either process may be the first to need the group.
  if (Process > 0 && HoldsSignals)
    setpgid(Process, Process);
}

Child::~Child() { stop(SIGKILL); }

/// Its own children must be gone too, before their folder is.
void Child::stop(int Signal) {
  if (Process <= 0)
    return;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t Victims = HoldsSignals ? -Process : Process;
  kill(Victims, Signal);
  while (waitpid(Victims, nullptr, 0) > 0)
    continue;
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  Process = 0;
}

Ending Child::wait() {
  Ending Result{.Status = CannotRun};
  int Status = 0;
  while (Process > 0 && waitpid(Process, &Status, HoldsSignals ? WNOHANG : 0) == 0) {
    const timespec Tick = {1, 0};
    if (int Signal = sigtimedwait(&Held, nullptr, &Tick); Signal > 0 && Signal != SIGCHLD)
      Interruption = Signal;
    Result.TimedOut = Deadline && std::chrono::steady_clock::now() >= *Deadline;
    if (isInterrupted() || Result.TimedOut)
      stop(isInterrupted() ? Interruption : SIGKILL);
  }
  if (std::exchange(Process, 0) <= 0)
    return Result;
  Result.Crashed = WIFSIGNALED(Status);
  Result.Status = Result.Crashed ? KilledBySignal + WTERMSIG(Status) : WEXITSTATUS(Status);
  Result.Output = llvm::expectedToOptional(readFile(Log + ".out")).value_or("");
  Result.Errors = llvm::expectedToOptional(readFile(Log + ".err")).value_or("");
  return Result;
}

} // namespace warpfit
