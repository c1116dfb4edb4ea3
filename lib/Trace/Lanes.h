// The value of an integer or a pointer in each lane of a warp.
#pragma once

#include "warpfit/Layout/Wavefronts.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/Instruction.h"

namespace warpfit {

constexpr uint32_t AllLanes = ~0U;

struct Lanes {
  /// Zero-extended from the value's width.
  std::array<uint64_t, WarpSize> Values{};
  uint32_t Known = 0;
  /// The real values are these plus an unknown number that is the same in every lane. Where all
  /// values are sampled, such a number has a part in them.
  bool Shifted = false;
  /// Loaded data has a part in it. Values that are known all the same hold a sample of that part.
  bool HasData = false;
  /// With `HasData`, whether the rest differs between lanes. Where all values are sampled, whether
  /// a thread's id has a part.
  bool HasPattern = false;

  static Lanes all(uint64_t Value) {
    Lanes Result{.Known = AllLanes};
    Result.Values.fill(Value);
    return Result;
  }
  static Lanes someUniform() { return {.Known = AllLanes, .Shifted = true}; }
  /// Stands for a size that is not known: a prime number of cache lines, so that products of sizes
  /// neither coincide nor wrap around to 0. Neighbouring keys give different ones.
  static Lanes someSize(uint64_t Key) {
    constexpr std::array Primes = {37, 41, 43, 47, 53, 59, 61, 67, 71};
    Lanes Result = all(uint64_t(Primes[Key % Primes.size()]) * WarpSize);
    Result.Shifted = true;
    return Result;
  }

  /// In each lane a random number, of which `Mask` keeps some bits. It depends on `Seed` alone.
  static Lanes sample(uint64_t Seed, uint64_t Mask = WarpSize - 1);

  /// The lanes in which a branch on it is decided.
  uint32_t decided() const { return Shifted || HasData ? 0 : Known; }
  bool isData(uint32_t Active) const { return HasData && (Known & Active) != Active; }
  bool showsPattern(uint32_t Active) const { return HasData ? HasPattern : !isUniform(Active); }
  bool isUniform(uint32_t Active) const;
  void assign(const Lanes &From, uint32_t Active);
  /// Becomes what holds whether the lanes have this value or `Other`.
  void join(const Lanes &Other, uint32_t Active);
};

/// The result of integer arithmetic, a comparison, a cast or a library function.
Lanes evaluate(const llvm::Instruction &Operation, llvm::ArrayRef<const Lanes *> Operands,
               uint32_t Active, uint64_t Seed);

/// The same, where all values are sampled.
Lanes evaluateWithSamples(const llvm::Instruction &Operation,
                          llvm::ArrayRef<const Lanes *> Operands, uint32_t Active, uint64_t Seed);

} // namespace warpfit
