// `pack`: arrays that are read at the same index become one array of records, so that one segment
// serves all of those reads. Threads stay where they are, and the indices may change freely.
#include "plan/Strategy.h"

#include <algorithm>
#include <utility>

namespace warpfit::runtime {
namespace {

using Column = PackedCopy::Column;

/// Records are mostly empty where the arrays' ranges of indices hardly meet.
constexpr size_t MaxGrowth = 4;
/// A refresh reads the arrays, and writes the records with their padding.
constexpr double RefreshPasses = 2.3;

int64_t firstIndexOf(const Array &Of) { return Of.Offset / int64_t(Of.ElementBytes); }

bool fitsRecords(const Array &Of) {
  return Of.ElementBytes == Of.Alignment && Of.ElementBytes >= sizeof(uint32_t) &&
         Of.ElementBytes <= sizeof(uint4);
}

/// The widest come first, which keeps them all aligned.
std::vector<Column> columnsOf(const std::vector<Array> &Arrays) {
  std::vector<Column> Columns;
  for (const Array &Each : Arrays) {
    auto Same = std::find_if(Columns.begin(), Columns.end(), [&](const Column &Known) {
      return Known.Of.Through == Each.Through && Known.Of.ElementBytes == Each.ElementBytes;
    });
    if (Same == Columns.end())
      Columns.push_back({Each});
    else
      Same->Of.include(Each);
  }
  std::sort(Columns.begin(), Columns.end(), [](const Column &A, const Column &B) {
    return std::pair(B.Of.ElementBytes, A.Of.Through) < std::pair(A.Of.ElementBytes, B.Of.Through);
  });
  return Columns;
}

void addPack(const std::vector<Array> &Arrays, Plan &Made) {
  PackedCopy Added;
  unsigned Used = 0;
  int64_t First = INT64_MAX, End = INT64_MIN;
  size_t Bytes = 0;
  for (Column &Each : columnsOf(Arrays))
    if (Used + Each.Of.ElementBytes <= PackedCopy::MaxRecordBytes && Each.Of.Bytes <= UINT32_MAX) {
      Each.Offset = std::exchange(Used, Used + Each.Of.ElementBytes);
      First = std::min(First, firstIndexOf(Each.Of));
      End = std::max(End, firstIndexOf(Each.Of) + int64_t(Each.Of.names()));
      Bytes += Each.Of.Bytes;
      Added.Columns.push_back(Each);
    }
  for (Added.RecordBytes = 1; Added.RecordBytes < Used;)
    Added.RecordBytes *= 2;
  if (Added.Columns.size() < 2 || uint64_t(End - First) >= MaxPositions ||
      size_t(End - First) * Added.RecordBytes > MaxGrowth * Bytes)
    return;
  for (Column &Each : Added.Columns)
    Each.FirstRecord = firstIndexOf(Each.Of) - First;
  Added.Values = Buffer<uint4>(((End - First) * Added.RecordBytes / sizeof(uint4)) + 1);
  Made.Packs.push_back(std::move(Added));
}

void fill(Reads &Lists, Plan &Made, Workspace & /*Work*/) {
  std::map<unsigned, std::vector<Array>> ByRecord;
  for (const Array &Each : Lists.Arrays)
    if (Each.Record != 0 && fitsRecords(Each))
      ByRecord[Each.Record].push_back(Each);
  for (const auto &[Record, Arrays] : ByRecord)
    addPack(Arrays, Made);
  if (Made.Packs.empty())
    throw std::runtime_error("no two arrays fit into one record");
}

double cost(const Traffic &Gathered, const Forecast &Model) {
  Forecast::Record Shared = Model.recordOf(Gathered);
  double Reading =
      Gathered.Segments * Model.scattered(Shared.Bytes) * Shared.Segments / Shared.Arrays;
  return Reading + (Shared.Arrays > 1 ? RefreshPasses * Gathered.Bytes : 0);
}

} // namespace

const Strategy Pack = {"pack", Variant::Packed, nullptr, fill, cost};

} // namespace warpfit::runtime
