#include "Hidden.h"

#include "warpfit/Edit/Span.h"
#include "warpfit/Frontend/Branches.h"
#include "warpfit/Frontend/Tokens.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"

namespace warpfit {
namespace {

using namespace clang;

/// The macros that a skipped branch defines, each with whether its text can take an address.
SmallVector<std::pair<StringRef, bool>> macrosDefinedIn(const Unit &Parsed, SourceRange Skipped) {
  SmallVector<std::pair<StringRef, bool>> Macros;
  std::vector<Token> Tokens = writtenTokens(Parsed, Skipped);
  bool InDefinition = false;
  for (size_t At = 1; At + 1 < Tokens.size(); ++At) {
    const Token &Each = Tokens[At], &Previous = Tokens[At - 1];
    InDefinition &= !Each.isAtStartOfLine();
    if (Previous.is(tok::hash) && Each.is(tok::raw_identifier) &&
        Each.getRawIdentifier() == "define" && Tokens[At + 1].is(tok::raw_identifier)) {
      Macros.emplace_back(Tokens[At + 1].getRawIdentifier(), false);
      InDefinition = true;
    } else if (InDefinition && Each.is(tok::amp) && Previous.isNot(tok::numeric_constant)) {
      Macros.back().second = true;
    }
  }
  return Macros;
}

/// A branch reaches the array if it names one of the walk's variables in that variable's scope,
/// or redefines a macro of those functions so that it could.
bool reaches(const Unit &Parsed, SourceRange Skipped, const Uses &Found, bool IsDynamic) {
  llvm::StringSet<> Names = namesIn(Parsed, Skipped);
  auto Macros = macrosDefinedIn(Parsed, Skipped);
  if (IsDynamic && Names.contains("__shared__") && Names.contains("extern"))
    return true;
  return llvm::any_of(Found.Variables, [&](const VarDecl *Variable) {
    bool IsNamed = Names.contains(Variable->getName());
    const auto *Owner = dyn_cast<FunctionDecl>(Variable->getLexicalDeclContext());
    if (!Owner)
      return IsNamed;
    SourceRange Scope = expandedRange(Parsed, writtenFormOf(*Owner).getSourceRange());
    auto IsUsed = [&](const std::pair<StringRef, bool> &Macro) {
      return (IsNamed || Macro.second) && namesIn(Parsed, Scope).contains(Macro.first);
    };
    return (IsNamed && encloses(Parsed, Scope, Skipped.getBegin())) || llvm::any_of(Macros, IsUsed);
  });
}

/// A macro such as NV_IF_TARGET passes its argument on, and drops it for some architectures. The
/// argument names the variable itself, or through another macro.
std::optional<SourceLocation> findDroppedName(const Unit &Parsed, const VarDecl &Variable,
                                              const FunctionDecl &Function) {
  const SourceManager &Sources = Parsed.sources();
  // Another variable may have the same name.
  std::vector<SourceLocation> Names = Parsed.index().mentionsOf(Variable);
  forEachStatement(*writtenFormOf(Function).getBody(), [&](const Stmt &Each) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(&Each);
        Name && Name->getDecl()->getDeclName() == Variable.getDeclName())
      Names.push_back(Name->getLocation());
  });
  for (const Token &Each :
       writtenTokens(Parsed, expandedRange(Parsed, writtenFormOf(Function).getSourceRange()))) {
    SourceLocation At = Each.getLocation();
    auto IsHere = [&](SourceLocation Seen) {
      return Sources.getFileLoc(Seen) == At || Sources.getExpansionLoc(Seen) == At;
    };
    if (Each.isNot(tok::raw_identifier))
      continue;
    // `__shared__` expands to `shared`, and means no array of that name.
    bool CanName = Each.getRawIdentifier() == Variable.getName()
                       ? Sources.getMacroArgExpandedLocation(At) != At
                       : namesIn(Parsed, {At, Each.getEndLoc()}, /*ExpandsLibraries=*/false)
                             .contains(Variable.getName());
    if (CanName && !IsHere(Variable.getLocation()) && llvm::none_of(Names, IsHere))
      return At;
  }
  return std::nullopt;
}

