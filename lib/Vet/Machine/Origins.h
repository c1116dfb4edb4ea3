// Tells values apart by what they are computed from, and not by where their instructions stand.
//
// An *origin* is one path back from a value, through a few floating-point operations, to a parameter,
// a constant or the line of a load. Copies and merges of control flow are no steps. So moving, repeating or
// joining instructions leaves the set of all origins as it is.
#pragma once

#include "Arithmetic.h"

#include <set>

namespace warpfit {

class Origins {
public:
  /// The hashes of the paths.
  using Paths = std::set<size_t>;

  /// Only a kernel's parameters have the same numbers in its copy.
  Origins(const std::deque<Operation> &All, bool IsKernel);

  /// One of the instructions that may have set a register, or a constant.
  struct Source {
    const Operation *By;
    /// The register or the constant.
    llvm::StringRef Word;
  };
  /// For an operand of `User`.
  const std::vector<Source> &sourcesOf(const Operation &User, llvm::StringRef Word);

  /// Of both factors of a product, fused or not.
  Paths ofFactors(const Operation &Product);
  /// Orders two products by the nearest loads and parameters in which they differ.
  std::strong_ordering compare(const Operation &Product, const Operation &Other);

private:
  /// Enough to get from a factor of a distance to the size of a periodic box.
  static constexpr unsigned MaxDepth = 3;

  struct Leaf {
    std::string Name;
    /// Parameters by their place, and then loads by their position. 0 for a constant.
    uint64_t Rank = 0;
  };

  struct Found {
    Paths All;
    /// The highest at each distance.
    std::array<uint64_t, MaxDepth + 1> Ranks = {};
  };

  /// An instruction, and one of its operands.
  using Operand = std::pair<const Operation *, llvm::StringRef>;

  llvm::SmallVector<const Operation *> settersOf(const Operand &Read) const;
  const Found &follow(const Operand &Read, unsigned Depth);
  std::optional<uint64_t> parameterAt(const Operation &User, llvm::StringRef Address);
  Leaf leafOf(const Source &Start);

  const std::deque<Operation> &All;
  bool IsKernel;
  llvm::StringMap<llvm::SmallVector<const Operation *, 1>> Definitions, Branches;
  std::map<Operand, std::vector<Source>> Sources;
  std::map<std::pair<Operand, unsigned>, Found> Followed;
};

} // namespace warpfit
