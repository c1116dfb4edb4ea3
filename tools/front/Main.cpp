// The `warpfit` command. It does `profile` itself, so that a machine with a GPU needs no LLVM, and
// becomes libexec/warpfit for all else.
#include "Profile.h"

#include <csignal>
#include <cstring>
#include <iostream>

#include <sys/wait.h>
#include <unistd.h>

constexpr int Failed = 2;

static int endLike(int Status) {
  if (WIFSIGNALED(Status)) {
    sigset_t None;
    sigemptyset(&None);
    std::signal(WTERMSIG(Status), SIG_DFL);
    std::raise(WTERMSIG(Status));
    sigprocmask(SIG_SETMASK, &None, nullptr);
  }
  return WIFEXITED(Status) ? WEXITSTATUS(Status) : Failed;
}

int main(int Count, char **Words) try {
  std::filesystem::path Installation =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  if (Count > 1 && Words[1] == std::string_view("profile"))
    return endLike(warpfit::profile({Words + 2, Words + Count}, Installation));
  std::string Analyzer = Installation / "libexec/warpfit";
  execv(Analyzer.c_str(), Words);
  throw std::runtime_error(errno == ENOENT
                               ? "this installation has only 'warpfit profile', and not the tools"
                               : Analyzer + ": " + std::strerror(errno));
} catch (const std::exception &Failure) {
  std::cerr << "warpfit: error: " << Failure.what() << '\n';
  return Failed;
}