std::optional<SourceLocation> findDroppedUse(const Unit &Parsed, const VarDecl &Variable) {
  if (const auto *Owner = dyn_cast<FunctionDecl>(Variable.getLexicalDeclContext()))
    return findDroppedName(Parsed, Variable, *Owner);
  for (const Kernel &Each : Parsed.kernels())
    for (const FunctionDecl *Function : Parsed.index().reachableFrom(*Each.Declaration))
      if (!Parsed.sources().isInSystemHeader(Function->getLocation()))
        if (std::optional<SourceLocation> At = findDroppedName(Parsed, Variable, *Function))
          return At;
  return std::nullopt;
}

/// A header's device function also serves kernels of other files, which keep the plain layout.
std::optional<Refusal> findForeignUse(const Unit &Parsed, const SharedArray &Array) {
  if (Array.Kind == Storage::Declared ||
      (Array.Kind == Storage::Member && Array.Variable->isStaticLocal()))
    return std::nullopt;
  for (const FunctionDecl *User : Array.Users) {
    const FunctionDecl *Outer = User;
    while (isLambdaCallOperator(Outer) && Outer->getParentFunctionOrMethod())
      Outer = cast<FunctionDecl>(Outer->getParentFunctionOrMethod());
    if (Outer->hasAttr<CUDAGlobalAttr>())
      continue;
    if (Parsed.job().Relocatable && Outer->isExternallyVisible())
      return Parsed.refusal(Reason::Linkage, Array.quotedName(), Outer->getLocation());
    if (!Parsed.sources().isInMainFile(Outer->getLocation()))
      return Parsed.refusal(Reason::Overlaid, Array.quotedName() + ", in a header's function,",
                            Outer->getLocation());
  }
  return std::nullopt;
}

} // namespace

std::optional<Refusal> findUninstantiatedUse(const Unit &Parsed, const Uses &Found) {
  llvm::DenseSet<SourceLocation> Seen(llvm::from_range, Found.Measures);
  for (const VarDecl *Variable : Found.Variables)
    for (const Reference &Use : Parsed.index().referencesTo(*Variable))
      Seen.insert(Use.Expression->getLocation());
  for (const VarDecl *Variable : Found.Variables)
    for (SourceLocation Mention : Parsed.index().mentionsOf(*Variable))
      if (!Seen.contains(Mention))
        return Parsed.refusal(Reason::Unseen, quoted(*Variable), Mention);
  return std::nullopt;
}

std::vector<SourceLocation> measuresOutsideCode(const Unit &Parsed, const VarDecl &Variable) {
  std::vector<SourceLocation> Measures;
  for (SourceLocation Mention : Parsed.index().mentionsOf(Variable)) {
    Span Name = spanAt(Parsed, Mention);
    StringRef Before = Name.Bytes.take_front(Name.Begin).rtrim("(* \t\r\n");
    auto IsHere = [&](const Reference &Use) { return Use.Expression->getLocation() == Mention; };
    if ((Before.ends_with("sizeof") || Before.ends_with("decltype")) &&
        llvm::none_of(Parsed.index().referencesTo(Variable), IsHere))
      Measures.push_back(Mention);
  }
  return Measures;
}

std::optional<Refusal> findSkippedUse(const Unit &Parsed, const SharedArray &Array,
                                      const Uses &Found, ArrayRef<SourceRange> Branches) {
  for (SourceRange Skipped : Branches)
    if (reaches(Parsed, Skipped, Found, Array.Kind == Storage::Dynamic))
      return Parsed.refusal(Reason::Skipped, Array.quotedName(), Skipped.getBegin());
  return std::nullopt;
}

std::optional<Refusal> findHiddenUse(const Unit &Parsed, ArrayRef<const SharedArray *> Arrays,
                                     const Uses &Found) {
  for (const SharedArray *Array : Arrays)
    if (std::optional<Refusal> Foreign = findForeignUse(Parsed, *Array))
      return Foreign;
  const SharedArray &First = *Arrays.front();
  if (findSkippedUse(Parsed, First, Found, Parsed.log().Skipped))
    if (auto Skipped = findSkippedUse(Parsed, First, Found, openBranches(Parsed)))
      return Skipped;
  // In a later build for another GPU, only a changed type would keep such a use from going wrong.
  if (Parsed.job().Targets.size() > 1 || First.Kind != Storage::Declared)
    for (const VarDecl *Variable : Found.Variables)
      if (std::optional<SourceLocation> At = findDroppedUse(Parsed, *Variable))
        return Parsed.refusal(Reason::Skipped, First.quotedName(), *At);
  return std::nullopt;
}

} // namespace warpfit
