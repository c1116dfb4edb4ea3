#include "Recorder.h"

#include "launch/Settings.h"

#include <bitset>
#include <numeric>
#include <utility>

namespace warpfit::runtime {
namespace {

constexpr unsigned SampledBlocks = 8;
constexpr unsigned SampledRows = 64;
/// The lists get at most this share of the budget, or nothing would be left for a copy.
constexpr double MaxBudgetShare = 0.45;

Geometry geometryOf(const Request &Launch) {
  Geometry Shape{Launch.threads(), Launch.blockThreads()};
  Mobility Moves = Launch.Kernel.Moves;
  if (Moves == Mobility::Warps && Shape.BlockThreads % Shape.Lanes == 0)
    Shape.Unit = Shape.Lanes;
  else if (Moves != Mobility::Threads)
    Shape.Unit = Moves == Mobility::Nothing ? 0 : Shape.BlockThreads;
  if (Shape.Unit != 1 && Shape.Unit != Shape.Lanes)
    Shape.Team = std::lcm(Shape.Lanes, Shape.BlockThreads);
  Shape.IsForced = isForced();
  return Shape;
}

bool canBeListed(Role Does) { return Does != Role::Index && Does != Role::Reach; }

bool isSampled(Role Does) { return Does == Role::Gather || Does == Role::Lookup; }

unsigned sampledThreads(const Geometry &Shape) {
  return std::min(Shape.blocks(), SampledBlocks) * Shape.BlockThreads;
}

/// What the sampled blocks did with one array.
struct Sample {
  /// A hashed set of the segments of each block. It is sparse enough to count them by its bits.
  std::bitset<size_t(1) << 21> Segments;
  double Reads = 0;
  double Rows = 0;

