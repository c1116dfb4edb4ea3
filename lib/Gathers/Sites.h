// The irregular reads of one kernel instantiation, and what a plan for them depends on.
#pragma once

#include "warpfit/Edit/Span.h"
#include "warpfit/Report/Finding.h"

#include "llvm/IR/Function.h"

#include <set>

namespace warpfit {

/// An expression that goes through the reader.
struct WrappedRead {
  Span Text;
  bool IsPointer = false;
  /// The position of the pointer parameter that it reads through.
  unsigned Argument = 0;

  auto key() const { return std::tuple(Text.Begin, Text.End, Argument); }
  bool operator<(const WrappedRead &Other) const { return key() < Other.key(); }
  bool operator==(const WrappedRead &Other) const { return key() == Other.key(); }
};

/// What the runtime is told about a kernel. runtime/include/warpfit/protocol.h explains each part.
struct Signature {
  std::set<WrappedRead> Sites;
  std::set<WrappedRead> Watched;
  std::set<unsigned> Written;
  std::set<unsigned> Shaping;

  bool operator==(const Signature &) const = default;
};

struct KernelSites {
  const Kernel *Subject = nullptr;
  Signature Reads;
  /// One for each gathered array. It is fixable if one of its sites is.
  std::vector<Finding> Findings;
};

KernelSites findSites(const Unit &Parsed, const Kernel &Subject, llvm::Function &Flattened);

} // namespace warpfit
