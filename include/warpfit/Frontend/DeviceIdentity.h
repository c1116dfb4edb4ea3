// All of a source that can decide what nvcc makes of its device side. Most edits to host code, to
// comments and to spacing leave it as it is.
#pragma once

#include "warpfit/Frontend/Unit.h"

namespace warpfit {

struct DeviceIdentity {
  explicit DeviceIdentity(const Unit &Parsed);

  std::vector<std::string> Parts;
  /// Where each line of that code stands now. Two sources with equal parts have equally many.
  std::vector<Location> Lines;
  /// The files that the parts cover, as they were parsed, by real path.
  FileContents Files;
};

} // namespace warpfit
