#include "Routes.h"

#include "warpfit/Edit/FunctionText.h"

namespace warpfit {

using namespace clang;

bool standsAt(const Unit &Parsed, const Expr &Written, const llvm::DILocation &At) {
  Location Own = Parsed.locate(Written.getExprLoc());
  return Written.getExprLoc().isFileID() && Own.Line == At.getLine() &&
         Own.Column == At.getColumn();
}

/// The only call of a function by its name that `Matches`.
static const CallExpr *findCall(const FunctionDecl &Caller,
                                llvm::function_ref<bool(const CallExpr &)> Matches) {
  SmallVector<const CallExpr *> Found;
  forEachStatement(*Caller.getBody(), [&](const Stmt &Each) {
    if (const auto *Call = dyn_cast<CallExpr>(&Each);
        Call && Call->getDirectCallee() && nameIn(*Call).isValid() && Matches(*Call))
      Found.push_back(Call);
  });
  return Found.size() == 1 ? Found.front() : nullptr;
}

std::optional<Hop> Routes::hopOf(const CallExpr &Call) const {
  const Unit &Parsed = Input.Parsed;
  const FunctionDecl *Callee = Call.getDirectCallee()->getDefinition();
  if (!Callee || nameIn(Call).isMacroID() || Call.getRParenLoc().isMacroID() ||
      Callee->getParentFunctionOrMethod() || llvm::errorToBool(checkCopyable(Parsed, *Callee)))
    return std::nullopt;
  const FunctionDecl &Written = writtenFormOf(*Callee);
  for (const FunctionDecl *Declared : {&Written, Written.getFirstDecl()})
    if (!Input.CanEdit(spanAt(Parsed, Declared->getLocation()).Path))
      return std::nullopt;
  std::optional<Span> Name = llvm::expectedToOptional(spanOf(Parsed, nameIn(Call), ""));
  if (!Name || Earlier.replaces(*Name))
    return std::nullopt;
  bool HasArguments = Call.getNumArgs() > 0 && !Call.getArg(0)->isDefaultArgument();
  SourceLocation First = HasArguments ? Call.getArg(0)->getBeginLoc() : Call.getRParenLoc();
  return Hop{*Name, spanAt(Parsed, Parsed.sources().getExpansionLoc(First)), HasArguments,
             &Written};
}

std::optional<Destination> Routes::through(const llvm::DILocation &Call, StringRef Name) const {
  std::optional<Destination> Reached = to(Call);
  if (!Reached)
    return std::nullopt;
  const CallExpr *Written = findCall(*Reached->Function, [&](const CallExpr &Each) {
    return standsAt(Input.Parsed, Each, Call) && Each.getDirectCallee()->getNameAsString() == Name;
  });
  std::optional<Hop> Next = Written ? hopOf(*Written) : std::nullopt;
  if (!Next)
    return std::nullopt;
  Reached->Calls.push_back(*Next);
  Reached->Function = Written->getDirectCallee()->getDefinition();
  return Reached;
}

std::optional<Destination> Routes::to(const llvm::DILocation &At) const {
  const llvm::DILocation *Call = At.getInlinedAt();
  if (!Call)
    return Destination{{}, &Kernel};
  if (auto Known = ByCall.find(Call); Known != ByCall.end())
    return Known->second;
  std::optional<Destination> Reached =
      through(*Call, At.getScope()->getSubprogram()->getName().split('<').first);
  return ByCall[Call] = Reached;
}

bool agreesWith(const Unit &Parsed, const FunctionDecl &Kernel, const Route &Calls) {
  const FunctionDecl *Caller = &Kernel;
  for (const Hop &Each : Calls) {
    const CallExpr *Call = findCall(*Caller, [&](const CallExpr &Candidate) {
      return spanAt(Parsed, nameIn(Candidate)).identity() == Each.Name.identity();
    });
    if (!Call)
      return true;
    Caller = Call->getDirectCallee()->getDefinition();
    if (!Caller || &writtenFormOf(*Caller) != Each.Callee)
      return false;
  }
  return true;
}

} // namespace warpfit
