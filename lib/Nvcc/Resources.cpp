#include "warpfit/Nvcc/DeviceBuild.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Regex.h"

namespace warpfit {
namespace {

constexpr unsigned ThreadsPerWarp = 32;
constexpr unsigned MaxBlockThreads = 1024;
/// A multiprocessor has four register files, and a warp takes registers in units of 256.
constexpr unsigned RegisterFiles = 4;
constexpr unsigned RegistersPerFile = 16384;
constexpr unsigned RegisterUnit = 256;

struct Multiprocessor {
  unsigned Warps;
  unsigned Blocks;
  unsigned SharedKiB;
  unsigned ReservedPerBlock;
};

Multiprocessor multiprocessorOf(unsigned Architecture) {
  switch (Architecture) {
  case 75:
    return {32, 16, 64, 0};
  case 80:
    return {64, 32, 164, 1024};
  case 90:
  case 100:
  case 103:
    return {64, 32, 228, 1024};
  case 86:
  case 87:
    return {48, 16, 100, 1024};
  default:
    return {48, 24, 100, 1024};
  }
}

unsigned warpsWithRegisters(unsigned Registers) {
  unsigned PerWarp = llvm::alignTo(std::max(Registers, 1U) * ThreadsPerWarp, RegisterUnit);
  return RegistersPerFile / PerWarp * RegisterFiles;
}

/// The number that stands before `Unit` in a line of the report, or 0.
unsigned amount(llvm::StringRef Line, llvm::StringRef Unit) {
  size_t End = Line.find(Unit);
  unsigned Number = 0;
  if (End != llvm::StringRef::npos)
    llvm::to_integer(Line.take_front(End).rsplit(' ').second, Number);
  return Number;
}

} // namespace

unsigned KernelResources::maxThreads() const {
  return std::min(MaxBlockThreads, warpsWithRegisters(Registers) * ThreadsPerWarp);
}

unsigned KernelResources::blocksPerMultiprocessor(unsigned Threads, unsigned DynamicBytes) const {
  Multiprocessor Limits = multiprocessorOf(Architecture);
  unsigned Warps = llvm::divideCeil(Threads, ThreadsPerWarp);
  unsigned Shared = llvm::alignTo(SharedBytes + DynamicBytes + Limits.ReservedPerBlock, 128);
  return std::min({Limits.Blocks, Limits.Warps / Warps, warpsWithRegisters(Registers) / Warps,
                   Limits.SharedKiB * 1024 / std::max(Shared, 1U)});
}

std::vector<KernelResources> parseResourceReport(llvm::StringRef Report) {
  const llvm::Regex Entry("Compiling entry function '([^']+)' for 'sm_([0-9]+)");
  std::vector<KernelResources> Kernels;
  bool InEntry = false;
  for (llvm::StringRef Line : llvm::split(Report, '\n')) {
    llvm::SmallVector<llvm::StringRef> Match;
    if (Entry.match(Line, &Match)) {
      Kernels.push_back({.Symbol = Match[1].str()});
      llvm::to_integer(Match[2], Kernels.back().Architecture);
      InEntry = true;
    } else if (InEntry) {
      KernelResources &Kernel = Kernels.back();
      Kernel.LocalBytes += amount(Line, " bytes stack frame") + amount(Line, " bytes spill stores");
      Kernel.SharedBytes += amount(Line, " bytes smem");
      Kernel.Registers = amount(Line, " registers");
      InEntry = Kernel.Registers == 0;
    }
  }
  return Kernels;
}

std::vector<const KernelResources *> DeviceBuild::kernelsLike(llvm::StringRef Symbol) const {
  std::string Wanted = demangledName(Symbol);
  std::vector<const KernelResources *> Exact, Related;
  for (const KernelResources &Each : Kernels) {
    std::string Name = demangledName(Each.Symbol);
    if (Name == Wanted)
      Exact.push_back(&Each);
    else if (llvm::StringRef(Name).split('<').first == llvm::StringRef(Wanted).split('<').first)
      Related.push_back(&Each);
  }
  return Exact.empty() ? Related : Exact;
}

std::string demangledName(llvm::StringRef Symbol) {
  // Under -rdc, nvcc puts a prefix before the names of static kernels.
  std::string Mangled =
      Symbol.substr(Symbol.starts_with("__nv_") ? Symbol.rfind("__Z") + 1 : 0).str();
  llvm::ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Mangled.c_str()) || !Demangler.isFunction())
    return Mangled;
  std::unique_ptr<char, decltype(&std::free)> Name(Demangler.getFunctionName(nullptr, nullptr),
                                                   &std::free);
  return Name.get();
}

} // namespace warpfit
