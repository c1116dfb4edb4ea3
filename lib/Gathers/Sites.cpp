#include "Sites.h"

#include "Dependence.h"
#include "Effects.h"
#include "Subscripts.h"

#include "warpfit/Frontend/DeviceIR.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace warpfit {
namespace {

using llvm::LoadInst;

/// As `protocol::MaxReads`.
constexpr size_t MaxReads = 16;

class SiteFinder {
public:
  SiteFinder(const Unit &Parsed, const Kernel &Subject, llvm::Function &Flattened)
      : Parsed(Parsed), Subject(Subject), Flow(Flattened), Text(Parsed, *Subject.Declaration),
        Writes(effectsOf(Parsed, Flattened)) {
    for (const llvm::Instruction &Each : llvm::instructions(Flattened))
      if (const auto *Load = llvm::dyn_cast<LoadInst>(&Each); Load && argumentOf(*Load))
        if (Slice Address = Flow.dataOf(*Load->getPointerOperand()); llvm::any_of(
                Address.Loads, [&](const LoadInst *Index) { return variesByThread(*Index); }))
          Irregular[Load] = std::move(Address);
  }

  KernelSites run() {
    // The last read of a chain is the site. Those before it are watched as its indices.
    llvm::DenseSet<const LoadInst *> Indices;
    for (const auto &[Load, Address] : Irregular)
      for (const LoadInst *Index : Address.Loads)
        if (isIndex(*Index) && argumentOf(*Index) != argumentOf(*Load))
          Indices.insert(Index);

    KernelSites Result{&Subject};
    std::map<unsigned, Finding> ByArgument;
    for (const LoadInst *Load : llvm::make_first_range(Irregular)) {
      if (Indices.contains(Load))
        continue;
      llvm::Error Failure = addSite(*Load, Result.Reads);
      const llvm::Argument &Array = *argumentOf(*Load);
      if (!ByArgument.contains(Array.getArgNo()) ||
          (!Failure && ByArgument[Array.getArgNo()].Declined))
        ByArgument[Array.getArgNo()] = findingOf(*Load, std::move(Failure));
      llvm::consumeError(std::move(Failure));
    }
    llvm::append_range(Result.Findings, llvm::make_second_range(ByArgument));
    if (!Result.Reads.Sites.empty())
      Result.Reads.Written.insert(llvm::make_first_range(Writes.Written).begin(),
                                  llvm::make_first_range(Writes.Written).end());
    return Result;
  }

private:
  static const llvm::Argument *argumentOf(const LoadInst &Load) {
    return pointerArgumentOf(*Load.getPointerOperand());
  }

  static bool isIndex(const LoadInst &Load) { return Load.getType()->isIntegerTy(); }

  bool variesByThread(const LoadInst &Load) const {
    return argumentOf(Load) && Flow.dataOf(*Load.getPointerOperand()).ReadsThreadIndex;
  }

  const clang::ParmVarDecl &parameterOf(const LoadInst &Load) const {
    return *Subject.Declaration->getParamDecl(argumentOf(Load)->getArgNo());
  }

  Finding findingOf(const LoadInst &Load, llvm::Error Failure) const {
    Finding Found{.FoundBy = Pass::Gathers,
                  .Outcome = Status::Fixable,
                  .Name = parameterOf(Load).getNameAsString(),
                  .Kernel = Subject.Name,
                  .Where = locate(Parsed, Load)};
    if (Failure)
      Found.decline(takeRefusal(std::move(Failure)));
    return Found;
  }

  llvm::Error decline(Reason Why, const std::string &What, const llvm::Instruction &At) const {
    return refuse({Why, What, locate(Parsed, At)});
  }

  llvm::Expected<Subscript> unwrittenSubscript(const LoadInst &Load) const {
    std::string Name = quoted(parameterOf(Load));
    if (auto Write = Writes.Written.find(argumentOf(Load)->getArgNo());
        Write != Writes.Written.end())
      return decline(Reason::Written, Name, *Write->second);
    std::optional<Subscript> Found = Text.of(Load);
    if (!Found)
      return decline(Reason::Unmarked, Name, Load);
    return *Found;
  }

