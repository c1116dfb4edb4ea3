#include "Times.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iomanip>
#include <numeric>
#include <sstream>
#include <utility>

namespace warpfit {
namespace {

constexpr double StandardErrors = 3;
/// Fewer launches of one kind show no spread, and are taken to be off by this share and so long.
constexpr size_t MinSamples = 3;
constexpr double LoneShare = 0.01, LoneMicroseconds = 0.3;

/// Of the sum.
double varianceOf(const std::vector<double> &Alike, double Sum) {
  auto Count = double(Alike.size());
  if (Alike.size() < MinSamples)
    return std::pow((LoneShare * Sum) + LoneMicroseconds, 2);
  double Squares = 0;
  for (double Each : Alike)
    Squares += std::pow(Each - (Sum / Count), 2);
  return Squares * Count / (Count - 1);
}

} // namespace

Times::Times(const std::filesystem::path &Folder) {
  for (const std::filesystem::directory_entry &Each : std::filesystem::directory_iterator(Folder))
    read(Each);
}

void Times::read(const std::filesystem::path &File) {
  std::vector<Kind> Kinds;
  bool HasEnded = false;
  std::ifstream In(File);
  // A last line without its end was cut off.
  for (std::string Line; std::getline(In, Line) && !In.eof();) {
    std::istringstream Words(Line);
    std::string Keyword;
    Words >> Keyword >> std::ws;
    if (size_t Number = 0; Keyword == "times" && Words >> Number && Number < Kinds.size()) {
      for (uint64_t Nanoseconds = 0; Words >> Nanoseconds;)
        Kinds[Number].Microseconds.push_back(double(Nanoseconds) / 1000);
    } else if (Keyword == "kind") {
      Kind &New = Kinds.emplace_back();
      Words >> New.Block[0] >> New.Block[1] >> New.Block[2] >> New.DynamicBytes >> New.Symbol >>
          New.Served;
    } else if (Keyword == "failed" && std::getline(Words, Line)) {
      Failures.insert(Line);
    }
    HasEnded |= Keyword == "ended" || Keyword == "failed";
  }
  ++Processes;
  CutShort += HasEnded ? 0 : 1;
  for (const Kind &Each : Kinds)
    if (!Each.Microseconds.empty())
      Kernels[{Each.Symbol, Each.Served}].add(Each);
}

void Times::Kernel::add(const Kind &Alike) {
  double Sum = std::accumulate(Alike.Microseconds.begin(), Alike.Microseconds.end(), 0.0);
  Microseconds.insert(Microseconds.end(), Alike.Microseconds.begin(), Alike.Microseconds.end());
  Total += Sum;
  Variance += varianceOf(Alike.Microseconds, Sum);
  TimeByBlock[Alike.Block] += Sum;
  DynamicBytes.insert(Alike.DynamicBytes);
}

std::string Times::Kernel::fields() const {
  std::vector<double> Sorted = Microseconds;
  std::ranges::sort(Sorted);
  std::multimap<double, std::array<unsigned, 3>, std::greater<>> Blocks;
  for (const auto &[Block, Time] : TimeByBlock)
    Blocks.emplace(Time, Block);

  std::ostringstream Out;
  Out << std::fixed << std::setprecision(3) << R"("launches": )" << Sorted.size()
      << R"(, "total_us": )" << Total << R"(, "median_us": )"
      << std::midpoint(Sorted[(Sorted.size() - 1) / 2], Sorted[Sorted.size() / 2])
      << R"(, "noise_us": )" << StandardErrors * std::sqrt(Variance) << R"(, "blocks": [)";
  for (const char *Comma = ""; const auto &[Time, Block] : Blocks)
    Out << std::exchange(Comma, ", ") << '[' << Block[0] << ", " << Block[1] << ", " << Block[2]
        << ']';
  Out << R"(], "dynamic_shared_bytes": [)";
  for (const char *Comma = ""; unsigned Bytes : DynamicBytes)
    Out << std::exchange(Comma, ", ") << Bytes;
  return Out.str() + "]";
}

std::string Times::profile() const {
  std::multimap<double, const decltype(Kernels)::value_type *, std::greater<>> ByTime;
  for (const auto &Each : Kernels)
    ByTime.emplace(Each.second.Total, &Each);
  std::ostringstream Out;
  Out << R"({"version": 1, "kernels": [)";
  for (const char *Comma = ""; const auto &[Time, Each] : ByTime) {
    const auto &[Symbol, Served] = Each->first;
    Out << std::exchange(Comma, ",") << "\n  {\"symbol\": " << std::quoted(Symbol) << ", ";
    if (!Served.empty())
      Out << R"("serves": )" << std::quoted(Served) << ", ";
    Out << Each->second.fields() << '}';
  }
  return Out.str() + "]}\n";
}

} // namespace warpfit
