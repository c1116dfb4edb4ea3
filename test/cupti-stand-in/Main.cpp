// Loads the timer as the driver would. Each argument is a launch, or `fork`, `_exit` or `sleep`.
#include "Launch.h"

#include <cstdlib>
#include <vector>

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int Count, char **Words) {
  const char *Path = std::getenv("CUDA_INJECTION64_PATH");
  void *Timer = Path ? dlopen(Path, RTLD_NOW) : nullptr;
  if (!Timer || reinterpret_cast<int (*)()>(dlsym(Timer, "InitializeInjection"))() == 0)
    return 0;
  for (const std::string &Each : std::vector<std::string>(Words + 1, Words + Count)) {
    if (Each == "_exit")
      _exit(0);
    if (Each == "sleep")
      sleep(1);
    else if (Each != "fork")
      launch(Timer, Each);
    else if (fork() == 0)
      return 0;
    else
      wait(nullptr);
  }
  return 0;
}