  /// Makes sure that a load which decides a site gives the same value as when the plan was made.
  llvm::Error addInput(const LoadInst &Input, const Slice &Address, Signature &Reads) const {
    const llvm::Value *Object = llvm::getUnderlyingObject(Input.getPointerOperand(), 0);
    const auto *Table = llvm::dyn_cast<llvm::GlobalVariable>(Object);
    const auto *Struct = llvm::dyn_cast<llvm::Argument>(Object);
    if (Table && Table->isConstant() && !Table->isExternallyInitialized())
      return llvm::Error::success();
    // The struct is one of the slice's arguments, so it is compared as a whole.
    if (Struct && Struct->hasByValAttr())
      return llvm::Error::success();
    if (!argumentOf(Input))
      return decline(Reason::Unchecked, "memory that no pointer parameter leads to", Input);
    if (Irregular.contains(&Input) && !(isIndex(Input) && Address.Loads.contains(&Input)))
      return decline(Reason::Unchecked, "values gathered from " + quoted(parameterOf(Input)),
                     Input);
    llvm::Expected<Subscript> Read = unwrittenSubscript(Input);
    if (!Read)
      return Read.takeError();
    Reads.Watched.insert({Read->Text, Read->IsPointer, argumentOf(Input)->getArgNo()});
    return llvm::Error::success();
  }

  /// A plan follows the gathered pointer when it moves, unless its value decides something.
  static bool isOnlyOffset(const llvm::Value &Pointer, llvm::DenseSet<const llvm::Value *> &Seen) {
    return !Seen.insert(&Pointer).second ||
           llvm::all_of(Pointer.users(), [&](const llvm::User *Next) {
             return llvm::isa<llvm::LoadInst, llvm::MemTransferInst>(Next) ||
                    (Next->getType()->isPointerTy() && isOnlyOffset(*Next, Seen));
           });
  }

  llvm::Error addSite(const LoadInst &Load, Signature &Reads) const {
    const Slice &Address = Irregular.find(&Load)->second;
    const llvm::Argument *Array = argumentOf(Load);
    std::string Name = quoted(parameterOf(Load));
    if (Address.Loads.contains(&Load))
      return decline(Reason::Chasing, Name, Load);
    llvm::Expected<Subscript> Site = unwrittenSubscript(Load);
    if (!Site)
      return Site.takeError();
    if (Writes.Unknown)
      return refuse(*Writes.Unknown);
    if (!Site->IsOnlyRead)
      return decline(Reason::Unmarked, Name, Load);
    if (Parsed.annotation(AnnotationKind::Off, Site->Text.Start))
      return decline(Reason::Off, Name, Load);

    Signature Extended = Reads;
    Slice Inputs = Flow.allOf(*Site->Address);
    if (Inputs.Opaque)
      return decline(Reason::Unchecked, "a local array, another thread or the hardware's state",
                     *Inputs.Opaque);
    for (const LoadInst *Input : Inputs.Loads)
      if (llvm::Error Failure = addInput(*Input, Address, Extended))
        return Failure;
    for (const llvm::Argument *Each : Inputs.Arguments)
      if (llvm::DenseSet<const llvm::Value *> Seen; Each != Array || !isOnlyOffset(*Each, Seen))
        Extended.Shaping.insert(Each->getArgNo());
    Extended.Sites.insert({Site->Text, Site->IsPointer, Array->getArgNo()});

    // The planned kernel serves a site from its copy, so it cannot be another site's index too.
    auto IsSite = [&](const WrappedRead &Each) { return Extended.Sites.contains(Each); };
    if (llvm::any_of(Extended.Watched, IsSite))
      return decline(Reason::Unchecked, "values gathered from " + Name, Load);
    if (Extended.Sites.size() > MaxReads || Extended.Watched.size() > MaxReads)
      return decline(Reason::Unchecked, "more than " + std::to_string(MaxReads) + " reads in all",
                     Load);
    Reads = std::move(Extended);
    return llvm::Error::success();
  }

  const Unit &Parsed;
  const Kernel &Subject;
  Dependences Flow;
  Subscripts Text;
  Effects Writes;
  /// The reads of global memory whose address depends on loaded data, with what it is computed from.
  llvm::MapVector<const LoadInst *, Slice> Irregular;
};

} // namespace

KernelSites findSites(const Unit &Parsed, const Kernel &Subject, llvm::Function &Flattened) {
  if (Flattened.arg_size() != Subject.Declaration->getNumParams())
    return {&Subject};
  return SiteFinder(Parsed, Subject, Flattened).run();
}

} // namespace warpfit
