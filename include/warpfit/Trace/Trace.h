// Runs one block of a kernel's IR with concrete thread ids, and notes its shared-memory accesses.
//
// Loaded data is unknown. A branch on an unknown goes both ways, and a scalar that is unknown but
// the same in every lane is sampled as 0. Data that is added to an address is sampled at random.
// The result ranks layouts; it never proves anything.
#pragma once

#include "warpfit/Layout/Profile.h"

#include "llvm/IR/Function.h"

#include <memory>
#include <optional>

namespace warpfit {

/// Warp instructions that one trace may evaluate. Loops are cut shorter and shorter to fit.
constexpr uint64_t DefaultStepLimit = 500'000;

struct BlockShape {
  std::array<unsigned, 3> Extents = {1, 1, 1};

  unsigned threads() const { return Extents[0] * Extents[1] * Extents[2]; }
  auto operator<=>(const BlockShape &) const = default;
};

/// How a block's ids are dealt to its lanes, as runtime/include/warpfit/regroup.h does it.
struct Order {
  unsigned Rows = 1;
  unsigned Planes = 1;
  bool Adapts = false;

  bool isPlain() const { return Rows == 1 && Planes == 1; }
  auto operator<=>(const Order &) const = default;
};

/// One way in which a kernel is launched.
struct Scenario {
  BlockShape Block;
  std::optional<unsigned> DynamicBytes;
  /// The integer arguments whose values are known.
  std::vector<std::optional<int64_t>> Arguments;
  Order Dealt;

  /// The id of the thread with this number in the hardware's order.
  std::array<unsigned, 3> idOf(unsigned Thread) const;
  /// Tells scenarios apart.
  std::string text() const;
  auto operator<=>(const Scenario &) const = default;
};

struct Manner {
  /// The rounds after which a loop is cut short.
  unsigned IterationCap = 0;
  /// Whether both sides are taken where a thread's id is compared with a sample.
  bool DoubtsSamples = false;
};

/// The bytes of one array.
struct Region {
  /// Of the variable that holds it. Empty for dynamic shared memory, whose size is the launch's.
  std::string Symbol;
  unsigned Offset = 0;
  unsigned Bytes = 0;
};

/// An instruction's share of one entry of a profile.
struct Origin {
  const llvm::Instruction *Instruction = nullptr;
  bool Writes = false;
  size_t Entry = 0;
  uint64_t Count = 0;
};

struct RegionTrace {
  Profile Accesses;
  std::vector<Origin> Origins;
  bool HasUntracedAccesses = false;
  /// Whether addresses are counted of which data decides a part.
  bool HasSampledAccesses = false;
  /// The number of distinct words that were touched, and the end of the last.
  unsigned Words = 0;
  unsigned End = 0;
};

struct KernelTrace {
  /// One for each region that was asked for.
  std::vector<RegionTrace> Regions;
  uint64_t Instructions = 0;
  uint64_t GlobalBytes = 0;
  uint64_t Barriers = 0;
  /// The bytes that lanes moved to and from shared memory, as a measure of how much was traced.
  uint64_t BytesMoved = 0;
  bool LeavesBounds = false;
};

/// How many of threadIdx.x, y and z an inlined kernel can tell apart.
unsigned dimensionsOf(const llvm::Function &Kernel);

class Program;

class Tracer {
public:
  /// `Kernel` is optimized, with its loops in simplified and closed form.
  explicit Tracer(llvm::Function &Kernel);
  ~Tracer();

  unsigned dimensions() const;

  /// Gives nothing past the step limit. With `StopAtBounds`, an access outside a variable ends it.
  std::optional<KernelTrace> trace(const Scenario &Launch, llvm::ArrayRef<Region> Regions,
                                   uint64_t StepLimit, bool StopAtBounds = false) const;

private:
  std::unique_ptr<Program> Steps;
};

} // namespace warpfit
