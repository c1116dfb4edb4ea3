// What one shared-memory instruction costs a warp.
#pragma once

#include <array>
#include <compare>
#include <cstdint>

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

  void add(const Cost &Other, uint64_t Times = 1) {
    Wavefronts += Other.Wavefronts * Times;
    Ideal += Other.Ideal * Times;
    Instructions += Other.Instructions * Times;
  }
};

Cost costOf(const WarpAccess &Access);

} // namespace warpfit
