#include "Profile.h"

#include "Times.h"

#include <csignal>
#include <cstring>
#include <fstream>
#include <iostream>
#include <utility>

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace warpfit {
namespace {

namespace fs = std::filesystem;

constexpr const char *Usage = "usage: warpfit profile -o PROFILE -- COMMAND...";
constexpr int CannotRun = 127;

std::runtime_error failureOf(const std::string &Subject, int Number = errno) {
  return std::runtime_error(Subject + ": " + std::strerror(Number));
}

/// It lies beside the profile, where the processes on other machines can often reach it too.
class TimesFolder {
public:
  explicit TimesFolder(const fs::path &Profile) : Path(Profile.parent_path() / ".warpfit-XXXXXX") {
    if (fs::exists(Profile) && !fs::is_regular_file(Profile))
      throw std::runtime_error("cannot write '" + Profile.string() + "': not a regular file");
    if ((fs::exists(Profile) && access(Profile.c_str(), W_OK) != 0) || !mkdtemp(Path.data()))
      throw failureOf("cannot write '" + Profile.string() + "'");
  }
  TimesFolder(const TimesFolder &) = delete;
  TimesFolder &operator=(const TimesFolder &) = delete;
  ~TimesFolder() {
    std::error_code Ignored;
    fs::remove_all(Path, Ignored);
  }

  std::string Path;
};

/// A signal ends the command, and what it has run until then still makes a profile.
int runToEnd(char **Command) {
  sigset_t Held, Before;
  sigemptyset(&Held);
  for (int Signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD})
    sigaddset(&Held, Signal);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &Held, &Before);

  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  posix_spawnattr_setsigmask(&Attributes, &Before);
  posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t Process = 0;
  if (int Failure = posix_spawnp(&Process, Command[0], nullptr, &Attributes, Command, environ)) {
    std::cerr << "warpfit: error: cannot run '" << Command[0] << "': " << std::strerror(Failure)
              << '\n';
    return W_EXITCODE(CannotRun, 0);
  }
  int Status = 0;
  // The terminal sends its own signals to the command too.
  for (siginfo_t Sent{}; waitpid(Process, &Status, WNOHANG) == 0;)
    if (sigwaitinfo(&Held, &Sent) > 0 && Sent.si_signo != SIGCHLD && Sent.si_code != SI_KERNEL)
      kill(Process, Sent.si_signo);
  return Status;
}

bool hasGpu() {
  void *Driver = dlopen("libcuda.so.1", RTLD_NOW);
  auto *Start = Driver ? reinterpret_cast<int (*)(unsigned)>(dlsym(Driver, "cuInit")) : nullptr;
  return Start && Start(0) == 0;
}

std::string whyNothingWasTimed(const Times &Seen) {
  if (!Seen.Failures.empty())
    return *Seen.Failures.begin();
  unsetenv("CUDA_INJECTION64_PATH");
  if (!hasGpu())
    return "this machine has no GPU, or no driver for it";
  return Seen.Processes == 0 ? "the command did not use CUDA" : "the command launched no kernel";
}

void store(const Times &Seen, const fs::path &Draft, const fs::path &Profile) {
  std::ofstream Out(Draft);
  if (!(Out << Seen.profile() << std::flush))
    throw failureOf("cannot write '" + Profile.string() + "'");
  fs::rename(Draft, Profile);
  for (const std::string &Each : Seen.Failures)
    std::cerr << "warpfit: warning: a process was not timed: " << Each << '\n';
  if (Seen.CutShort != 0)
    std::cerr << "warpfit: warning: " << Seen.CutShort << " of " << Seen.Processes
              << " processes skipped their exit handlers, so their last launches may be missing\n";
}

} // namespace

int profile(std::span<char *> Words, const fs::path &Installation) {
  std::string Output;
  while (!Words.empty() && *Words.front() == '-') {
    std::string_view Option = Words.front();
    Words = Words.subspan(1);
    if (Option == "--")
      break;
    if (Option == "-h" || Option == "--help") {
      std::cout << Usage << "\nRuns the command, and records the times of its kernels.\n";
      return 0;
    }
    if (Option.starts_with("-o="))
      Output = Option.substr(Option.find('=') + 1);
    else if (Option == "-o" && !Words.empty())
      Output = std::exchange(Words, Words.subspan(1)).front();
    else
      throw std::runtime_error("unknown option '" + std::string(Option) + "'; " + Usage);
  }
  if (Output.empty() || Words.empty())
    throw std::runtime_error(Usage);
  fs::path Timer = Installation / "lib/warpfit/libwarpfit-timer.so";
  if (!fs::exists(Timer))
    throw std::runtime_error(
        "this warpfit cannot time kernels, because it was built without CUPTI");

  fs::path Profile = fs::weakly_canonical(fs::absolute(Output));
  TimesFolder Folder(Profile);
  setenv("CUDA_INJECTION64_PATH", Timer.c_str(), 1);
  setenv("WARPFIT_TIMES", Folder.Path.c_str(), 1);
  int Status = runToEnd(Words.data());
  if (Times Seen(Folder.Path); !Seen.empty())
    store(Seen, Folder.Path + "/profile", Profile);
  else if (Status == 0)
    throw std::runtime_error("no kernel was timed: " + whyNothingWasTimed(Seen));
  else
    std::cerr << "warpfit: no kernel was timed: " << whyNothingWasTimed(Seen) << '\n';
  return Status;
}

} // namespace warpfit
