#include "Fork.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/FormatVariadic.h"

#include <csignal>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace warpfit {

llvm::Expected<std::unique_ptr<Fork>> Fork::create() {
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  std::array<int, 2> Ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends.data()) != 0)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  pid_t Process = fork();
  if (Process < 0) {
    std::error_code Failure = llvm::errnoAsErrorCode();
    llvm::for_each(Ends, close);
    return llvm::errorCodeToError(Failure);
  }
  setpgid(Process, Process);
  if (Process == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setenv("TMPDIR", Scratch->path().c_str(), /*replace=*/1);
    // Standard output carries the protocol.
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::swap(Ends[0], Ends[1]);
  }
  close(Ends[1]);
  return std::make_unique<Fork>(Process, Ends[0], std::move(*Scratch));
}

Fork::~Fork() {
  kill(-Process, SIGKILL);
  waitpid(Process, nullptr, 0);
  close(Socket);
}

void Fork::send(const llvm::json::Value &Message) const {
  std::string Text = llvm::formatv("{0}", Message);
  size_t Size = Text.size();
  ::send(Socket, &Size, sizeof Size, MSG_NOSIGNAL);
  ::send(Socket, Text.data(), Size, MSG_NOSIGNAL);
}

std::optional<llvm::json::Value> Fork::receive() const {
  size_t Size = 0;
  if (recv(Socket, &Size, sizeof Size, MSG_WAITALL) != sizeof Size)
    return std::nullopt;
  std::string Text(Size, '\0');
  recv(Socket, Text.data(), Size, MSG_WAITALL);
  return llvm::expectedToOptional(llvm::json::parse(Text));
}

void Fork::finish(const llvm::json::Value &Message) const {
  send(Message);
  _exit(0);
}

std::optional<int> firstReadable(llvm::ArrayRef<int> Files, int Milliseconds) {
  std::vector<pollfd> Watched;
  for (int Each : Files)
    Watched.push_back({Each, POLLIN, 0});
  llvm::sys::RetryAfterSignal(-1, poll, Watched.data(), Watched.size(), Milliseconds);
  for (const pollfd &Each : Watched)
    if (Each.revents != 0)
      return Each.fd;
  return std::nullopt;
}

} // namespace warpfit
