#include "Generate.h"

#include "warpfit/Frontend/Launch.h"

#include "clang/AST/Attr.h"

namespace warpfit {

using namespace clang;

/// Clang takes every lambda for a device function, and nvcc only one that is inside another.
static bool mayRunOnDevice(const FunctionDecl &Function) {
  const auto *Device = Function.getAttr<CUDADeviceAttr>();
  const auto *Outer = dyn_cast_or_null<FunctionDecl>(Function.getParentFunctionOrMethod());
  return Function.hasAttr<CUDAGlobalAttr>() || (Device && !Device->isImplicit()) ||
         (Outer && mayRunOnDevice(*Outer));
}

/// `kernel<<<grid, block>>>(arguments)` becomes `(Chevrons(grid, block), launcher(arguments))`.
static llvm::Error redirect(const Unit &Parsed, const CUDAKernelCallExpr &Call, StringRef Launcher,
                            EditSet &Edits) {
  const auto *Callee = dyn_cast<DeclRefExpr>(Call.getCallee()->IgnoreImpCasts());
  if (!Callee || Parsed.annotation(AnnotationKind::Off, Call.getBeginLoc()))
    return refuse(Parsed.refusal(Reason::Off, "the launch", Call.getBeginLoc()));
  SmallVector<Span> Spans;
  for (SourceRange Tokens :
       {Call.getSourceRange(), Callee->getSourceRange(), SourceRange(Callee->getLocation()),
        SourceRange(Call.getConfig()->getRParenLoc())})
    if (llvm::Error Failure = spanOf(Parsed, Tokens, "the launch").moveInto(Spans.emplace_back()))
      return Failure;
  const Span &Whole = Spans[0], &Qualified = Spans[1], &Name = Spans[2], &Close = Spans[3];
  size_t Open = Whole.Bytes.find("<<<", Qualified.End);
  if (Call.getRParenLoc().isMacroID() || Open >= Close.Begin || Close.text() != ">>>")
    return refuse(Parsed.refusal(Reason::Macro, "the launch", Call.getBeginLoc()));

  Edits.replace(Whole.between(Whole.Begin, Open + 3), "(warpfit::Chevrons(");
  Edits.replace(Close, "), " + flatText(Parsed, Qualified.before().through(Name.before())) +
                           Launcher + flatText(Parsed, Name.after().through(Qualified)));
  Edits.wrap(Whole, "", ")");
  return llvm::Error::success();
}

llvm::Error redirectLaunches(const Unit &Parsed, ArrayRef<KernelSites> Instances,
                             StringRef Launcher, EditSet &Edits) {
  const FunctionDecl &Written = writtenFormOf(*Instances.front().Subject->Declaration);
  Refusal Obstacle = Parsed.refusal(Reason::NoLaunch, quoted(Written), Written.getLocation());
  for (const KernelSites &Instance : Instances)
    for (const Call &Each : Parsed.index().callsOf(*Instance.Subject->Declaration)) {
      const auto *Chevrons = dyn_cast<CUDAKernelCallExpr>(Each.Expression);
      if (!Chevrons || mayRunOnDevice(*Each.Function) ||
          Parsed.sources().isBeforeInTranslationUnit(Chevrons->getBeginLoc(), Written.getEndLoc()))
        continue;
      // A launch that stays as it is runs the original kernel.
      if (llvm::Error Failure = redirect(Parsed, *Chevrons, Launcher, Edits))
        Obstacle = takeRefusal(std::move(Failure));
    }
  return Edits.empty() ? refuse(Obstacle) : llvm::Error::success();
}

bool isRewritten(const Unit &Parsed, const Kernel &Subject) {
  return llvm::any_of(launchesOf(Parsed, Subject), [](const Launch &Each) {
    const FunctionDecl *Callee = Each.Expression ? Each.Expression->getDirectCallee() : nullptr;
    return Callee && belongsToRuntime(*Callee);
  });
}

} // namespace warpfit
