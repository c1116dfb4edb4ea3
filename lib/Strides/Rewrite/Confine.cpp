// Keeps a kernel's edits from the other kernels that call the same functions.
#include "Rewrite.h"

#include "warpfit/Edit/FunctionText.h"

#include "clang/AST/ASTLambda.h"

namespace warpfit {
namespace {

using namespace clang;
using Functions = llvm::SetVector<const FunctionDecl *>;

/// The written forms of all that another kernel or another source can call.
Functions sharedFunctions(const Unit &Parsed, ArrayRef<const Kernel *> Kernels) {
  Functions Shared;
  for (const FunctionDecl *Root : Parsed.index().functions()) {
    bool IsRoot =
        Root->hasAttr<CUDAGlobalAttr>()
            ? llvm::none_of(Kernels, [&](const Kernel *Own) { return Own->Declaration == Root; })
            : Parsed.job().Relocatable && Root->hasAttr<CUDADeviceAttr>() &&
                  Root->isExternallyVisible() && !isLambdaCallOperator(Root);
    if (IsRoot)
      for (const FunctionDecl *Each : Parsed.index().reachableFrom(*Root))
        Shared.insert(&writtenFormOf(*Each));
  }
  return Shared;
}

/// A lambda is copied with the function that it is written in.
const FunctionDecl *outermostOf(const FunctionDecl *Written) {
  const auto *Around = dyn_cast_or_null<FunctionDecl>(Written->getParentFunctionOrMethod());
  return Around && Around->hasAttr<CUDADeviceAttr>() ? outermostOf(&writtenFormOf(*Around))
                                                     : Written;
}

llvm::Error addCopy(const Unit &Parsed, const FunctionDecl &Declared, StringRef Name, EditSet Own,
                    EditSet &Beside) {
  llvm::Expected<FunctionText> Text = FunctionText::of(Parsed, Declared);
  if (!Text)
    return Text.takeError();
  Own.replace(Text->Name, Name);
  llvm::Expected<std::string> Copy = Own.render(Parsed, Text->Whole);
  return Copy ? appendCopy(Parsed, Declared, Text->Whole, *Copy, Beside) : Copy.takeError();
}

llvm::Error redirectCalls(const Unit &Parsed, const FunctionDecl &Callee, StringRef Copy,
                          const Functions &Callers, BodyEdits &Changed) {
  if (llvm::Error Failure = checkCopyable(Parsed, Callee))
    return Failure;
  for (const Call &Each : Parsed.index().callsOf(Callee)) {
    if (!Callers.contains(Each.Function))
      continue;
    llvm::Expected<Span> Name = spanOf(Parsed, nameIn(*Each.Expression), quoted(Callee));
    if (!Name)
      return Name.takeError();
    Changed[outermostOf(&writtenFormOf(*Each.Function))].replace(*Name, Copy);
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<EditSet> confineTo(const Unit &Parsed, ArrayRef<const Kernel *> Kernels,
                                  const BodyEdits &Bodies) {
  Functions Shared = sharedFunctions(Parsed, Kernels), Reached;
  for (const Kernel *Each : Kernels)
    Reached.insert_range(Parsed.index().reachableFrom(*Each->Declaration));
  BodyEdits Changed;
  for (const auto &[Written, Own] : Bodies)
    Changed[outermostOf(Written)].merge(Own);
  // Kernels in different namespaces can have one name, but not one place.
  std::string Suffix =
      llvm::formatv("_warpfit_{0}_{1}", Kernels.front()->Declaration->getName(),
                    Parsed.locate(Kernels.front()->Declaration->getLocation()).Line);
  auto CopyNameOf = [&](const FunctionDecl &Written) {
    return unusedName(Parsed, Written.getNameAsString() + Suffix);
  };

  // The caller of a copy changes too, and the list grows with it.
  for (size_t Next = 0; Next < Changed.size(); ++Next) {
    const FunctionDecl *Written = (Changed.begin() + Next)->first;
    for (const FunctionDecl *Callee : Reached)
      if (&writtenFormOf(*Callee) == Written && Shared.contains(Written))
        if (llvm::Error Failure =
                redirectCalls(Parsed, *Callee, CopyNameOf(*Written), Reached, Changed))
          return Failure;
  }

  EditSet All;
  for (const auto &[Written, Own] : Changed) {
    if (!Shared.contains(Written)) {
      All.merge(Own);
      continue;
    }
    if (const FunctionDecl *First = Written->getFirstDecl(); First != Written)
      if (llvm::Error Failure = addCopy(Parsed, *First, CopyNameOf(*Written), {}, All))
        return Failure;
    if (llvm::Error Failure = addCopy(Parsed, *Written, CopyNameOf(*Written), Own, All))
      return Failure;
  }
  return All;
}

} // namespace warpfit
