// Turns the addresses that warps touch into a profile for each region.
#pragma once

#include "Observer.h"

#include "warpfit/Trace/Trace.h"

#include "llvm/ADT/BitVector.h"

#include <map>

namespace warpfit {

class Collector final : public Observer {
public:
  Collector(const Program &Steps, const Scenario &Launch, llvm::ArrayRef<Region> Regions);

  void touch(const Step &At, const Step::Touch &Touch, const Lanes &Address, const Lanes &Stride,
             uint32_t Active) override;
  void flush() override;

  bool leavesBounds() const { return Result.LeavesBounds; }
  void noteBlock(const Block &Ran) override {
    Result.Instructions += Ran.Weight;
    Result.Barriers += Ran.Barriers;
    Result.GlobalBytes += uint64_t(Ran.GlobalBytes) * WarpSize;
  }
  KernelTrace finish();

private:
  struct Pending {
    unsigned Region;
    ProfiledAccess Profiled;
    const llvm::Instruction *Instruction;
    bool Writes;
  };

  struct Tally {
    std::map<std::tuple<WarpAccess, unsigned, unsigned>, llvm::SmallVector<Origin, 1>> Origins;
    llvm::BitVector Words;
  };

  void place(const Step &At, const Step::Touch &Touch, const Lanes &Address, uint32_t Active);
  void placeInVariable(const Step &At, const Step::Touch &Touch, unsigned Variable,
                       const Lanes &Address, uint32_t Active);
  void holdForMerging(Pending Access, unsigned Bytes);
  void splitUnmerged(const Pending &Run, unsigned Start, unsigned Bytes);
  void count(const Pending &Access);

  const Program &Steps;
  llvm::ArrayRef<Region> Regions;
  unsigned DynamicBytes;
  std::vector<Pending> Runs;
  std::vector<Tally> Tallies;
  KernelTrace Result;
};

} // namespace warpfit
