#include "Forecast.h"

#include "plan/Strategy.h"

#include <cmath>

namespace warpfit::runtime {
namespace {

/// Fitted to random reads of 4 MB, 64 MB and 1 GB on an H200.
constexpr double CacheHit = 32;
constexpr double CacheMiss = 128;
constexpr double UsableCacheShare = 0.55;
/// A range this much smaller than the device's cache stays in each multiprocessor's.
constexpr double FirstCacheShare = 1.0 / 256;
constexpr double StreamingShare = 0.9;
/// A `Shuffle` of up to so many bytes takes as long as so many passes over them.
constexpr double MaxShuffledBytes = 1 << 27;
constexpr double ShufflePasses = 8;
/// Each check, refresh and write-back is a launch.
constexpr double MicrosecondsPerArray = 4;
/// What a kernel does besides its gathers never takes less of its time than this.
constexpr double MinOtherShare = 0.05;

/// Fitted to the builds of the benchmark's meshes and forces.
constexpr double FixedPlanningTime = 2000;
constexpr double PackingTime = 200;
constexpr double PlanningPerRead = 75;
constexpr double RegroupingPerRead = 75;
constexpr double ClusteringPerThread = 2500;

/// Memory moves a word on both edges of its clock, which is given in kHz.
double bytesPerMicrosecond() {
  return StreamingShare * 2 * deviceAttribute(cudaDevAttrMemoryClockRate) / 1000 *
         deviceAttribute(cudaDevAttrGlobalMemoryBusWidth) / 8;
}

} // namespace

Forecast::Forecast(std::vector<Traffic> Arrays, double Threads, bool ThreadsMove,
                   double OriginalTime)
    : Threads(Threads), CacheBytes(deviceAttribute(cudaDevAttrL2CacheSize)),
      Arrays(std::move(Arrays)), ThreadsMove(ThreadsMove), OriginalTime(OriginalTime),
      BytesPerMicrosecond(bytesPerMicrosecond()) {}

double Forecast::scattered(double RangeBytes) const {
  if (RangeBytes < FirstCacheShare * CacheBytes)
    return 0;
  double Misses = std::max(0.0, 1 - (UsableCacheShare * CacheBytes / RangeBytes));
  return CacheHit + (Misses * (CacheMiss - CacheHit));
}

double Forecast::copying(const Traffic &Of, double Elements) const {
  double Each = scattered(Of.Bytes) + sizeof(uint32_t) + Of.ElementBytes;
  if (Of.ElementBytes <= sizeof(uint64_t) && Of.Bytes <= MaxShuffledBytes &&
      Elements * Of.ElementBytes <= 4 * MaxShuffledBytes &&
      2 * Elements * Of.ElementBytes >= Of.Bytes)
    Each = std::min(Each, ShufflePasses * Of.ElementBytes);
  return Elements * Each;
}

Forecast::Record Forecast::recordOf(const Traffic &Member) const {
  Record Sum;
  for (const Traffic &Each : Arrays)
    if (Each.isIrregular() &&
        (Member.Record == 0 ? &Each == &Member : Each.Record == Member.Record)) {
      ++Sum.Arrays;
      Sum.Bytes += Each.Bytes;
      Sum.Segments += Each.ElementBytes / CacheHit;
    }
  Sum.Segments = std::ceil(Sum.Segments);
  return Sum;
}

double Forecast::regroupingCost(const Traffic &Of) const {
  if (Of.Does == Role::Output)
    return copying(Of, Of.Reads);
  if (Of.Does == Role::Update)
    return 2 * copying(Of, Of.Reads);
  if (Of.Does == Role::Reach)
    return 2 * Of.Bytes / Of.ElementBytes * scattered(Of.Bytes);
  if (Of.Does == Role::Companion)
    return Of.Changes ? Of.Reads * scattered(Of.Bytes) : Of.Bytes;
  return 0;
}

double Forecast::timeWith(double SavedBytes, double AddedBytes, size_t Launches) const {
  return std::max(OriginalTime - (SavedBytes / BytesPerMicrosecond), MinOtherShare * OriginalTime) +
         (AddedBytes / BytesPerMicrosecond) + (MicrosecondsPerArray * double(Launches));
}

double Forecast::packedTime() const {
  double Saved = 0, Added = 0;
  for (const Traffic &Each : Arrays)
    if (Each.isIrregular() && Each.Record != 0) {
      Saved += Each.Segments * scattered(recordOf(Each).Bytes);
      Added += Pack.Cost(Each, *this);
    }
  return timeWith(Saved, Added, 1);
}

double Forecast::launchTime(const Strategy &Chosen) const {
  if (!Chosen.needsIndices())
    return packedTime();
  double Saved = 0, Added = 0;
  for (const Traffic &Each : Arrays) {
    bool IsGathered = Each.Does == Role::Gather;
    if (IsGathered) {
      Saved += Each.Segments * scattered(recordOf(Each).Bytes);
      Added += Chosen.Cost(Each, *this);
    }
    if ((Each.Does == Role::Index || (IsGathered && !Each.Changes)) && !Each.IsStable)
      Added += Each.Bytes;
    if (Chosen.Arrange && ThreadsMove)
      Added += regroupingCost(Each);
  }
  return timeWith(Saved, Added, Arrays.size());
}

double Forecast::planningTime(const Strategy &Chosen) const {
  if (!Chosen.needsIndices())
    return PackingTime;
  double Cost = Chosen.Arrange ? Threads * ClusteringPerThread : 0;
  for (const Traffic &Each : Arrays)
    Cost += Each.Reads * (PlanningPerRead + (Chosen.Arrange ? RegroupingPerRead : 0));
  return FixedPlanningTime + (Cost / BytesPerMicrosecond);
}

} // namespace warpfit::runtime