  void add(const std::vector<uint32_t> &Names, const Array &Of, const Geometry &Shape) {
    for (size_t First = 0; First < Names.size(); First += Shape.Lanes) {
      double Before = Reads;
      for (size_t At = First; At < First + Shape.Lanes; ++At) {
        if (Names[At] == Gap)
          continue;
        uint64_t Thread = (At / Shape.Lanes / SampledRows * Shape.Lanes) + (At % Shape.Lanes);
        uint64_t Segment = uint64_t(Names[At]) * Of.Alignment / Shape.SegmentBytes;
        Segments.set(((Segment * SampledBlocks) + (Thread / Shape.BlockThreads)) *
                         0x9e3779b97f4a7c15U >>
                     43);
        ++Reads;
      }
      Rows += Reads > Before ? 1 : 0;
    }
  }
};

} // namespace

Recorder::Recorder(const Request &Like, Workspace &Work) : Shape(geometryOf(Like)) {
  Like.prepare(Variant::Recording);
  const std::vector<Description::Site> &Described = Like.Kernel.Sites;
  size_t SampleWords = size_t(sampledThreads(Shape) + Shape.Lanes - 1) / Shape.Lanes * Shape.Lanes *
                       SampledRows,
         CountWords = 0, AllSamples = 0;
  for (const Description::Site &Site : Described) {
    CountWords += canBeListed(Site.Does) ? Shape.warps() : 0;
    AllSamples += isSampled(Site.Does) ? SampleWords : 0;
  }
  size_t AllSummaries = Described.size() * protocol::SummaryCopies;
  size_t Used = AllSummaries * sizeof(protocol::SiteSummary);
  auto Memory =
      Buffer<char>::filled(Used + ((CountWords + AllSamples) * sizeof(uint32_t)), 0, Work.Stream);
  Summaries = Memory.part<protocol::SiteSummary>(0, AllSummaries);
  auto Take = [&](size_t Count) {
    return Memory.part<uint32_t>(std::exchange(Used, Used + (Count * sizeof(uint32_t))), Count);
  };

  for (const Description::Site &Site : Described) {
    RowsNeeded.push_back(canBeListed(Site.Does) ? Take(Shape.warps()) : Words());
    Samples.push_back(isSampled(Site.Does) ? Take(SampleWords) : Words());
    Samples.back().fillBytes(0xff, Work.Stream);
  }
  finish(Work.Stream);
}

void Recorder::survey(Request &Launch) {
  std::vector<protocol::RecorderSite> Sites(Samples.size());
  for (size_t Site = 0; Site < Sites.size(); ++Site)
    Sites[Site] = {Samples[Site].data(), {nullptr, SampledRows}, 0, RowsNeeded[Site].data()};
  enqueue(Launch, Sites, std::max(Shape.blocks() / SampledBlocks, 1U), sampledThreads(Shape));
}

void Recorder::enqueue(Request &Launch, const std::vector<protocol::RecorderSite> &Sites,
                       unsigned BlockStride, unsigned ListedThreads) {
  protocol::RecorderState State{Summaries.data(), BlockStride, ListedThreads};
  LastRun = Footprint::Origin(Launch);
  Launch.enqueue({Variant::Recording, &State, Sites.data()});
}

std::vector<protocol::SiteSummary> Recorder::readSummaries(Workspace &Work) const {
  std::vector<protocol::SiteSummary> All = Summaries.download(Work.Stream);
  size_t Sites = All.size() / protocol::SummaryCopies;
  for (size_t At = Sites; At < All.size(); ++At) {
    protocol::SiteSummary &Sum = All[At % Sites], &Own = All[At];
    Sum = {std::max(Sum.InvertedLowest, Own.InvertedLowest), std::max(Sum.Highest, Own.Highest),
           std::max(Sum.MostPerThread, Own.MostPerThread),   Sum.ElementBytes | Own.ElementBytes,
           Sum.ElementAlignment | Own.ElementAlignment,      Sum.Overflowed | Own.Overflowed};
  }
  All.resize(Sites);
  return All;
}

void Recorder::readSurvey(const Request &Like, Workspace &Work) {
  std::vector<protocol::SiteSummary> Found = readSummaries(Work);
  Covered = std::make_unique<Footprint>(Like.Kernel, Found, LastRun);
  Rows.resize(Found.size());
  for (size_t Site = 0; Site < Found.size(); ++Site) {
    if (RowsNeeded[Site].empty() || Found[Site].MostPerThread == 0)
      continue;
    std::vector<uint32_t> &Each = Rows[Site].ByWarp;
    if (Found[Site].MostPerThread > 1)
      Each = RowsNeeded[Site].download(Work.Stream);
    std::replace(Each.begin(), Each.end(), 0U, 1U);
    Rows[Site].Total =
        Each.empty() ? Shape.warps() : std::accumulate(Each.begin(), Each.end(), uint64_t(0));
  }
  for (const Array &Each : Covered->Arrays)
    Flows.push_back(trafficOf(Each, Like, Work));
  if (std::none_of(Flows.begin(), Flows.end(),
                   [](const Traffic &Each) { return Each.isIrregular(); }))
    throw std::runtime_error("no thread reaches a gather");
}

Traffic Recorder::trafficOf(const Array &Of, const Request &Launch, Workspace &Work) const {
  Traffic Flow{Of.Does, 0, 0, double(Of.Bytes), double(Of.ElementBytes)};
  Flow.IsStable = Launch.Kernel.Pointers[Of.Through].IsStable;
  Flow.Record = Of.Record;
  double AllRows = 0;
  for (unsigned Site : Of.Sites)
    AllRows += double(Rows[Site].Total);
  Flow.Reads = AllRows * Shape.Lanes;
  if (!isSampled(Of.Does))
    return Flow;
  if (Flow.Reads >= double(MaxPositions) || Of.names() >= MaxPositions)
    throw std::runtime_error("an array has 2^31 reads or elements, or more");

  auto Seen = std::make_unique<Sample>();
  for (unsigned Site : Of.Sites)
    Seen->add(Samples[Site].download(Work.Stream), Of, Shape);
  Flow.Reads = Seen->Reads * AllRows / std::max(Seen->Rows, 1.0);
  Flow.Segments = double(Seen->Segments.count()) * AllRows / std::max(Seen->Rows, 1.0);
  return Flow;
}

Reads Recorder::outline() const {
  return {Shape, Covered->Arrays, std::vector<List>(Rows.size()), Shape.Threads};
}

Reads Recorder::blankLists(const std::vector<bool> &Wanted, Workspace &Work) {
  Reads Lists = outline();
  if (Lists.gathered().empty())
    throw std::runtime_error("no thread reaches a gather");
  std::vector<unsigned> Listed;
  double Bytes = 0;
  for (size_t Number = 0; Number < Wanted.size(); ++Number)
    for (unsigned Site : Lists.Arrays[Number].Sites)
      if (Wanted[Number] && Rows[Site].Total != 0 && Lists.Arrays[Number].names() < MaxPositions) {
        Listed.push_back(Site);
        Bytes += double(Rows[Site].Total * Shape.Lanes * sizeof(uint32_t));
      }
  if (double Share = MaxBudgetShare * double(budgetLeft()) / Bytes; Share < 1)
    Lists.ListedThreads = unsigned(Share * Shape.Threads) / Shape.Team * Shape.Team;
  if (Lists.ListedThreads == 0)
    throw std::runtime_error("a plan would exceed the memory budget");

  for (unsigned Site : Listed) {
    if (Rows[Site].ByWarp.empty() && Lists.ListedThreads == Shape.Threads) {
      Lists.Sites[Site] = {{}, 1, size_t(Shape.warps()) * Shape.Lanes};
      continue;
    }
    std::vector<uint32_t> Needed = Rows[Site].ByWarp;
    Needed.resize(Shape.warps(), 1);
    std::fill(Needed.begin() + ((Lists.ListedThreads + Shape.Lanes - 1) / Shape.Lanes),
              Needed.end(), 0);
    Lists.Sites[Site] = List::withRows(Needed, Shape.Lanes, Work.Stream);
  }
  return blankCopy(std::move(Lists), Work);
}

Reads Recorder::blankCopy(Reads Earlier, Workspace &Work) {
  for (List &Each : Earlier.Sites)
    Each.Items = Work.gaps(Each.Positions);
  Summaries.fillBytes(0, Work.Stream);
  finish(Work.Stream);
  return Earlier;
}

void Recorder::record(Request &Launch, const Reads &Blank) {
  std::vector<protocol::RecorderSite> Sites(Blank.Sites.size());
  for (const Array &Of : Blank.Arrays)
    for (unsigned Site : Of.Sites) {
      const List &Own = Blank.Sites[Site];
      Sites[Site] = {Own.Items.data(), Own.layout(), Of.in(Launch).Begin, nullptr};
    }
  enqueue(Launch, Sites, 1, Blank.ListedThreads);
}

bool Recorder::confirm(const Request &Like, Workspace &Work) {
  std::vector<protocol::SiteSummary> Found = readSummaries(Work);
  Footprint Latest(Like.Kernel, Found, LastRun);
  if (!Latest.matches(*Covered) ||
      std::any_of(Found.begin(), Found.end(),
                  [](const protocol::SiteSummary &Each) { return Each.Overflowed != 0; }))
    return false;
  *Covered = std::move(Latest);
  return true;
}

} // namespace warpfit::runtime
