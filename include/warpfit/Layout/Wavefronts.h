// What one shared-memory instruction costs a warp.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

namespace warpfit {

constexpr unsigned WarpSize = 32;
constexpr unsigned BankCount = 32;
constexpr unsigned BankBytes = 4;
constexpr unsigned WidestAccess = 16;

/// `Matrix` is one 16-byte row a lane, as ldmatrix and stmatrix move them.
enum class AccessKind : uint8_t { Load, Store, Atomic, Matrix };

struct WarpAccess {
  AccessKind Kind = AccessKind::Load;
  unsigned Bytes = BankBytes;
  uint32_t ActiveLanes = 0;
  std::array<uint32_t, WarpSize> Offsets{};

  bool isActive(unsigned Lane) const { return (ActiveLanes >> Lane & 1) != 0; }
  auto operator<=>(const WarpAccess &) const = default;
};

struct Cost {
  uint64_t Wavefronts = 0;
  /// The wavefronts that the same instructions would take without conflicts.
  uint64_t Ideal = 0;
  uint64_t Instructions = 0;

  uint64_t excess() const { return Wavefronts - Ideal; }

  /// The n of "n-way conflict".
  unsigned degree() const { return Ideal == 0 ? 1 : (Wavefronts + Ideal - 1) / Ideal; }

  void add(const Cost &Other, uint64_t Times = 1) {
    Wavefronts += Other.Wavefronts * Times;
    Ideal += Other.Ideal * Times;
    Instructions += Other.Instructions * Times;
  }
};

Cost costOf(const WarpAccess &Access);

/// For each bank, the lanes that it serves in one turn, a bit each.
using Wavefront = std::array<uint32_t, BankCount>;

/// An order in which the lanes can be served, in as many wavefronts as `costOf` counts.
std::vector<Wavefront> wavefrontsOf(const WarpAccess &Access);

} // namespace warpfit
