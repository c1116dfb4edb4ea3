// `duplicate`: every read gets a copy of its own, at its own position, so warps read contiguously.
// Where the budget has no room for that, only the warps that waste the most transactions get one.
#include "device/ForEach.h"
#include "plan/Strategy.h"

#include <algorithm>
#include <numeric>

namespace warpfit::runtime {
namespace {

/// What the runtime needs beside the plan, such as the hashes, takes a share of the budget too.
constexpr double BudgetShare = 0.9;

std::vector<uint32_t> rowsOf(const List &Elements, const Geometry &Shape, Workspace &Work) {
  if (Elements.Starts.empty())
    return std::vector<uint32_t>(Shape.warps(), Elements.PerWarp);
  std::vector<uint32_t> Rows = Elements.Starts.download(Work.Stream);
  std::adjacent_difference(Rows.begin(), Rows.end(), Rows.begin());
  return {Rows.begin() + 1, Rows.end()};
}

/// Adds to each team the times that a lane's element is in another segment than its neighbour's.
void addJumps(const List &Elements, const Array &Of, const Geometry &Shape, uint32_t *Jumps,
              Workspace &Work) {
  ListView Names = Elements.view(Shape);
  uint64_t Alignment = Of.Alignment;
  uint64_t Segment = std::max(Shape.SegmentBytes, Shape.Lanes * Of.ElementBytes);
  unsigned Team = Shape.Team;
  forEach(
      Work.Stream, Shape.Threads, WARPFIT_LAMBDA(size_t Thread) {
        uint32_t Count = 0;
        for (unsigned Row = 0; Thread % Names.Lanes != 0 && Row < Names.rows(Thread); ++Row) {
          uint32_t Own = Names.at(Thread, Row), Left = Names.at(Thread - 1, Row);
          Count += Own != Gap && Own * Alignment / Segment != Left * Alignment / Segment ? 1 : 0;
        }
        addTo(Jumps + (Thread / Team), Count);
      });
}

/// Marks all but the teams that gain most for each byte.
std::vector<uint8_t> unservedTeams(const Reads &Lists, Workspace &Work) {
  const Geometry &Shape = Lists.Shape;
  size_t Teams = (Shape.Threads + Shape.Team - 1) / Shape.Team;
  std::vector<double> Bytes(Teams);
  double Fixed = double(Teams);
  Words Jumps = Work.zeros(Teams);
  for (unsigned Number : Lists.gathered())
    for (unsigned Site : Lists.Arrays[Number].Sites) {
      addJumps(Lists.Sites[Site], Lists.Arrays[Number], Shape, Jumps.data(), Work);
      std::vector<uint32_t> Rows = rowsOf(Lists.Sites[Site], Shape, Work);
      for (size_t Warp = 0; Warp < Rows.size(); ++Warp)
        Bytes[Warp * Shape.Lanes / Shape.Team] +=
            double(Rows[Warp]) * Shape.Lanes *
            double(sizeof(uint32_t) + Lists.bytesWithTwins(Number));
      Fixed += double((Rows.size() + 1) * sizeof(uint32_t));
    }

  std::vector<uint32_t> Waste = Jumps.download(Work.Stream);
  std::vector<size_t> Ranking((Lists.ListedThreads + Shape.Team - 1) / Shape.Team);
  std::iota(Ranking.begin(), Ranking.end(), 0);
  std::stable_sort(Ranking.begin(), Ranking.end(), [&](size_t A, size_t B) {
    return Waste[A] / (Bytes[A] + 1) > Waste[B] / (Bytes[B] + 1);
  });
  std::vector<uint8_t> Unserved(Teams, 1);
  double Room = (BudgetShare * double(budgetLeft())) - Fixed;
  for (size_t Team : Ranking)
    if (Room -= Bytes[Team]; Room >= 0)
      Unserved[Team] = 0;
  if (Ranking.empty() || Unserved[Ranking.front()] != 0)
    throw std::runtime_error("a plan would exceed the memory budget");
  return Unserved;
}

List servedPart(const List &Elements, const std::vector<uint8_t> &Unserved, const Geometry &Shape,
                Workspace &Work) {
  std::vector<uint32_t> Rows = rowsOf(Elements, Shape, Work), Starts = {0};
  for (size_t Warp = 0; Warp < Rows.size(); ++Warp)
    Starts.push_back(Starts.back() +
                     (Unserved[Warp * Shape.Lanes / Shape.Team] != 0 ? 0 : Rows[Warp]));
  size_t Positions = size_t(Starts.back()) * Shape.Lanes;
  List Part{Words::of(Starts, Work.Stream), 0, Positions, Words(Positions)};
  ListView From = Elements.view(Shape), To = Part.view(Shape);
  forEach(
      Work.Stream, Rows.size() * Shape.Lanes, WARPFIT_LAMBDA(size_t Thread) {
        for (unsigned Row = 0; Row < To.rows(Thread); ++Row)
          To.at(Thread, Row) = From.at(Thread, Row);
      });
  return Part;
}

void fill(Reads &Lists, Plan &Made, Workspace &Work) {
  double Wanted = 0;
  for (unsigned Number : Lists.gathered())
    for (unsigned Site : Lists.Arrays[Number].Sites)
      Wanted += double(Lists.Sites[Site].Positions * Lists.bytesWithTwins(Number));
  std::vector<uint8_t> Unserved;
  if (Wanted > BudgetShare * double(budgetLeft()) || Lists.ListedThreads < Lists.Shape.Threads) {
    Unserved = unservedTeams(Lists, Work);
    Made.Unserved = Buffer<uint8_t>::of(Unserved, Work.Stream);
    Made.ThreadsPerMark = Lists.Shape.Team;
  }
  for (unsigned Number : Lists.gathered())
    for (unsigned Site : Lists.Arrays[Number].Sites) {
      List Elements = Unserved.empty() ? Lists.Sites[Site]
                                       : servedPart(Lists.Sites[Site], Unserved, Lists.Shape, Work);
      Made.Sites[Site] = {Made.add({Lists, Number, Elements.Items}), Elements.with({})};
    }
}

double cost(const Traffic &Gathered, const Forecast &Model) {
  return (Gathered.Reads * Gathered.ElementBytes) +
         (Gathered.Changes ? Model.copying(Gathered, Gathered.Reads) : 0);
}

} // namespace

const Strategy Duplicate = {"duplicate", Variant::Copied, nullptr, fill, cost};

} // namespace warpfit::runtime
