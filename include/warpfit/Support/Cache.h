// Results that later runs of warpfit can use. Any number of processes may share the folder.
#pragma once

#include "llvm/ADT/Twine.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <vector>

namespace warpfit {

/// A digest of all that decides a result. The running program is always part of it.
class CacheKey {
public:
  explicit CacheKey(llvm::StringRef Kind);

  CacheKey &add(llvm::StringRef Part);
  CacheKey &addAll(llvm::ArrayRef<std::string> Parts);
  std::string text() const;

private:
  llvm::BLAKE3 Digest;
};

/// A file's size and time of change, for files that are too many or too large to read.
std::string stampOf(const llvm::Twine &Path);

class Cache {
public:
  static llvm::Error checkSettings();
  /// Where $WARPFIT_CACHE says. Nothing if it is turned off, or cannot be written.
  static std::optional<Cache> open();

  /// The parts of an entry. Nothing for one that is missing or damaged.
  std::optional<std::vector<std::string>> find(const CacheKey &Key) const;
  /// Makes room by removing the entries that were used longest ago. A failure only costs time later.
  void keep(const CacheKey &Key, llvm::ArrayRef<std::string> Parts) const;

private:
  Cache(std::string Folder, uint64_t Bytes) : Folder(std::move(Folder)), Bytes(Bytes) {}
  std::string pathOf(const CacheKey &Key) const;

  std::string Folder;
  uint64_t Bytes;
};

} // namespace warpfit
