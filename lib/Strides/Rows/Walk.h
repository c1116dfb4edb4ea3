// A loop in which each thread walks its own row, as runtime/include/warpfit/walk.h can run it.
#pragma once

#include "Measure/Tally.h"

namespace warpfit {

/// The subscripts of a loop that are spelled alike.
struct Stream {
  enum class Kind : uint8_t { Row, Trail, Cell, Range };

  Kind Is = Kind::Range;
  bool Reads = false;
  bool Writes = false;
  bool Descends = false;
  uint64_t Bytes = 0;
  /// The elements that it moves by, if it follows another variable than the counter.
  std::optional<int64_t> Bump;
  /// For a trail, the number of its row.
  size_t Leader = 0;
  /// Whether it is a few elements off another row, so that the two cannot both be aligned.
  bool IsOffset = false;
  /// Its subscripts, and the names in its calls of `__ldg`.
  std::vector<Span> Uses, Readers;
  /// Statements that return its address, with the declarations in the loop's body that they need.
  std::string Locator;
  std::vector<Site> Sites;
};

/// The parts of a `for` statement that change.
struct LoopText {
  const clang::ForStmt *Statement = nullptr;
  std::string Counter;
  /// An enumerator of `warpfit::While`.
  llvm::StringRef Test;
  Span Bound;
  /// From the test to the closing parenthesis.
  Span Control;
  Span Body;
  /// What else the loop's head does after each round, as statements.
  std::string OtherSteps;
  bool HasContinue = false;
  Location First, Last;
  /// Set for a short loop whose length is a constant.
  std::optional<unsigned> Rounds;
};

struct Walk {
  const llvm::Loop *Traced = nullptr;
  const clang::FunctionDecl *Function = nullptr;
  LoopText Text;
  /// The one to align comes first.
  std::vector<Stream> Streams;
};

struct Walks {
  std::vector<Walk> Found;
  /// Why the loop around a strided access is not among them.
  std::map<const llvm::Loop *, Refusal> Obstacles;
};

Walks findWalks(const Instance &Kernel, const Tally &Plain, bool TakesAnyGain);

/// Instantiations share a loop's text, so each stream becomes what suits them all.
void reconcile(llvm::ArrayRef<Walk *> Instantiations);

/// Whether an access moves to the neighbouring element in each round of its loop.
bool walksRow(const Instance &Kernel, const Site &Made, unsigned Bytes);

/// The trace as it would be with these loops run in batches.
RequestTrace inBatches(RequestTrace Trace, llvm::ArrayRef<Walk> Widened);

} // namespace warpfit
