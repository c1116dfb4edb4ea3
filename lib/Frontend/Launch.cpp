#include "warpfit/Frontend/Launch.h"

#include "clang/AST/Attr.h"

namespace warpfit {

using namespace clang;

namespace {

/// Follows a kernel's address through local variables and parameters.
class LaunchFinder {
public:
  LaunchFinder(const Unit &Parsed, const Reference &Named, std::vector<Launch> &Launches)
      : Parsed(Parsed), Named(Named), Launches(Launches) {}

  void follow(const Reference &Use) {
    const Body &Links = Parsed.index().bodyOf(*Use.Function);
    const Stmt *Value = Use.Expression, *Parent = Links.parentOf(*Value);
    while (isa_and_nonnull<CastExpr, ParenExpr, UnaryOperator, ConditionalOperator>(Parent))
      Parent = Links.parentOf(*(Value = Parent));
    if (const auto *Operation = dyn_cast_or_null<BinaryOperator>(Parent);
        Operation && (Operation->isEqualityOp() ||
                      (Operation->getOpcode() == BO_Assign && Operation->getLHS() == Value &&
                       !isa_and_nonnull<Expr>(Links.parentOf(*Operation)))))
      return;
    const auto *Invocation = dyn_cast_or_null<CallExpr>(Parent);
    if (const VarDecl *Holder = holderOf(Links, *Value); !Holder)
      add(Invocation, *Value);
    else if (Holders.insert(Holder).second)
      llvm::for_each(Parsed.index().referencesTo(*Holder),
                     std::bind_front(&LaunchFinder::follow, this));
  }

private:
  /// Null unless the value goes into a variable whose uses can all be listed.
  const VarDecl *holderOf(const Body &Links, const Stmt &Value) const {
    const VarDecl *Holder = Links.initializedBy(Value);
    const Stmt *Parent = Links.parentOf(Value);
    if (const auto *Assignment = dyn_cast_or_null<BinaryOperator>(Parent);
        Assignment && Assignment->getOpcode() == BO_Assign &&
        !isa_and_nonnull<Expr>(Links.parentOf(*Assignment)))
      if (const auto *Target = dyn_cast<DeclRefExpr>(Assignment->getLHS());
          Target && !Target->getDecl()->getType()->isReferenceType())
        Holder = dyn_cast<VarDecl>(Target->getDecl());
    const auto *Call =
        Parent && Parent->getStmtClass() == Stmt::CallExprClass ? cast<CallExpr>(Parent) : nullptr;
    const FunctionDecl *Callee =
        Call && Call->getDirectCallee() ? Call->getDirectCallee()->getDefinition() : nullptr;
    if (Callee && !Parsed.sources().isInSystemHeader(Callee->getLocation()) &&
        !belongsToRuntime(*Callee))
      for (auto [Argument, Parameter] : llvm::zip(Call->arguments(), Callee->parameters()))
        if (Argument == &Value)
          Holder = Parameter;
    return Holder && Holder->hasLocalStorage() ? Holder : nullptr;
  }

  void add(const CallExpr *Invocation, const Stmt &Value) {
    const FunctionDecl *Callee = Invocation ? Invocation->getDirectCallee() : nullptr;
    std::string Name = Callee ? Callee->getNameAsString() : "";
    if (const auto *Chevrons = dyn_cast_or_null<CUDAKernelCallExpr>(Invocation);
        Chevrons && Chevrons->getCallee() == &Value)
      Launches.push_back({Named,
                          Chevrons,
                          Chevrons->getConfig()->getArg(0),
                          Chevrons->getConfig()->getArg(1),
                          Chevrons->getConfig()->getArg(2),
                          {Chevrons->getArgs(), Chevrons->getNumArgs()}});
    else if (Name == "cudaLaunchKernel" || Name == "cudaLaunchCooperativeKernel")
      Launches.push_back(
          {Named, Invocation, Invocation->getArg(1), Invocation->getArg(2), Invocation->getArg(4)});
    else if (!StringRef(Name).starts_with("cudaFunc") &&
             !StringRef(Name).starts_with("cudaOccupancy"))
      Launches.push_back({Named, Invocation});
  }

  const Unit &Parsed;
  const Reference &Named;
  std::vector<Launch> &Launches;
  llvm::DenseSet<const VarDecl *> Holders;
};

} // namespace

std::vector<Launch> launchesOf(const Unit &Parsed, const Kernel &Launched) {
  std::vector<Launch> Launches;
  for (const Reference &Use : Parsed.index().referencesTo(*Launched.Declaration))
    LaunchFinder(Parsed, Use, Launches).follow(Use);
  return Launches;
}

// Clang takes every lambda for a device function, and nvcc only one that is inside another.
bool mayRunOnDevice(const FunctionDecl &Function) {
  const auto *Device = Function.getAttr<CUDADeviceAttr>();
  const auto *Outer = dyn_cast_or_null<FunctionDecl>(Function.getParentFunctionOrMethod());
  return Function.hasAttr<CUDAGlobalAttr>() || (Device && !Device->isImplicit()) ||
         (Outer && mayRunOnDevice(*Outer));
}

std::optional<unsigned> launchBound(const Unit &Parsed, const Kernel &Launched) {
  const auto *Bounds = Launched.Declaration->getAttr<CUDALaunchBoundsAttr>();
  Expr::EvalResult Threads;
  if (!Bounds || !Bounds->getMaxThreads()->EvaluateAsInt(Threads, Parsed.context()))
    return std::nullopt;
  return Threads.Val.getInt().getLimitedValue(MaxBlockThreads);
}

} // namespace warpfit
