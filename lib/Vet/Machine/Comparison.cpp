#include "Comparison.h"

#include "Matching.h"

#include "warpfit/Support/Files.h"
#include "warpfit/Support/TimeTrace.h"
#include "warpfit/Vet/Rounding.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

using llvm::StringRef;

/// What could stop a launch that works today, or make it spill or wait for its code.
std::optional<std::string> harmOf(const KernelProof &Kernel, const KernelResources &Old,
                                  const KernelResources &New, const Multiprocessor &Limits) {
  if (New.LocalBytes > Old.LocalBytes)
    return llvm::formatv("ptxas keeps {0} more bytes in local memory",
                         New.LocalBytes - Old.LocalBytes)
        .str();
  if (New.CodeBytes > Limits.Costs.CachedCodeBytes && New.CodeBytes > Old.CodeBytes * 3 / 2)
    return "the kernel outgrows the instruction cache";
  const LaunchSizes &Sizes = Kernel.Launches;
  unsigned Largest = std::min(Sizes.MaxThreads, maxThreadsWith(Old.Registers));
  for (unsigned Threads : Sizes.Threads.empty() ? std::vector{Largest} : Sizes.Threads)
    if (Threads > maxThreadsWith(New.Registers) && Threads <= Largest)
      return llvm::formatv("{0} registers are too many for a block of {1} threads", New.Registers,
                           Threads)
          .str();
  unsigned Dynamic =
      Sizes.MayAskForMore && Kernel.UsesDynamicMemory ? DefaultSharedLimit : Sizes.DynamicBytes;
  if (New.SharedBytes > Old.SharedBytes && New.SharedBytes + Dynamic > DefaultSharedLimit)
    return "more static shared memory could stop a launch";
  return std::nullopt;
}

/// Without its comment. Empty in the headers of the runtime.
std::string usersLineAt(const Location &Place) {
  std::string Text = llvm::expectedToOptional(readFile(Place.File)).value_or("");
  llvm::SmallVector<StringRef> Lines;
  StringRef(Text).split(Lines, '\n');
  if (!Place.isKnown() || Place.Line > Lines.size() ||
      StringRef(Place.File).contains("include/warpfit/"))
    return "";
  return asUtf8(Lines[Place.Line - 1].split("//").first.trim(" \t\r;{"));
}

class Comparison {
public:
  Comparison(const Proof &Proved, const TargetCode &Code)
      : Proved(Proved), Code(Code), Entries(Code.Old.kernels(), Code.New.kernels()) {
    for (StringRef Each : Code.Old.kernels())
      if (Code.Old.outlineOf(Each) != Code.New.outlineOf(Entries.counterpartOf(Each)))
        Changed.insert(Each);
  }

  llvm::Expected<Evidence> run(Assembler Assemble) {
    std::vector<StringRef> Symbols;
    for (const KernelProof &Each : Proved)
      Symbols.emplace_back(Each.Symbol);
    std::vector<std::vector<StringRef>> Matches = matchKernels(Symbols, Code.Old.kernels());
    if (llvm::Error Failure = assembleChanges(Matches, Assemble))
      return Failure;
    Evidence Found;
    for (auto [Kernel, Own] : llvm::zip(Proved, Matches))
      Found[Kernel.Symbol] = evidenceOn(Kernel, Own);

    for (StringRef Each : Code.Old.kernels())
      if (!Checked.contains(Entries.counterpartOf(Each)) && hasChanged(Each))
        return refuse(unseen(Each));
    for (StringRef Each : Entries.added())
      if (!Checked.contains(Each))
        return refuse(unseen(Each));
    return Found;
  }

private:
  /// A copy's resources do not count, but ptxas has to take it.
  llvm::Error assembleChanges(llvm::ArrayRef<std::vector<StringRef>> Matches, Assembler Assemble) {
    std::vector<StringRef> Old, New(Entries.added().begin(), Entries.added().end());
    for (auto [Kernel, Own] : llvm::zip(Proved, Matches))
      for (StringRef Each : Own)
        if (!Entries.counterpartOf(Each).empty() && (Kernel.HasChanged || hasChanged(Each))) {
          Old.push_back(Each);
          New.push_back(Entries.counterpartOf(Each));
        }
    if (llvm::Error Failure = Assemble(Code.Old, Old).moveInto(OldReports))
      return Failure;
    return Assemble(Code.New, New).moveInto(NewReports);
  }

  Refusal unknown(const llvm::Twine &Why, const Location &Where) const {
    return {Reason::Unknown, (Why + " for " + Code.Target.Virtual.name()).str(), Where};
  }

  Refusal unseen(StringRef Entry) const {
    return unknown("the edit reaches '" + demangledName(Entry) + "', which only nvcc compiles", {});
  }

  bool hasChanged(StringRef Entry) const { return Changed.contains(Entry); }

