// What the strides pass has to say about a global array.
#pragma once

#include "warpfit/Report/Finding.h"
#include "warpfit/Report/WarpMap.h"

namespace warpfit {

/// For one block, summed over the launches that were traced.
struct SectorCounts {
  uint64_t Before = 0;
  uint64_t After = 0;
  uint64_t Ideal = 0;
};

/// The reads, or the writes, that one place in the source makes.
struct StrideSite {
  Location Where;
  bool Writes = false;
  SectorCounts Sectors;
  /// Only for an access that is uncoalesced.
  std::optional<WarpMap> Map;
};

/// Why a warp's addresses lie apart.
enum class Cause : uint8_t { Column, Row, Record, FlatIndex, Collisions };
constexpr unsigned CauseCount = 5;

struct StrideDetail final : Detail {
  SectorCounts Sectors;
  /// The most wasteful first.
  std::vector<StrideSite> Accesses;
  std::optional<Cause> Why;
  /// A warp runs down this many values of y, and of z.
  unsigned Rows = 1, Planes = 1;
  /// 0 unless a loop over the array is widened.
  unsigned BatchBytes = 0;
  /// Estimated for the kernel with the fix, against the original's.
  std::optional<unsigned> TimePercent;
  std::vector<std::string> AssumedBlocks;
  /// Whether a size that the source does not show was taken to be large.
  bool AssumesSizes = false;
  bool HasUntracedAccesses = false;
  /// Whether it has strides that cost too little time to matter.
  bool IsMinor = false;

  static std::shared_ptr<const Detail> read(const llvm::json::Value &Json, llvm::json::Path At);

  std::vector<Remark> remarks(const Finding &Found) const override;
  void writeJson(llvm::json::OStream &Json) const override;
  std::shared_ptr<const Detail>
  withPlaces(llvm::function_ref<void(Location &)> Change) const override;
  Waste waste() const override;
  std::vector<AccessNote> accesses(const Finding &Found) const override;
  llvm::StringRef caveat() const override;
  void addToPage(const Finding &Found, llvm::json::Object &Section) const override;
};

} // namespace warpfit
