// What the banks pass has to say about a shared array.
#pragma once

#include "warpfit/Layout/Layout.h"
#include "warpfit/Report/Finding.h"
#include "warpfit/Report/WarpMap.h"

namespace warpfit {

/// For one block, summed over the launch shapes that were traced.
struct WavefrontCounts {
  uint64_t Before = 0;
  uint64_t After = 0;
  uint64_t Ideal = 0;
};

/// The access that wastes the most wavefronts.
struct WorstAccess {
  Location Where;
  unsigned Degree = 0;
  bool Writes = false;
};

/// The reads, or the writes, that one place in the source makes.
struct AccessSite {
  Location Where;
  bool Writes = false;
  /// Of the worst warp, as declared and under the finding's layout.
  unsigned Degree = 1;
  unsigned DegreeAfter = 1;
  uint64_t Excess = 0;
  /// Only for a conflict, and for an array's first site.
  std::optional<WarpMap> Map;
};

/// What came of compiling a layout.
struct Trial {
  unsigned RegistersBefore = 0;
  unsigned Registers = 0;
  /// Estimated, against the original's.
  double Time = 1;
  /// Why it cannot be used. Empty if it can.
  std::string Veto;
};

struct Remedy {
  Layout Arrangement;
  uint64_t Wavefronts = 0;
  unsigned ExtraBytes = 0;
  std::optional<Trial> Tried;
};

struct BankDetail final : Detail {
  /// Missing where the kernel was not traced.
  std::optional<WavefrontCounts> Wavefronts;
  std::optional<WorstAccess> Worst;
  /// The most wasteful first.
  std::vector<AccessSite> Accesses;
  /// First the layout that was applied or, in a declined finding, the one to apply by hand. Then
  /// the other finalists of the search, best first.
  std::vector<Remedy> Layouts;
  /// Those that can be stored in the source, best first.
  std::vector<Remedy> Storable;
  /// Whether an annotation or a decision chose it.
  bool IsDictated = false;
  /// What a decision calls the array. Empty if that is its name.
  std::string Label;
  /// The block shapes that stood in for unknown ones, such as "32x8x1".
  std::vector<std::string> AssumedBlocks;
  /// Some addresses come from run-time data, and are not counted.
  bool HasUntracedAccesses = false;
  /// Whether it has conflicts that are too small to matter.
  bool IsMinor = false;

  /// `Found` is one of the banks pass's.
  static const BankDetail &of(const Finding &Found) {
    return static_cast<const BankDetail &>(*Found.Details);
  }
  static std::shared_ptr<const Detail> read(const llvm::json::Value &Json, llvm::json::Path At);

  /// Such as "32-way conflict reading 'tile', none afterwards".
  std::string describe(const Finding &Found, const AccessSite &Site) const;
  /// Why one of `Layouts` was or was not applied.
  std::string standingOf(const Finding &Found, const Remedy &Subject) const;

  std::vector<Remark> remarks(const Finding &Found) const override;
  std::vector<FixOffer> fixes(const Finding &Found) const override;
  void writeJson(llvm::json::OStream &Json) const override;
  std::shared_ptr<const Detail>
  withPlaces(llvm::function_ref<void(Location &)> Change) const override;
  Waste waste() const override;
  std::vector<AccessNote> accesses(const Finding &Found) const override;
  llvm::StringRef caveat() const override;
  bool isPartial() const override { return HasUntracedAccesses; }
  void printComparison(const Finding &Found, llvm::raw_ostream &Out) const override;
  void addToPage(const Finding &Found, llvm::json::Object &Section) const override;
};

LaneGrid bankGridOf(const WarpAccess &Access);

/// Before and after side by side, with a column for each bank and a row for each wavefront.
Drawing drawBankMap(const WarpMap &Map, size_t MaxRows);

} // namespace warpfit
