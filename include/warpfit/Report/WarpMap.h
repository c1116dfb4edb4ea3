// Drawings of which lane touches what, for terminals and for the page.
#pragma once

#include "warpfit/Layout/Wavefronts.h"
#include "warpfit/Report/Detail.h"

namespace warpfit {

/// One warp's access, before and after a fix.
struct WarpMap {
  WarpAccess Before;
  std::optional<WarpAccess> After;
};

/// As the field "warp" of an object that is being written.
void writeWarpMap(const WarpMap &Map, llvm::json::OStream &Json);
bool fromJSON(const llvm::json::Value &Json, WarpMap &Read, llvm::json::Path At);

struct LaneGrid {
  /// For each of 32 words, the lanes that touch it.
  std::vector<Wavefront> Rows;
  /// What the columns are, and how many words one of those has.
  llvm::StringRef Axis;
  unsigned WordsPerStep = 1;
  /// Such as "32 wavefronts".
  std::string Cost;
  bool IsWasteful = false;
};

std::string sideBySide(const LaneGrid &Before, const std::optional<LaneGrid> &After,
                       size_t MaxRows);
/// An entry of a site's "drawings" in page.mustache.
llvm::json::Object figureOf(llvm::StringRef Title, const LaneGrid &Grid);

/// For global memory, with a row for each cache line that is touched.
Drawing drawSectorMap(const WarpMap &Map, size_t MaxRows);
/// An entry of a finding's "sites" in page.mustache.
llvm::json::Object sectorSiteOf(const Location &Where, llvm::StringRef Text, const WarpMap &Map);

} // namespace warpfit
