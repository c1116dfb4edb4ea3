// All of a source that can decide what nvcc makes of its device side. Most edits to host code, to
// comments and to spacing leave it as it is.
#pragma once

#include "warpfit/Frontend/Unit.h"

namespace warpfit {

/// Host code that names such a function counts as device code.
bool isOnlyForDevice(const clang::FunctionDecl &Function);

struct DeviceIdentity {
  explicit DeviceIdentity(const Unit &Parsed);

  /// Tells one rewrite of this source from another, and is as blind to untouched host code.
  std::vector<std::string> partsOf(const FileContents &Rewritten) const;

  std::vector<std::string> Parts;
  /// Where each line of that code stands now. Two sources with equal parts have equally many.
  std::vector<Location> Lines;
  /// The files that the parts cover, as they were parsed, by real path.
  FileContents Files;
  /// What the parts leave out of each file, in order, from the end of the line before it.
  std::map<std::string, std::vector<std::string>> HostCode;
};

} // namespace warpfit
