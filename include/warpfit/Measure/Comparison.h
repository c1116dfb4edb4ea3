// Two profiles, kernel by kernel.
#pragma once

#include "warpfit/Guide/TimeProfile.h"

#include "llvm/Support/raw_ostream.h"

namespace warpfit {

enum class TimeChange : uint8_t { Faster, Slower, WithinNoise, OnlyBefore, OnlyAfter };

struct ComparedKernel {
  std::string Name;
  KernelTime Before, After;

  /// The time after, for as many launches as there were before.
  double scaledAfter() const;
  /// 0 unless it ran in both.
  double speedup() const;
  TimeChange change() const;
};

struct ProfileComparison {
  ProfileComparison(const TimeProfile &Before, const TimeProfile &After);

  /// The longest first.
  std::vector<ComparedKernel> Kernels;
  /// Its time after is the sum of the scaled ones.
  ComparedKernel Total;
};

void printText(const ProfileComparison &Table, llvm::raw_ostream &Out);
void printJson(const ProfileComparison &Table, llvm::raw_ostream &Out);
/// The page calls the profiles by these names.
llvm::Error printHtml(const ProfileComparison &Table, llvm::StringRef First, llvm::StringRef Second,
                      llvm::raw_ostream &Out);

} // namespace warpfit
