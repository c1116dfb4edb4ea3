#include "Instance.h"

#include "warpfit/Frontend/Parameters.h"
#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/Analysis/ValueTracking.h"

namespace warpfit {

/// Every order of the ids takes a trace of its own, so each gets a share of the steps.
constexpr uint64_t OrderShare = 4;

static Location declarationOf(const Unit &Parsed, const Kernel &User, llvm::StringRef Symbol) {
  Location Where = Parsed.locate(User.Declaration->getLocation());
  for (const clang::FunctionDecl *Function : Parsed.index().reachableFrom(*User.Declaration))
    if (Function->hasBody())
      forEachStatement(*Function->getBody(), [&](const clang::Stmt &Each) {
        const auto *Name = llvm::dyn_cast<clang::DeclRefExpr>(&Each);
        const auto *Variable = Name ? llvm::dyn_cast<clang::VarDecl>(Name->getDecl()) : nullptr;
        if (Variable && Variable->hasAttr<clang::CUDADeviceAttr>() &&
            Parsed.symbolOf(*Variable) == Symbol)
          Where = Parsed.locate(Variable->getLocation());
      });
  return Where;
}

Instance::Instance(const PassInput &Input, const Kernel &Subject, llvm::Function &Flattened)
    : Parsed(Input.Parsed), Subject(Subject), Code(Flattened), Dominators(Flattened),
      Loops(Dominators), Tracing(Flattened), StepLimit(Input.StepLimit / OrderShare) {
  for (const LikelyLaunch &Each : likelyLaunches(Parsed, Subject, Code)) {
    std::optional<RequestTrace> Traced = Tracing.trace(Each.Launch, StepLimit);
    if (!Traced) {
      Launches.clear();
      return;
    }
    Launches.push_back({Each, std::move(*Traced)});
  }
}

std::optional<RequestTrace> Instance::trace(const TracedLaunch &Plain, Order Dealt) const {
  Scenario Launch = Plain.Launch;
  Launch.Dealt = Dealt;
  return Tracing.traceIn(Plain.Trace.Runs, Launch, 2 * StepLimit);
}

size_t Instance::arrayOf(const llvm::Value &Address) const {
  auto [Known, IsNew] = ByAddress.try_emplace(&Address);
  if (!IsNew)
    return Known->second;
  bool IsPointer = Address.getType()->isPointerTy();
  const llvm::Value *Object = IsPointer ? llvm::getUnderlyingObject(&Address, 0) : nullptr;
  GlobalArray Found;
  if (std::optional<Field> Given = IsPointer ? pointerOf(Address) : std::nullopt) {
    const clang::FunctionDecl &Declared = *Subject.Declaration;
    Found = {nameOf(Declared, *Given),
             Parsed.locate(Declared.getParamDecl(Given->Argument)->getLocation())};
    Object = Code.getArg(Given->Argument);
  } else if (llvm::isa_and_nonnull<llvm::GlobalVariable>(Object) &&
             spaceOf(Address) == Space::Global) {
    Found.Name = demangledName(Object->getName());
  }
  auto [Numbered, IsFirst] = ByObject.try_emplace({Found.Name, Object}, Arrays.size());
  if (IsFirst && !Found.Name.empty() && !Found.Where.isKnown())
    Found.Where = declarationOf(Parsed, Subject, Object->getName());
  if (IsFirst)
    Arrays.push_back(Found);
  return Known->second = Numbered->second;
}

} // namespace warpfit
