#include "Generate.h"

#include "warpfit/Frontend/Launch.h"
#include "warpfit/Frontend/Tokens.h"

#include "clang/AST/Attr.h"

namespace warpfit {
namespace {

using namespace clang;

/// Whether a macro that a token passes through turns an argument into a string or part of a name.
bool mayBeQuoted(const Unit &Parsed, SourceLocation Name) {
  const SourceManager &Sources = Parsed.sources();
  for (; Name.isMacroID(); Name = Sources.getImmediateMacroCallerLoc(Name)) {
    if (!Sources.isMacroArgExpansion(Name))
      continue;
    SourceLocation Parameter = Sources.getImmediateExpansionRange(Name).getBegin();
    const IdentifierInfo *Macro = Parsed.preprocessor().getIdentifierInfo(
        Lexer::getImmediateMacroName(Parameter, Sources, Parsed.context().getLangOpts()));
    const MacroInfo *Defined = Parsed.preprocessor()
                                   .getMacroDefinitionAtLoc(Macro, Sources.getExpansionLoc(Name))
                                   .getMacroInfo();
    if (!Defined || llvm::any_of(Defined->tokens(), [](const Token &Each) {
          return Each.isOneOf(tok::hash, tok::hashhash);
        }))
      return true;
  }
  return false;
}

class Redirector {
public:
  Redirector(const Unit &Parsed, const FunctionDecl &Written, Launchers &Targets)
      : Parsed(Parsed), Written(Written), Targets(Targets) {}

  llvm::Error redirect(const Launch &Each, EditSet &Edits) {
    const FunctionDecl *Callee = Each.Expression ? Each.Expression->getDirectCallee() : nullptr;
    std::string Api = Callee ? Callee->getNameAsString() : "";
    const auto *Chevrons = dyn_cast_or_null<CUDAKernelCallExpr>(Each.Expression);
    Name = Each.Use.Expression;
    if (mayRunOnDevice(*Each.Use.Function))
      return stays("is launched from device code");
    if (Api == "cudaLaunchCooperativeKernel")
      return stays("is launched cooperatively");
    if (Api == "cudaGetFuncBySymbol" || Api == "cudaGetKernel")
      return stays("is launched by the driver API");
    if (Chevrons ? Chevrons->getCallee()->IgnoreParenImpCasts() != Name
                 : (Api != "cudaLaunchKernel" && Api != "cudaLaunchKernelEx") ||
                       !isNamedIn(*Each.Expression))
      return stays("is launched through a function pointer");
    if (Parsed.annotation<OffAnnotation>(Each.Expression->getBeginLoc()))
      return refuse(Parsed.refusal(Reason::Off, "the launch", Name->getLocation()));
    if (Parsed.sources().isBeforeInTranslationUnit(
            Parsed.sources().getExpansionLoc(Name->getLocation()), Written.getEndLoc()))
      if (llvm::Error Failure = declareEarly())
        return Failure;
    if (!Chevrons)
      return redirectCall(*Each.Expression, Api == "cudaLaunchKernelEx" ? 1 : 0, Edits);
    return redirectChevrons(*Chevrons, Edits) ? llvm::Error::success() : redirectName(Edits);
  }

private:
  llvm::Error stays(StringRef Why) const {
    return refuse(
        Parsed.refusal(Reason::NoLaunch, quoted(Written) + " " + Why, Name->getLocation()));
  }

  bool isNamedIn(const CallExpr &Call) const {
    bool IsNamed = false;
    forEachStatement(Call, [&](const Stmt &Each) { IsNamed |= &Each == Name; });
    return IsNamed;
  }

  llvm::Error inMacro() const {
    return refuse(Parsed.refusal(Reason::Macro, "the launch", Name->getLocation()));
  }

  /// Other files include a header's prototype, and would lack the launcher's definition.
  llvm::Error declareEarly() {
    const FunctionDecl *First = Written.getFirstDecl();
    if (First == &Written || First->getLexicalDeclContext()->isExternCContext() ||
        spanAt(Parsed, First->getLocation()).Path != spanAt(Parsed, Written.getLocation()).Path)
      return stays("is launched before its definition");
    Targets.DeclaredAfter = First;
    return llvm::Error::success();
  }

  /// The kernel's qualified name and template arguments, with the launcher's name in their midst.
  std::string launcherLike(const Span &Qualified, const Span &Own) const {
    return flatText(Parsed, Qualified.before().through(Own.before())) + Targets.Plain +
           flatText(Parsed, Own.after().through(Qualified));
  }

  /// `kernel<<<grid, block>>>(arguments)` becomes `(Chevrons(grid, block), launcher(arguments))`.
  bool redirectChevrons(const CUDAKernelCallExpr &Call, EditSet &Edits) const {
    SmallVector<Span> Spans;
    for (SourceRange Tokens :
         {Call.getSourceRange(), Name->getSourceRange(), SourceRange(Name->getLocation()),
          SourceRange(Call.getConfig()->getRParenLoc()), SourceRange(Call.getRParenLoc())})
      if (llvm::errorToBool(spanOf(Parsed, Tokens, "").moveInto(Spans.emplace_back())))
        return false;
    const Span &Whole = Spans[0], &Qualified = Spans[1], &Own = Spans[2], &Close = Spans[3];
    size_t Open = Whole.Bytes.find("<<<", Qualified.End);
    if (Open >= Close.Begin || Close.text() != ">>>" || Spans[4].text() != ")" ||
        Own.text() != Written.getName() || Whole.Begin != Qualified.Begin)
      return false;
    Edits.replace(Whole.between(Whole.Begin, Open + 3), "(warpfit::Chevrons(");
    Edits.replace(Close, "), " + launcherLike(Qualified, Own));
    Edits.wrap(Whole, "", ")");
    return true;
  }

