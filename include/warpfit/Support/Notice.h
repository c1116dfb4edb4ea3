// What the user has to know about a source, apart from its findings.
#pragma once

#include "warpfit/Support/Location.h"

namespace warpfit {

struct Notice {
  enum class Kind : uint8_t {
    /// It costs no kernel its analysis, so a build does not print it.
    Note,
    /// Something in the source does not do what its author meant.
    Warning,
    /// Kernels stay as they are because warpfit has failed on them.
    Fallback
  };

  Location Where;
  std::string Text;
  Kind Is = Kind::Warning;

  bool isFallback() const { return Is == Kind::Fallback; }
  /// The file, with the line and column where they are known.
  std::string place() const;
  auto operator<=>(const Notice &) const = default;
};

llvm::StringRef nameOf(Notice::Kind Is);
llvm::json::Value toJSON(const Notice &Given);
bool fromJSON(const llvm::json::Value &Json, Notice &Read, llvm::json::Path At);

/// Of the JSON report.
constexpr int FormatVersion = 1;

/// The JSON report on a source that has nothing but these.
std::string reportOf(llvm::ArrayRef<Notice> Notices);
/// Those of a report that this release has written.
std::vector<Notice> noticesIn(llvm::StringRef Report);

} // namespace warpfit
