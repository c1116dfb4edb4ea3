// Preloaded under nvcc, this makes the preprocessor read rewritten copies in place of sources.
// $WARPFIT_REDIRECT names a folder with a folder for each source, which holds the copies for it. All
// are named "<device>-<inode>" after their original. A copy that is read gets a ".read" file beside it.
// With $WARPFIT_STOP_AT_PTX, the steps that turn PTX into machine code do nothing.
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

using Name = std::array<char, PATH_MAX>;

/// Empty unless this process preprocesses a source that has copies.
Name Overlay;

bool spell(Name &Result, const char *Folder, const char *Original, const char *Suffix) {
  struct stat Status{};
  return stat(Original, &Status) == 0 &&
         size_t(std::snprintf(Result.data(), Result.size(), "%s/%lu-%lu%s", Folder, Status.st_dev,
                              Status.st_ino, Suffix)) < Result.size();
}

__attribute__((constructor)) void findOverlay(int Count, char **Words) {
  const char *Root = std::getenv("WARPFIT_REDIRECT");
  std::string_view Program = program_invocation_short_name;
  if (std::getenv("WARPFIT_STOP_AT_PTX") && (Program == "ptxas" || Program == "fatbinary"))
    _exit(0);
  if (!Root || (Program != "cc1plus" && Program.find("clang") == std::string_view::npos))
    return;
  for (int Each = 1; Each < Count; ++Each)
    if (Name Folder{}; spell(Folder, Root, Words[Each], "") && access(Folder.data(), F_OK) == 0)
      Overlay = Folder;
}

int openCopyOf(const char *Path, int Flags) {
  Name Spelled{};
  if (Overlay.front() == 0 || (Flags & O_ACCMODE) != O_RDONLY ||
      !spell(Spelled, Overlay.data(), Path, ""))
    return -1;
  int Copy = openat(AT_FDCWD, Spelled.data(), Flags);
  if (Copy >= 0 && spell(Spelled, Overlay.data(), Path, ".read"))
    close(creat(Spelled.data(), S_IRUSR | S_IWUSR));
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
