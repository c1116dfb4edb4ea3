// Sums up what the timer has written, one file for each process, in lines of these forms:
//
//   kind X Y Z DYNAMIC_BYTES SYMBOL [SERVED_SYMBOL]   launches with one block and one grid
//   times KIND NANOSECONDS...                         kinds are numbered from 0 in each file
//   failed CAUSE
//   ended
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace warpfit {

class Times {
public:
  explicit Times(const std::filesystem::path &Folder);

  bool empty() const { return Kernels.empty(); }
  /// In the format that docs/measuring.md describes.
  std::string profile() const;

  unsigned Processes = 0;
  /// Those that ran kernels, and then ended without their exit handlers.
  unsigned CutShort = 0;
  std::set<std::string> Failures;

private:
  struct Kind {
    std::array<unsigned, 3> Block{};
    unsigned DynamicBytes = 0;
    std::string Symbol, Served;
    std::vector<double> Microseconds;
  };

  struct Kernel {
    std::vector<double> Microseconds;
    double Total = 0, Variance = 0;
    std::map<std::array<unsigned, 3>, double> TimeByBlock;
    std::set<unsigned> DynamicBytes;

    void add(const Kind &Alike);
    std::string fields() const;
  };

  void read(const std::filesystem::path &File);

  /// By their symbol and the one that they serve.
  std::map<std::pair<std::string, std::string>, Kernel> Kernels;
};

} // namespace warpfit
