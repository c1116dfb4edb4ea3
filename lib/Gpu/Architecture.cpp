#include "warpfit/Gpu/Architecture.h"

#include "warpfit/Layout/Wavefronts.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace warpfit {
namespace {

/// Fitted on an H200, as docs/performance.md describes. They stand in for other architectures.
constexpr FittedCosts Hopper = {
    // One wavefront is served in a cycle.
    .SlotsPerWavefront = 4,
    // LOP3, LEA and IADD3 each do two or three operations.
    .SlotsPerOperation = 0.4,
    .SlotsPerGlobalByte = 0.138,
    .SlotsPerUnmergedLoad = 1,
    .WaitPerInstruction = 1,
    .WaitPerWavefront = 3.5,
    .WaitPerBarrier = 8.3,
    .LoneBlockIdling = 0.15,
    // One-warp kernels broke even at about one added operation for each saved wavefront.
    .LoneInstruction = 12,
    // GEMMs above this lost up to 12% beyond their instructions, unless the loop was unrolled.
    .ManyRegisters = 64,
    .ScheduleShare = 0.12,
    // An unrolled GEMM of 46 KB ran 1.14 times as fast as before, and one of 160 KB 0.31 times.
    .CachedCodeBytes = 48 * size_t(1024),
    .Error = 0.075,
    .FreeError = 0.02,
    .CyclesPerStoredLine = 3.7,
    .StrideError = 0.25};

/// A unit test holds these to the toolkit's cuda_occupancy.h. Those below sm_75 are for CUDA 12.
// clang-format off
constexpr Multiprocessor Table[] = {
  // sm  warps  blocks  KiB  unit  reserved
  {  50,    64,     32,  64,  256,        0, Hopper},
  {  52,    64,     32,  96,  256,        0, Hopper},
  {  60,    64,     32,  64,  256,        0, Hopper},
  {  61,    64,     32,  96,  256,        0, Hopper},
  {  70,    64,     32,  96,  256,        0, Hopper},
  {  72,    64,     32,  96,  256,        0, Hopper},
  {  75,    32,     16,  64,  256,        0, Hopper},
  {  80,    64,     32, 164,  128,     1024, Hopper},
  {  86,    48,     16, 100,  128,     1024, Hopper},
  {  87,    48,     16, 164,  128,     1024, Hopper},
  {  88,    48,     16, 100,  128,     1024, Hopper},
  {  89,    48,     24, 100,  128,     1024, Hopper},
  {  90,    64,     32, 228,  128,     1024, Hopper},
  { 100,    64,     32, 228,  128,     1024, Hopper},
  { 101,    48,     24, 228,  128,     1024, Hopper},
  { 103,    64,     32, 228,  128,     1024, Hopper},
  { 110,    48,     24, 228,  128,     1024, Hopper},
  { 120,    48,     24, 100,  128,     1024, Hopper},
  { 121,    48,     24, 100,  128,     1024, Hopper}};
// clang-format on

/// A multiprocessor has four register files, and a warp takes registers in units of 256.
constexpr unsigned RegisterFiles = 4;
constexpr unsigned RegistersPerFile = 16384;
constexpr unsigned RegisterUnit = 256;

/// By `Architecture::Features`.
constexpr llvm::StringRef Suffixes[] = {"", "f", "a"};

unsigned warpsWith(unsigned Registers) {
  unsigned PerWarp = llvm::alignTo(std::max(Registers, 1U) * WarpSize, RegisterUnit);
  return RegistersPerFile / PerWarp * RegisterFiles;
}

} // namespace

std::optional<Architecture> Architecture::named(llvm::StringRef Name) {
  unsigned Number = 0;
  if (!(Name.consume_front("sm_") || Name.consume_front("compute_")) ||
      Name.consumeInteger(10, Number) || !llvm::is_contained(Suffixes, Name))
    return std::nullopt;
  return Architecture{Number, Features(llvm::find(Suffixes, Name) - Suffixes)};
}

std::string Architecture::name(llvm::StringRef Prefix) const {
  return Prefix.str() + std::to_string(Number) + Suffixes[size_t(Has)].str();
}

llvm::ArrayRef<Multiprocessor> Multiprocessor::all() { return Table; }

const Multiprocessor *Multiprocessor::of(warpfit::Architecture Target) {
  const auto *Row = std::ranges::find(Table, Target.Number, &Multiprocessor::Architecture);
  return Row == std::end(Table) ? nullptr : Row;
}

unsigned Multiprocessor::residentBlocks(unsigned Threads, unsigned Registers,
                                        unsigned SharedBytes) const {
  unsigned BlockWarps = llvm::divideCeil(Threads, WarpSize);
  unsigned Shared = llvm::alignTo(SharedBytes + ReservedPerBlock, SharedUnit);
  return std::min({Blocks, Warps / BlockWarps, warpsWith(Registers) / BlockWarps,
                   SharedKiB * 1024 / std::max(Shared, 1U)});
}

double Multiprocessor::slotsFor(const BlockWork &Work) const {
  double Blocks = std::max(Work.ResidentBlocks, 1U);
  // The three units work side by side, so the busiest sets most of the time.
  double Busy = std::hypot(Work.Instructions, Costs.SlotsPerWavefront * Work.Wavefronts,
                           Costs.SlotsPerGlobalByte * Work.GlobalBytes);
  double WarpsWait =
      (Costs.WaitPerInstruction * Work.Instructions) + (Costs.WaitPerWavefront * Work.Wavefronts);
  double Waits = (WarpsWait / Work.Warps) + (Costs.WaitPerBarrier * Work.Barriers);
  return (1 + Busy + (Waits / Blocks)) * (1 + (Costs.LoneBlockIdling / Blocks));
}

double Multiprocessor::busiestUnit(const BlockWork &Work) const {
  return std::max({1.0, Work.Instructions, Costs.SlotsPerWavefront * Work.Wavefronts,
                   Costs.SlotsPerGlobalByte * Work.GlobalBytes});
}

unsigned maxThreadsWith(unsigned Registers) {
  return std::min(MaxBlockThreads, warpsWith(Registers) * WarpSize);
}

} // namespace warpfit