  KernelEvidence evidenceOn(const KernelProof &Kernel, llvm::ArrayRef<StringRef> Own) {
    KernelEvidence Found{Kernel.Judged};
    if (Own.empty() && (Kernel.HasChanged || !Kernel.Copies.empty()))
      Found.Judged.require(unknown("'" + Kernel.Name + "' is not in nvcc's build", Kernel.Where));
    if (Kernel.HasGap && (Kernel.HasChanged || !Kernel.Copies.empty() ||
                          llvm::any_of(Own, std::bind_front(&Comparison::hasChanged, this))))
      Found.Judged.require(
          unknown("Clang cannot parse all of '" + Kernel.Name + "'", Kernel.Where));
    for (StringRef Entry : Own)
      if (Kernel.HasChanged || hasChanged(Entry))
        Found.Judged.require(Verdict::provedUnless(compare(Kernel, Entry, Found.Builds)));
    for (const CopyProof &Copy : Kernel.Copies) {
      Verdict &Judged = Found.Copies[Copy.Is] = Copy.Judged;
      for (StringRef Entry : Own)
        Judged.require(Verdict::provedUnless(compareCopy(Kernel, Entry, Copy, Found.Fusions)));
    }
    return Found;
  }

  std::optional<Refusal> compare(const KernelProof &Kernel, StringRef Old,
                                 std::vector<BuildPair> &Builds) {
    StringRef New = Entries.counterpartOf(Old);
    if (New.empty())
      return unknown("'" + Kernel.Name + "' is not in nvcc's build", Kernel.Where);
    Checked.insert(New);
    std::optional<Refusal> Veto;
    for (Architecture Gpu : gpusFor(Code.Target)) {
      const Multiprocessor *Limits = Multiprocessor::of(Gpu);
      if (!Limits)
        return Refusal{Reason::Unknown, "it does not know the limits of " + Gpu.name(), {}};
      auto Before = OldReports.find({Old.str(), Gpu}), After = NewReports.find({New.str(), Gpu});
      if (Before == OldReports.end() || After == NewReports.end())
        return unknown("ptxas reports nothing on '" + Kernel.Name + "'", Kernel.Where);
      Builds.push_back(
          {Limits, Before->second, After->second, Code.Old.loopsOf(Old), Code.New.loopsOf(New)});
      if (std::optional<std::string> Harm = harmOf(Kernel, Before->second, After->second, *Limits))
        Veto = {Reason::Resources, *Harm, Kernel.Where};
    }
    return Veto ? Veto
                : compareRounding(Kernel, roundingOf(Code.Old, Old), roundingOf(Code.New, New));
  }

  /// The runtime looks at a copy's resources itself, since it can fall back on the original.
  std::optional<Refusal> compareCopy(const KernelProof &Kernel, StringRef Old,
                                     const CopyProof &Copy, std::vector<Fusion> &Fusions) {
    std::vector<StringRef> Own = Entries.copiesOf(Old, Copy.Symbol, Copy.Is);
    // Instantiations that are matched as a group need not all be launched through the runtime.
    if (Entries.copiesOf("", Copy.Symbol, Copy.Is).empty() ||
        (Own.empty() && demangledName(Old) == demangledName(Kernel.Symbol)))
      return unknown("the copy of '" + Kernel.Name + "' is not in nvcc's build", Kernel.Where);
    Checked.insert_range(Own);
    Rounding Expected = roundingOf(Code.Old, Old);
    if (Copy.Is == Variant::Rehearsal)
      Expected = {.HasChoice = Expected.HasChoice};
    for (StringRef Each : Own) {
      Rounding Got = roundingOf(Code.New, Each);
      llvm::append_range(Fusions, fusionsOf(Expected, Got));
      if (std::optional<Refusal> Cause = compareRounding(Kernel, Expected, Got))
        return Cause;
    }
    return std::nullopt;
  }

  static std::optional<Refusal> compareRounding(const KernelProof &Kernel, const Rounding &Expected,
                                                const Rounding &Found) {
    if (Found == Expected)
      return std::nullopt;
    for (Location &Place : differences(Expected, Found))
      if (std::string Text = usersLineAt(Place); !Text.empty()) {
        if (realPath(Place.File) == realPath(Kernel.Where.File))
          Place.File = Kernel.Where.File;
        return Refusal{Reason::Rounding, "'" + Kernel.Name + "', at '" + Text + "'", Place};
      }
    return Refusal{Reason::Rounding, "'" + Kernel.Name + "'", Kernel.Where};
  }

  const Proof &Proved;
  const TargetCode &Code;
  EntryPairs Entries;
  Reports OldReports, NewReports;
  /// Entries of the old build.
  llvm::DenseSet<StringRef> Changed;
  /// Entries of the new build.
  llvm::DenseSet<StringRef> Checked;
};

} // namespace

llvm::Expected<Evidence> compareBuilds(const Proof &Proved, const TargetCode &Code,
                                       Assembler Assemble) {
  TimedStep Step("Compare builds");
  return Comparison(Proved, Code).run(Assemble);
}

} // namespace warpfit
