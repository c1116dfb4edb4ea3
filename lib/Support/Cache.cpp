// An entry is a checksum, and then each part after its length.
#include "warpfit/Support/Cache.h"

#include "warpfit/Support/Files.h"
#include "warpfit/Support/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace warpfit {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

constexpr uint64_t DefaultMiB = 1024;

constexpr size_t SmallEntryBytes = 1024;
constexpr uint64_t MaxEntries = 50'000;

CacheKey::CacheKey(StringRef Kind) { add(Kind).add(stampOf(installedPath("libexec/warpfit"))); }

CacheKey &CacheKey::add(StringRef Part) {
  Digest.update(std::to_string(Part.size()) + " ");
  Digest.update(Part);
  return *this;
}

CacheKey &CacheKey::addAll(llvm::ArrayRef<std::string> Parts) {
  for (const std::string &Each : Parts)
    add(Each);
  return add(std::to_string(Parts.size()));
}

std::string CacheKey::text() const { return llvm::toHex(llvm::BLAKE3(Digest).final()); }

std::string stampOf(const llvm::Twine &Path) {
  fs::file_status Status;
  if (fs::status(Path, Status))
    return "";
  return llvm::formatv("{0} {1}", Status.getSize(),
                       Status.getLastModificationTime().time_since_epoch().count());
}

static llvm::Error readSize(uint64_t &MiB) { return readLimit("WARPFIT_CACHE_MIB", MiB, 0); }

llvm::Error Cache::checkSettings() {
  uint64_t MiB = 0;
  return readSize(MiB);
}

std::optional<Cache> Cache::open() {
  llvm::SmallString<128> Folder(llvm::sys::Process::GetEnv("WARPFIT_CACHE").value_or(""));
  if (Folder.empty() && llvm::sys::path::cache_directory(Folder))
    llvm::sys::path::append(Folder, "warpfit");
  uint64_t MiB = DefaultMiB;
  if (llvm::errorToBool(readSize(MiB)) || MiB == 0 || fs::create_directories(Folder) ||
      fs::access(Folder, fs::AccessMode::Write))
    return std::nullopt;
  return Cache(Folder.str().str(), MiB << 20);
}

/// LLVM prunes only files whose names start like this.
std::string Cache::pathOf(const CacheKey &Key) const { return Folder + "/llvmcache-" + Key.text(); }

std::optional<std::vector<std::string>> Cache::find(const CacheKey &Key) const {
  auto Entry = llvm::MemoryBuffer::getFile(pathOf(Key));
  if (!Entry)
    return std::nullopt;
  auto [Checksum, Rest] = (*Entry)->getBuffer().split(' ');
  if (Checksum != std::to_string(llvm::xxh3_64bits(Rest)))
    return std::nullopt;
  std::vector<std::string> Parts;
  for (size_t Length = 0; !Rest.consumeInteger(10, Length); Rest = Rest.substr(1 + Length))
    Parts.push_back(Rest.substr(1, Length).str());
  // Many file systems do not note a read.
  utimensat(AT_FDCWD, pathOf(Key).c_str(), nullptr, 0);
  return Parts;
}

void Cache::keep(const CacheKey &Key, llvm::ArrayRef<std::string> Parts) const {
  std::string Body;
  for (const std::string &Each : Parts)
    Body.append(std::to_string(Each.size())).append(" ").append(Each);
  std::string Draft = llvm::formatv("{0}-{1}", pathOf(Key), llvm::sys::Process::GetRandomNumber());
  if (llvm::errorToBool(writeFile(Draft, std::to_string(llvm::xxh3_64bits(Body)) + " " + Body)) ||
      fs::rename(Draft, pathOf(Key)))
    std::ignore = fs::remove(Draft);
  // Pruning looks at every entry, and a small one comes with a large one that has just done that.
  if (Body.size() < SmallEntryBytes)
    return;
  llvm::pruneCache(Folder, {.Interval = std::chrono::seconds(0),
                            .Expiration = std::chrono::seconds(0),
                            .MaxSizeBytes = Bytes,
                            .MaxSizeFiles = MaxEntries});
}

} // namespace warpfit