  /// A launcher's address cannot be taken where its template arguments are deduced from a call.
  bool namesOneFunction() const {
    const FunctionTemplateDecl *Template = Written.getDescribedFunctionTemplate();
    return !Template || (Name->hasExplicitTemplateArgs() &&
                         Name->getNumTemplateArgs() >=
                             Template->getTemplateParameters()->getMinRequiredArguments());
  }

  /// The host's pass may expand a macro where the device's, which is parsed, does not.
  bool isNamedInSkippedCode() const {
    return llvm::any_of(Parsed.log().Skipped, [&](SourceRange Skipped) {
      return namesIn(Parsed, Skipped).contains(Written.getName());
    });
  }

  /// The text of a range that lies in one macro's body, in one argument, or outside macros.
  std::optional<Span> spelled(SourceRange Tokens) const {
    const SourceManager &Sources = Parsed.sources();
    SourceRange Text(Sources.getSpellingLoc(Tokens.getBegin()),
                     Sources.getSpellingLoc(Tokens.getEnd()));
    if (std::optional<Span> Direct = llvm::expectedToOptional(spanOf(Parsed, Tokens, ""));
        Direct && Direct->Start == Text.getBegin())
      return Direct;
    // A macro in another file may serve other translation units.
    if (!Sources.isMacroBodyExpansion(Tokens.getBegin()) ||
        Sources.getFileID(Tokens.getBegin()) != Sources.getFileID(Tokens.getEnd()) ||
        !Sources.isWrittenInMainFile(Text.getBegin()) || isNamedInSkippedCode())
      return std::nullopt;
    return llvm::expectedToOptional(spanOf(Parsed, Text, ""));
  }

  /// In a macro, the chevrons stay and call the stub.
  llvm::Error redirectName(EditSet &Edits) {
    std::optional<Span> Qualified = spelled(Name->getSourceRange()),
                        Own = spelled(Name->getLocation());
    if (!Qualified || !Own || !Qualified->contains(*Own) || !namesOneFunction() ||
        mayBeQuoted(Parsed, Name->getLocation()))
      return inMacro();
    Edits.replace(*Own, Targets.Stub);
    Edits.wrap(*Qualified, "(warpfit::stub(", "))");
    Targets.UsesStub = true;
    return llvm::Error::success();
  }

  /// A call of the runtime API gets the launcher in place of the kernel, without any cast.
  llvm::Error redirectCall(const CallExpr &Call, unsigned Position, EditSet &Edits) const {
    const Expr *Given = Call.getArg(Position);
    std::optional<Span> Api = spelled(Call.getCallee()->getSourceRange()),
                        Argument = spelled(Given->getSourceRange()),
                        Qualified = spelled(Name->getSourceRange()),
                        Own = spelled(Name->getLocation());
    if (!Api || !Argument || !Qualified || !Own || !Argument->contains(*Qualified) ||
        !Qualified->contains(*Own) || Api->Path != Own->Path || !namesOneFunction() ||
        Parsed.sources().getFileID(Call.getBeginLoc()) !=
            Parsed.sources().getFileID(Name->getLocation()))
      return inMacro();
    Edits.replace(*Api, Position == 0 ? "warpfit::launchKernel" : "warpfit::launchKernelEx");
    Edits.replace(Argument->before().through(Qualified->before()), "");
    Edits.replace(*Own, Targets.Plain);
    Edits.replace(Qualified->after().through(*Argument), "");
    return llvm::Error::success();
  }

  const Unit &Parsed;
  const FunctionDecl &Written;
  Launchers &Targets;
  const DeclRefExpr *Name = nullptr;
};

} // namespace

llvm::Error redirectLaunches(const Unit &Parsed, ArrayRef<KernelSites> Instances,
                             Launchers &Targets, EditSet &Edits) {
  const FunctionDecl &Written = writtenFormOf(*Instances.front().Subject->Declaration);
  auto TextOf = [&](const Reference &Use) {
    return Parsed.sources().getSpellingLoc(Use.Expression->getLocation());
  };
  // A macro can make several uses out of one name, and an edit must be right for them all.
  std::map<SourceLocation, std::vector<Launch>> ByText;
  std::map<SourceLocation, size_t> Uses;
  for (const KernelSites &Instance : Instances) {
    for (const Launch &Each : launchesOf(Parsed, *Instance.Subject))
      ByText[TextOf(Each.Use)].push_back(Each);
    for (const Reference &Each : Parsed.index().referencesTo(*Instance.Subject->Declaration))
      ++Uses[TextOf(Each)];
  }

  Refusal Obstacle =
      Parsed.refusal(Reason::NoLaunch,
                     quoted(Written) + " is launched only from another file, or by the driver API",
                     Written.getLocation());
  for (const auto &[Text, Launches] : ByText) {
    Launchers Needed = Targets;
    EditSet Own;
    bool Fits = Launches.size() == Uses[Text];
    if (!Fits)
      Obstacle = Parsed.refusal(Reason::Macro, "the launch", Text);
    for (const Launch &Each : Launches)
      if (llvm::Error Failure = Redirector(Parsed, Written, Needed).redirect(Each, Own)) {
        Obstacle = takeRefusal(std::move(Failure));
        Fits = false;
      }
    // A launch that stays as it is runs the original kernel.
    if (Fits) {
      Targets = Needed;
      Edits.merge(Own);
    }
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
