// The smallest set of threads that can do another's work with the same result.
#include "Sites.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Path.h"

namespace warpfit {
namespace {

using llvm::StringRef;

/// Whether the ids are named in a way that the generated code's parameters would not hide.
bool namesIdsGlobally(const clang::Stmt &Root, bool IsDefault) {
  bool Found = false;
  forEachStatement(Root, [&](const clang::Stmt &Each) {
    if (const auto *Default = llvm::dyn_cast<clang::CXXDefaultArgExpr>(&Each))
      Found |= namesIdsGlobally(*Default->getExpr(), true);
    if (const auto *Default = llvm::dyn_cast<clang::CXXDefaultInitExpr>(&Each))
      Found |= namesIdsGlobally(*Default->getExpr(), true);
    // Clang's `threadIdx.x` is a property, whose object is no child of it.
    if (const auto *Object = llvm::dyn_cast<clang::OpaqueValueExpr>(&Each);
        Object && Object->getSourceExpr())
      Found |= namesIdsGlobally(*Object->getSourceExpr(), IsDefault);
    if (const auto *Name = llvm::dyn_cast<clang::DeclRefExpr>(&Each))
      Found |= llvm::is_contained({"threadIdx", "blockIdx"}, Name->getDecl()->getNameAsString()) &&
               (IsDefault || Name->hasQualifier() || Name->getFoundDecl() != Name->getDecl());
  });
  return Found;
}

/// The place that names an id, above the functions through which Clang reads it.
const llvm::DILocation *placeOfName(const llvm::Instruction &Read) {
  const llvm::DILocation *At = Read.getDebugLoc();
  auto IsClangs = [](const llvm::DILocation &Frame) {
    StringRef Function = Frame.getScope()->getSubprogram()->getName();
    return Function.starts_with("__fetch_builtin_") ||
           (Function.starts_with("operator ") &&
            llvm::sys::path::filename(Frame.getFilename()).starts_with("__clang_cuda"));
  };
  if (!At || !IsClangs(*At))
    return nullptr;
  while (At && IsClangs(*At))
    At = At->getInlinedAt();
  return At;
}

class Judge {
public:
  explicit Judge(const FlatKernel &Flat)
      : Parsed(Flat.Parsed), Written(writtenFormOf(*Flat.Subject.Declaration)), Flow(Flat.Flow),
        Paths(Flat.Paths),
        HasGlobalIds(llvm::any_of(Parsed.index().reachableFrom(*Flat.Subject.Declaration),
                                  [](const clang::FunctionDecl *Each) {
                                    return Each->hasBody() &&
                                           namesIdsGlobally(*Each->getBody(), false);
                                  })) {}

  Mobility of(const llvm::Instruction &Step) {
    Mobility Least = llvm::isa<llvm::FenceInst>(Step) ? Mobility::Nothing : Mobility::Threads;
    for (const llvm::Use &Operand : Step.operands())
      if (std::optional<Access> Made = accessThrough(Operand))
        Least = std::min(Least, ofAccess(*Made));
    const auto *Call = llvm::dyn_cast<llvm::CallBase>(&Step);
    return Call ? std::min(Least, ofCall(*Call)) : Least;
  }

  std::set<Route> IdReaders;

private:
  Mobility ofAccess(const Access &Made) const {
    if (isShared(Made.address()))
      return Mobility::Blocks;
    if (!Made.IsPlain) {
      // A function of the device library, such as sincos, may return a value through a pointer.
      const auto *Call = llvm::dyn_cast<llvm::CallBase>(&Made.by());
      bool IsMath = Call && callsDeviceLibrary(*Call);
      return IsMath || isOrderless(Made.by()) ? Mobility::Threads : Mobility::Nothing;
    }
    // Where threads store to one element, the order decides whose value stays.
    const auto *Store = llvm::dyn_cast<llvm::StoreInst>(&Made.by());
    bool IsFlag = Store && llvm::isa<llvm::Constant>(Store->getValueOperand());
    return Made.Writes && !IsFlag && pointerOf(Made.address()) && Flow.isIrregular(Made.address())
               ? Mobility::Nothing
               : Mobility::Threads;
  }

  Mobility ofCall(const llvm::CallBase &Call) {
    std::optional<HardwareId> Id = hardwareIdOf(Call);
    return Id && Id->Is != HardwareId::Kind::BlockSize && canRedirect(Call) ? Mobility::Threads
                                                                            : mobilityOf(Call);
  }

  /// Whether the generated code can give this read of an id another value.
  bool canRedirect(const llvm::CallBase &Read) {
    const llvm::DILocation *At = placeOfName(Read);
    if (HasGlobalIds || !At)
      return false;
    if (isInOwnLambda(*At))
      return true;
    std::optional<Destination> Reached = Paths.to(*At);
    if (Reached)
      IdReaders.insert(Reached->Calls);
    return Reached.has_value();
  }

  /// A lambda in the kernel's text captures the ids, wherever it is called.
  bool isInOwnLambda(const llvm::DILocation &At) const {
    Location Begin = Parsed.locate(Written.getBeginLoc()), End = Parsed.locate(Written.getEndLoc());
    const llvm::DILocation *Outermost = &At;
    while (Outermost->getInlinedAt())
      Outermost = Outermost->getInlinedAt();
    return At.getScope()->getSubprogram()->getName().starts_with("operator()") &&
           At.getFile() == Outermost->getFile() && Begin.Line < At.getLine() &&
           At.getLine() < End.Line;
  }

  const Unit &Parsed;
  const clang::FunctionDecl &Written;
  const Dependences &Flow;
  const Routes &Paths;
  bool HasGlobalIds;
};

} // namespace

void findMobility(const FlatKernel &Flat, Signature &Result) {
  Judge Steps(Flat);
  for (const llvm::Instruction &Each : llvm::instructions(Flat.Code))
    Result.Moves = std::min(Result.Moves, Steps.of(Each));
  if (Result.Moves != Mobility::Nothing)
    Result.IdReaders = std::move(Steps.IdReaders);
}

} // namespace warpfit
