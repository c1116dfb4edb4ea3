// The irregular reads of one kernel instantiation, and what a plan for them depends on.
#pragma once

#include "FlatKernel.h"

namespace warpfit {

struct KernelSites {
  const Kernel *Subject = nullptr;
  /// Missing where the instantiation was not analyzed.
  std::optional<Signature> Reads;
  /// One for each array with irregular accesses. It is fixable if one of them is a gather.
  std::vector<Finding> Findings;
};

KernelSites findSites(const FlatKernel &Flat);

/// A place at which the kernel may wait for another agent's data.
std::optional<Refusal> findWaiting(const FlatKernel &Flat);

/// Numbers the records of the reads that share their index with one of another array. Those that
/// are no sites yet become lookups, and are returned.
std::vector<Access> addRecords(const FlatKernel &Flat, llvm::ArrayRef<Access> Servable,
                               Signature &Result);

/// The operands of the sums in which nvcc has a choice of products to fuse.
std::vector<Addend> findAddends(const FlatKernel &Flat);

/// Sets `Tails`. Returns a parameter in which the runtime could not find a value, or else null.
const clang::ParmVarDecl *placeAroundClosures(const Unit &Parsed, const Kernel &Subject,
                                              Signature &Reads);

/// Sets `Moves`, and the `IdReaders` that this takes.
void findMobility(const FlatKernel &Flat, Signature &Result);

/// Given the gathers, their indices and the mobility, gives the other accesses their roles.
void addFollowers(const FlatKernel &Flat, Signature &Result);

} // namespace warpfit
