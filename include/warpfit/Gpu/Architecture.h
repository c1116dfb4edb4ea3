// The limits of each GPU architecture, and the costs that the estimate was fitted with.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace warpfit {

constexpr unsigned MaxBlockThreads = 1024;
/// Static and dynamic together, for a kernel whose limit was not raised.
constexpr unsigned DefaultSharedLimit = 48 * 1024;

/// Such as sm_90a.
struct Architecture {
  /// Each has all that those before it have.
  enum class Features : uint8_t { Common, Family, Specific };

  unsigned Number = 0;
  Features Has = Features::Common;

  /// Reads "sm_90a" or "compute_90a".
  static std::optional<Architecture> named(llvm::StringRef Name);
  std::string name(llvm::StringRef Prefix = "sm_") const;

  auto operator<=>(const Architecture &) const = default;
};

/// Times are in issue slots, of which a multiprocessor has four in a cycle.
struct FittedCosts {
  double SlotsPerWavefront;
  /// Of the IR's address arithmetic.
  double SlotsPerOperation;
  double SlotsPerGlobalByte;
  double SlotsPerUnmergedLoad;
  /// What a warp waits for, beyond the slots that it takes. Other warps run meanwhile.
  double WaitPerInstruction;
  double WaitPerWavefront;
  /// For each warp at each barrier. Only other blocks run meanwhile.
  double WaitPerBarrier;
  /// The share of its time that a lone block leaves the multiprocessor idle.
  double LoneBlockIdling;
  /// What an instruction takes when no other warp fills the pipeline.
  double LoneInstruction;
  /// A kernel with more keeps tiles in registers. Its few warps depend on how ptxas orders a loop.
  unsigned ManyRegisters;
  /// The share of its instructions that such a kernel loses if a loop gets a new order, and gains
  /// if the loop is unrolled at the same occupancy.
  double ScheduleShare;
  size_t CachedCodeBytes;
  /// The median error of an estimated speed-up, on kernels that the costs were not fitted with.
  double Error;
  /// The margin for a layout that adds no instructions, whose risk is far smaller.
  double FreeError;
  /// The cycles that a store to global memory takes for each cache line that it touches.
  double CyclesPerStoredLine;
  /// The margin for a fix of strides.
  double StrideError;
};

/// What the warps of one block do together, and how many such blocks run at once.
struct BlockWork {
  double Instructions = 0;
  double Wavefronts = 0;
  double GlobalBytes = 0;
  double Barriers = 0;
  unsigned Warps = 1;
  unsigned ResidentBlocks = 1;
};

struct Multiprocessor {
  /// The number in "sm_90".
  unsigned Architecture;
  unsigned Warps;
  unsigned Blocks;
  unsigned SharedKiB;
  /// A block takes shared memory in these units, and the driver adds some of its own.
  unsigned SharedUnit;
  unsigned ReservedPerBlock;
  const FittedCosts &Costs;

  static llvm::ArrayRef<Multiprocessor> all();
  /// Null for an architecture that warpfit does not know.
  static const Multiprocessor *of(warpfit::Architecture Target);

  /// The blocks that run at once.
  unsigned residentBlocks(unsigned Threads, unsigned Registers, unsigned SharedBytes) const;
  /// The estimated time of a block, in issue slots, in a grid that fills the GPU.
  double slotsFor(const BlockWork &Work) const;
  /// The slots of whichever has the most to do: the schedulers, the L1 cache or global memory.
  double busiestUnit(const BlockWork &Work) const;
};

/// The largest block that has enough registers, which is the same on all known architectures.
unsigned maxThreadsWith(unsigned Registers);

} // namespace warpfit
