#include "Findings.h"

#include "StrideDetail.h"

#include "warpfit/Frontend/DeviceIR.h"
#include "warpfit/Strides/Strides.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace warpfit {
namespace {

using llvm::Instruction;

bool splitsFlatIndex(const llvm::Value &Address) {
  auto Has = [&](std::initializer_list<unsigned> Opcodes) {
    return llvm::any_of(sliceOf(Address), [&](const Instruction *Each) {
      return llvm::is_contained(Opcodes, Each->getOpcode()) &&
             dependsOnThread(*Each->getOperand(0));
    });
  };
  return Has({Instruction::SDiv, Instruction::UDiv, Instruction::LShr, Instruction::AShr}) &&
         Has({Instruction::SRem, Instruction::URem, Instruction::And, Instruction::Sub});
}

/// The size of the struct that the thread's id selects, or 0.
uint64_t recordBytesOf(const llvm::Value &Address, unsigned Distance) {
  for (const llvm::Value *Part = &Address;
       const auto *Step = llvm::dyn_cast<llvm::GetElementPtrInst>(Part);
       Part = Step->getPointerOperand())
    if (llvm::Type *Record = Step->getResultElementType();
        Record->isStructTy() && Step->getDataLayout().getTypeAllocSize(Record) == Distance)
      return Distance;
  return 0;
}

/// Why the worst access is uncoalesced, and what to say if nothing else stands in the way.
std::pair<Cause, Refusal> causeOf(const Family &Kernels, const Family::Member &Own,
                                  const Site &Made, const WarpAccess &Worst) {
  Location Where = locate(Own.Traced.Parsed, *Made.first);
  auto Addresses = piecesOf(Worst, 1);
  if (unsigned Lanes = std::popcount(Worst.ActiveLanes) / Addresses.size();
      Worst.Kind == AccessKind::Atomic && Lanes > 1)
    return {Cause::Collisions, {Reason::Collisions, std::to_string(Lanes), Where}};
  bool HasOrders = llvm::any_of(Own.Traced.Launches, [](const TracedLaunch &Each) {
    return Each.Launch.Block.threads() > Each.Launch.Block.Extents[0];
  });
  std::optional<Refusal> Obstacle = HasOrders ? Kernels.Pinned : std::nullopt;
  if (Own.Traced.Loops.getLoopFor(Made.first->getParent()) &&
      walksRow(Own.Traced, Made, Worst.Bytes) && !llvm::isa<llvm::CallBase>(Made.first)) {
    auto Known = Own.Rows.Obstacles.find(Own.Traced.Loops.getLoopFor(Made.first->getParent()));
    if (Known != Own.Rows.Obstacles.end())
      Obstacle = Known->second;
    return {Cause::Row, Obstacle.value_or(Refusal{
                            Reason::Loop,
                            "the loop is too short, or not every round makes this access", Where})};
  }
  if (uint64_t Bytes =
          Addresses.size() > 1 ? recordBytesOf(*Made.second, Addresses[1] - Addresses[0]) : 0)
    return {Cause::Record, {Reason::Record, std::to_string(Bytes), Where}};
  if (splitsFlatIndex(*Made.second))
    return {Cause::FlatIndex, {Reason::FlatIndex, "different rows", Where}};
  return {Cause::Column,
          Obstacle.value_or(
              Refusal{Reason::NoOrder, HasOrders ? "" : ", since they lie in one row", Where})};
}

/// By the place in the source, and whether it writes.
using Places = std::map<std::pair<Location, bool>, SiteTally>;

Places placesOf(Locator &Locate, const Tally &Counted, size_t Array) {
  Places All;
  for (const auto &[Made, Own] : Counted.Sites)
    if (Own.Array == Array)
      All[{Locate(*Made.first), Own.Worst.Kind != AccessKind::Load}].add(Own);
  return All;
}

void addSites(const Places &Before, const std::optional<Places> &After, StrideDetail &Own) {
  for (const auto &[Place, Old] : Before) {
    StrideSite &Added = Own.Accesses.emplace_back(
        Place.first, Place.second,
        SectorCounts{Old.Count.Sectors, Old.Count.Sectors, Old.Count.Ideal});
    if (Old.isUncoalesced())
      Added.Map = {Old.Worst};
    if (After) {
      SiteTally New = After->contains(Place) ? After->at(Place) : SiteTally();
      Added.Sectors.After = New.Count.Sectors;
      if (Added.Map && New.Requests != 0)
        Added.Map->After = New.Worst;
    }
    Own.Sectors.Before += Added.Sectors.Before;
    Own.Sectors.After += Added.Sectors.After;
    Own.Sectors.Ideal += Added.Sectors.Ideal;
    Own.AssumesSizes |= Old.HasSample;
  }
  llvm::sort(Own.Accesses, [](const StrideSite &A, const StrideSite &B) {
    return std::tuple(A.Map.has_value(), A.Sectors.Before - A.Sectors.Ideal, B.Where, B.Writes) >
           std::tuple(B.Map.has_value(), B.Sectors.Before - B.Sectors.Ideal, A.Where, A.Writes);
  });
}

void describeFix(const Family &Kernels, size_t Member, size_t Array, StrideDetail &Own) {
  const Plan &Made = Kernels.Plans.front();
  const Family::Member &Subject = Kernels.Members[Member];
  Own.Rows = Made.Dealt.Rows;
  Own.Planes = Made.Dealt.Planes;
  for (const Walk &Loop : Subject.Rows.Found)
    for (const Stream &Each : Loop.Streams)
      if (Each.Is != Stream::Kind::Range &&
          Subject.Traced.arrayOf(*Each.Sites.front().second) == Array)
        Own.BatchBytes = Made.BatchBytes;
  Own.TimePercent = std::lround(
      100 * estimate(Subject, Made.After[Member], Subject.Traced.Parsed.job().likelyGpu()).Overall);
}

Finding findingOn(const Family &Kernels, size_t Member, size_t Array, Locator &Locate) {
  const Family::Member &Subject = Kernels.Members[Member];
  auto Own = std::make_shared<StrideDetail>();
  Finding Found{.FoundBy = &StridesPass,
                .Name = Subject.Traced.array(Array).Name,
                .Kernel = Subject.Traced.Subject.Name,
                .Symbol = Subject.Traced.Subject.Symbol,
                .Where = Subject.Traced.array(Array).Where,
                .Details = Own};
  std::optional<Places> After;
  if (!Kernels.Plans.empty())
    After = placesOf(Locate, Kernels.Plans.front().After[Member], Array);
  addSites(placesOf(Locate, Subject.Plain, Array), After, *Own);
  Own->HasUntracedAccesses = Subject.Plain.Partial.contains(Array);
  for (const TracedLaunch &Each : Subject.Traced.Launches)
    if (auto [X, Y, Z] = Each.Launch.Block.Extents; Each.IsGuessed)
      if (std::string Shape = llvm::formatv("{0}x{1}x{2}", X, Y, Z);
          !llvm::is_contained(Own->AssumedBlocks, Shape))
        Own->AssumedBlocks.push_back(Shape);

  const std::pair<Site, SiteTally> *Worst = nullptr;
  for (const auto &Each : Subject.Plain.Sites)
    if (Each.second.Array == Array && Each.second.isUncoalesced() &&
        (!Worst || Each.second.Count.excess() > Worst->second.Count.excess()))
      Worst = &Each;
  if (!Worst)
    return Found;
  auto [Why, Obstacle] = causeOf(Kernels, Subject, Worst->first, Worst->second.Worst);
  Own->Why = Why;
  if (Own->Sectors.After < Own->Sectors.Before) {
    Found.Outcome = Status::Fixable;
    describeFix(Kernels, Member, Array, *Own);
  } else if (Subject.Costly.contains(Array)) {
    // What was tried says more than what would have stood in the way of something else.
    bool WasTried = Kernels.Plans.empty() && Kernels.Declined &&
                    (Kernels.Declined->Why == Reason::Off || Why == Cause::Column ||
                     (Why == Cause::Row && !Subject.Rows.Found.empty()) ||
                     Kernels.Declined->Why != Reason::NoGain);
    Found.decline(WasTried ? *Kernels.Declined : Obstacle);
  } else {
    Own->IsMinor = true;
  }
  return Found;
}

} // namespace

std::vector<Finding> findingsOn(const Family &Kernels) {
  std::vector<Finding> All;
  for (auto [Number, Own] : llvm::enumerate(Kernels.Members)) {
    Locator Locate(Own.Traced.Parsed);
    std::set<size_t> Arrays;
    for (const SiteTally &Each : llvm::make_second_range(Own.Plain.Sites))
      if (!Own.Traced.array(Each.Array).Name.empty() && Arrays.insert(Each.Array).second)
        All.push_back(findingOn(Kernels, Number, Each.Array, Locate));
  }
  return All;
}

} // namespace warpfit
