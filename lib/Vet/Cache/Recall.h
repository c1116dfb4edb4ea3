// An entry of the cache that holds for as long as a source's device side stays as it is.
#pragma once

#include "warpfit/Frontend/DeviceIdentity.h"
#include "warpfit/Support/Cache.h"

#include <set>

namespace warpfit {

struct Recalled {
  std::vector<std::string> Parts;
  /// All that nvcc has included.
  std::set<std::string> Headers;
  /// For each real path, where each line of device code has moved since.
  std::map<std::string, std::map<unsigned, unsigned>> Moves;

  /// A line that held no such code stays.
  unsigned lineNow(const std::string &RealPath, unsigned Line) const;
};

class Recall {
public:
  /// `Key` has all that decides the entry, other than the source, the flags and the toolkit.
  Recall(CacheKey Key, const Compilation &Job, const DeviceIdentity &Identity);

  std::optional<Recalled> find() const;
  /// nvcc has read `Replaced` in place of the files on disk.
  void keep(std::vector<std::string> Parts, const std::set<std::string> &Headers,
            const FileContents &Replaced) const;

private:
  std::optional<Cache> Store = Cache::open();
  CacheKey Key;
  const Compilation &Job;
  const DeviceIdentity &Identity;
};

} // namespace warpfit
