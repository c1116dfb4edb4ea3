// Preloaded under nvcc, this makes the preprocessor read rewritten copies in place of sources.
// $WARPFIT_REDIRECT names a folder in which "<device>-<inode>" replaces that file. Each copy that
// was read gets a ".read" file beside it, because a preload that fails to load is otherwise silent.
#include <array>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace {

bool isPreprocessor() {
  std::string_view Program = program_invocation_short_name;
  return Program == "cc1plus" || Program.find("clang") != std::string_view::npos;
}

int openCopyOf(const char *Path, int Flags) {
  const char *Folder = std::getenv("WARPFIT_REDIRECT");
  struct stat Original{};
  if (!Folder || (Flags & O_ACCMODE) != O_RDONLY || !isPreprocessor() || stat(Path, &Original) != 0)
    return -1;
  std::array<char, PATH_MAX> Name{};
  auto Spell = [&](const char *Suffix) {
    std::snprintf(Name.data(), Name.size(), "%s/%lu-%lu%s", Folder, Original.st_dev,
                  Original.st_ino, Suffix);
    return Name.data();
  };
  int Copy = openat(AT_FDCWD, Spell(""), Flags);
  if (Copy >= 0)
    close(creat(Spell(".read"), S_IRUSR | S_IWUSR));
  return Copy;
}

} // namespace

extern "C" int redirectedOpen(const char *Path, int Flags, ...) __asm__("open");
extern "C" int redirectedOpen64(const char *Path, int Flags, ...) __asm__("open64")
    __attribute__((alias("open")));

extern "C" int redirectedOpen(const char *Path, int Flags, ...) {
  va_list Rest;
  va_start(Rest, Flags);
  mode_t Mode =
      (Flags & O_CREAT) != 0 || (Flags & O_TMPFILE) == O_TMPFILE ? va_arg(Rest, mode_t) : 0;
  va_end(Rest);
  int Copy = openCopyOf(Path, Flags);
  return Copy >= 0 ? Copy : openat(AT_FDCWD, Path, Flags, Mode);
}
