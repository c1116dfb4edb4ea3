#include "warpfit/Layout/Wavefronts.h"

#include <algorithm>
#include <bit>

namespace warpfit {

static bool pairsAgree(const WarpAccess &Access, unsigned Distance) {
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    unsigned Partner = Lane ^ Distance;
    if (Access.isActive(Lane) && Access.isActive(Partner) &&
        Access.Offsets[Lane] != Access.Offsets[Partner])
      return false;
  }
  return true;
}

static unsigned lanesPerPhase(const WarpAccess &Access) {
  if (Access.Bytes <= BankBytes)
    return WarpSize;
  unsigned Lanes = BankCount * BankBytes / Access.Bytes;
  bool Paired = Access.Kind == AccessKind::Load && (pairsAgree(Access, 1) || pairsAgree(Access, 2));
  return Paired ? 2 * Lanes : Lanes;
}

/// Accesses are aligned, so a wide one's first word stands for all of its words.
static unsigned fullestBank(const WarpAccess &Access, unsigned FirstLane, unsigned Lanes) {
  std::array<uint8_t, BankCount> Counts{};
  std::array<std::array<uint32_t, WarpSize>, BankCount> Words;
  unsigned Fullest = 0;
  for (unsigned Lane = FirstLane; Lane < FirstLane + Lanes; ++Lane) {
    if (!Access.isActive(Lane))
      continue;
    uint32_t Word = Access.Offsets[Lane] / BankBytes;
    unsigned Bank = Word % BankCount;
    auto *End = Words[Bank].begin() + Counts[Bank];
    if (std::find(Words[Bank].begin(), End, Word) == End) {
      *End = Word;
      Fullest = std::max<unsigned>(Fullest, ++Counts[Bank]);
    }
  }
  return Fullest;
}

/// Atomics are served lane by lane. Those on one word take turns in any layout, so they are ideal.
static Cost costOfAtomics(const WarpAccess &Access, unsigned FirstLane, unsigned Lanes) {
  Cost Phase;
  for (unsigned Lane = FirstLane; Lane < FirstLane + Lanes; ++Lane) {
    uint64_t SameBank = 0, SameWord = 0;
    for (unsigned Other = Lane; Access.isActive(Lane) && Other < FirstLane + Lanes; ++Other) {
      uint32_t Distance = Access.Offsets[Lane] / BankBytes - Access.Offsets[Other] / BankBytes;
      SameBank += Access.isActive(Other) && Distance % BankCount == 0 ? 1 : 0;
      SameWord += Access.isActive(Other) && Distance == 0 ? 1 : 0;
    }
    Phase = {std::max(Phase.Wavefronts, SameBank), std::max(Phase.Ideal, SameWord)};
  }
  return Phase;
}

Cost costOf(const WarpAccess &Access) {
  Cost Total{.Instructions = 1};
  unsigned Lanes = lanesPerPhase(Access);
  for (unsigned First = 0; First < WarpSize; First += Lanes) {
    if (Access.Kind == AccessKind::Atomic)
      Total.add(costOfAtomics(Access, First, Lanes));
    else if (unsigned Wavefronts = fullestBank(Access, First, Lanes); Wavefronts != 0)
      Total.add({.Wavefronts = Wavefronts, .Ideal = 1});
  }
  return Total;
}

std::vector<Wavefront> wavefrontsOf(const WarpAccess &Access) {
  std::vector<Wavefront> Turns;
  size_t PhaseStart = 0;
  for (unsigned Lane = 0, Lanes = lanesPerPhase(Access); Lane < WarpSize; ++Lane) {
    if (Lane % Lanes == 0)
      PhaseStart = Turns.size();
    if (!Access.isActive(Lane))
      continue;
    uint32_t Word = Access.Offsets[Lane] / BankBytes;
    auto CanJoin = [&](const Wavefront &Turn) {
      uint32_t Served = Turn[Word % BankCount];
      return Served == 0 || (Access.Kind != AccessKind::Atomic &&
                             Access.Offsets[std::countr_zero(Served)] / BankBytes == Word);
    };
    auto Found = std::find_if(Turns.begin() + PhaseStart, Turns.end(), CanJoin);
    Wavefront &Turn = Found == Turns.end() ? Turns.emplace_back() : *Found;
    for (unsigned Byte = 0; Byte < Access.Bytes; Byte += BankBytes)
      Turn[(Word + (Byte / BankBytes)) % BankCount] |= 1U << Lane;
  }
  return Turns;
}

} // namespace warpfit
