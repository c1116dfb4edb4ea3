#include "Instance.h"

#include "warpfit/Frontend/Parameters.h"
#include "warpfit/Gpu/Intrinsics.h"
#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/Analysis/ValueTracking.h"

namespace warpfit {

/// Every order of the ids takes a trace of its own, so each gets a share of the steps.
constexpr uint64_t OrderShare = 4;

static const clang::VarDecl *declarationOf(const Unit &Parsed, const Kernel &User,
                                           llvm::StringRef Symbol) {
  const clang::VarDecl *Found = nullptr;
  for (const clang::FunctionDecl *Function : Parsed.index().reachableFrom(*User.Declaration))
    if (Function->hasBody())
      forEachStatement(*Function->getBody(), [&](const clang::Stmt &Each) {
        const auto *Name = llvm::dyn_cast<clang::DeclRefExpr>(&Each);
        const auto *Variable = Name ? llvm::dyn_cast<clang::VarDecl>(Name->getDecl()) : nullptr;
        if (Variable && Variable->hasGlobalStorage() && !Variable->isConstexpr() &&
            Parsed.symbolOf(*Variable) == Symbol)
          Found = Variable;
      });
  return Found;
}

/// A pointer or a variable in global memory is named by its declaration, and a pointer that is
/// stored in one by the way there.
static GlobalArray describe(const Unit &Parsed, const Kernel &Subject, const llvm::Value &Object) {
  const llvm::Value *Holder = &Object;
  int64_t Offset = 0;
  const auto *Member = llvm::dyn_cast<llvm::LoadInst>(&Object);
  if (Member)
    Holder = llvm::GetPointerBaseWithConstantOffset(Member->getPointerOperand(), Offset,
                                                    Member->getDataLayout())
                 ->stripPointerCasts();
  const clang::VarDecl *Declared = nullptr;
  if (const auto *Parameter = llvm::dyn_cast<llvm::Argument>(Holder))
    Declared = Subject.Declaration->getParamDecl(Parameter->getArgNo());
  else if (llvm::isa<llvm::GlobalVariable>(Holder))
    Declared = declarationOf(Parsed, Subject, Holder->getName());
  if (!Declared || (!Member && spaceOf(Object) != Space::Global))
    return {};
  std::string Name = Declared->getNameAsString();
  clang::QualType Type = Declared->getType();
  if (Member && Type->isPointerType() && llvm::isa<llvm::Argument>(Holder))
    Name += "[0]" + memberAt(Type->getPointeeType(), Offset);
  else if (Member)
    Name += memberAt(Type, Offset);
  return {Name, Parsed.locate(Declared->getLocation())};
}

Instance::Instance(const PassInput &Input, const Kernel &Subject, llvm::Function &Flattened)
    : Parsed(Input.Parsed), Subject(Subject), Code(Flattened), Dominators(Flattened),
      Loops(Dominators), Tracing(Flattened), StepLimit(Input.StepLimit / OrderShare) {
  for (const LikelyLaunch &Each :
       likelyLaunches(Parsed, Subject, Code, Input.tuned(Subject).Shapes)) {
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
  const llvm::Value *Object = nullptr;
  if (Address.getType()->isPointerTy()) {
    llvm::SmallVector<const llvm::Value *> Objects;
    llvm::getUnderlyingObjects(&Address, Objects, nullptr, /*MaxLookup=*/0);
    Object = Objects.empty() ? nullptr : Objects.front();
  }
  auto [Described, IsUnseen] = Descriptions.try_emplace(Object);
  if (IsUnseen && Object)
    Described->second = describe(Parsed, Subject, *Object);
  const GlobalArray &Found = Described->second;
  // All that is `extern __shared__` is the same memory, and a pointer may be loaded many times.
  const auto *Variable = llvm::dyn_cast_or_null<llvm::GlobalVariable>(Object);
  if (!Found.Name.empty() || (Variable && Variable->isDeclaration()))
    Object = nullptr;
  auto [Numbered, IsFirst] = ByObject.try_emplace({Found.Name, Object}, Arrays.size());
  if (IsFirst)
    Arrays.push_back(Found);
  return Known->second = Numbered->second;
}

llvm::SetVector<const llvm::Instruction *> sliceOf(const llvm::Value &Root) {
  llvm::SetVector<const llvm::Instruction *> Slice;
  if (const auto *Step = llvm::dyn_cast<llvm::Instruction>(&Root))
    Slice.insert(Step);
  for (size_t Next = 0; Next < Slice.size(); ++Next)
    for (const llvm::Value *Operand : Slice[Next]->operand_values())
      if (const auto *Step = llvm::dyn_cast<llvm::Instruction>(Operand))
        Slice.insert(Step);
  return Slice;
}

bool dependsOnThread(const llvm::Value &Root) {
  return llvm::any_of(sliceOf(Root), [](const llvm::Instruction *Each) {
    std::optional<HardwareId> Id = hardwareIdOf(*Each);
    return Id && Id->Is == HardwareId::Kind::ThreadIndex;
  });
}

} // namespace warpfit
