// The edit for each kind of change.
#include "Rewrite.h"
#include "Uses/Walk.h"

#include "llvm/ADT/StringExtras.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

using namespace clang;

bool isPostfix(const Expr &Operand) {
  return isa<DeclRefExpr, ParenExpr, ArraySubscriptExpr, MemberExpr, CallExpr, IntegerLiteral,
             CXXNamedCastExpr, PseudoObjectExpr>(Operand.IgnoreImpCasts());
}

/// Edits fail as a whole, so the first failure is kept and later ones work on empty spans.
class Editor {
public:
  Editor(const Unit &Parsed, const Assignment &Assigned, const Change &Needed, Scope &Within)
      : Parsed(Parsed), Assigned(Assigned), Needed(Needed), Array(*Needed.Array),
        Node(*Needed.Node), Within(Within) {}

  llvm::Error run() {
    switch (Needed.Kind) {
    case ChangeKind::Decay:
      Edits.wrap(span(Node), "", ".begin()");
      break;
    case ChangeKind::Measure:
      Edits.wrap(span(Node), "", ".declared()");
      break;
    case ChangeKind::View:
      view();
      break;
    case ChangeKind::Alias:
      alias(*Needed.Variable);
      break;
    case ChangeKind::Parameter:
      break;
    case ChangeKind::AddressOf:
      addressOf(cast<UnaryOperator>(Node));
      break;
    case ChangeKind::Unwrap:
      Edits.wrap(span(Node), isPostfix(Node) ? "&*" : "&*(", isPostfix(Node) ? "" : ")");
      break;
    case ChangeKind::Cast:
      recast(cast<ExplicitCastExpr>(Node));
      break;
    case ChangeKind::Untype:
      untype(cast<ImplicitCastExpr>(Node));
      break;
    case ChangeKind::DropAddressOf:
      Edits.replace(span(Node.getBeginLoc()), "");
      break;
    case ChangeKind::ToNumber:
      Edits.replace(span(*cast<CallExpr>(Node).getCallee()), "warpfit::cast<const char *>");
      break;
    case ChangeKind::DropCast:
      dropCast(cast<ExplicitCastExpr>(Node));
      break;
    case ChangeKind::FromNumber:
      Edits.wrap(span(Node),
                 "warpfit::number<" +
                     Node.getType().getCanonicalType().getUnqualifiedType().getAsString() + ">(",
                 ")");
      break;
    case ChangeKind::Output:
      output(cast<ParmVarDecl>(*Needed.Variable));
      break;
    case ChangeKind::Member:
      member(cast<MemberExpr>(Node));
      break;
    case ChangeKind::SplitIndex:
      splitIndex(cast<ArraySubscriptExpr>(Node));
      break;
    case ChangeKind::Pitch:
      wrapInTemplate("warpfit::pitch<decltype(" + Array.Name + "), (", ")>()");
      break;
    case ChangeKind::Unroll:
      unroll(span(Needed.Loop->getBeginLoc()));
      break;
    }
    if (!Failure)
      Within.Edits.merge(Edits);
    bool IsOptional = Needed.Kind == ChangeKind::SplitIndex || Needed.Kind == ChangeKind::Unroll;
    return Failure && !IsOptional ? refuse(*Failure) : llvm::Error::success();
  }

private:
  template <class Value> Value unwrap(llvm::Expected<Value> Result) {
    if (Result)
      return std::move(*Result);
    fail(Result.takeError());
    return {};
  }

  void fail(llvm::Error Cause) {
    if (Cause && !Failure)
      Failure = takeRefusal(std::move(Cause));
    else
      llvm::consumeError(std::move(Cause));
  }

  Span span(SourceRange Tokens) { return unwrap(spanOf(Parsed, Tokens, Array.quotedName())); }
  Span span(const Expr &Whole) { return span(Whole.getSourceRange()); }

  /// The `[` and the `]`, each with the space inside it.
  std::pair<Span, Span> brackets(const ArraySubscriptExpr &Subscript) {
    Span Base = span(*Subscript.getLHS()), Index = span(*Subscript.getRHS());
    Span Close = span(Subscript.getRBracketLoc()), Open = Base.after().through(Index.before());
    if (!Failure && (!span(Subscript).contains(Index) || flatText(Parsed, Open) != "["))
      Failure = Parsed.refusal(Reason::Macro, Array.quotedName(), Subscript.getExprLoc());
    return {Open, Close};
  }

  /// In a macro's argument, the commas between template arguments need parentheses around them.
  void wrapInTemplate(const std::string &Prefix, const std::string &Suffix) {
    bool InMacro = Node.getBeginLoc().isMacroID();
    Edits.wrap(span(Node), (InMacro ? "(" : "") + Prefix, Suffix + (InMacro ? ")" : ""));
  }

  void view() {
    std::string Arguments = Assigned.spelling();
    // A conversion operator needs to be told the pointer type, which the variable spells.
    if (const auto *Call = dyn_cast<CXXMemberCallExpr>(&Node);
        Call && isa<CXXConversionDecl>(Call->getMethodDecl())) {
      Consumer To = consumerOf(Parsed, {&Node, Needed.Function});
      if (!To.Variable)
        return fail(
            refuse(Parsed.refusal(Reason::Escapes, "converted from an object", Node.getExprLoc())));
      Arguments += ", " + unwrap(WrittenType::of(Parsed, *To.Variable)).pointee();
    }
    wrapInTemplate((Array.Kind == Storage::Dynamic ? "warpfit::dynamic<" : "warpfit::view<") +
                       Arguments + ">(",
                   ")");
  }

  std::string layoutInScope(const VarDecl &Variable) {
    if (!Needed.Path.empty())
      return layoutParameter(Parsed, Needed.Path.back().Parameter->getFunctionScopeIndex());
    if (!Assigned.isByShape() || Assigned.isByInstantiation())
      return Array.Kind == Storage::Dynamic
                 ? "warpfit::InDynamicMemory<" + Assigned.spelling() + ">"
                 : Assigned.spelling();
    if (Array.Kind != Storage::Declared)
      fail(refuse(Parsed.refusal(Reason::Declaration, quoted(Variable), Variable.getLocation())));
    return "typename decltype(" + Array.Name + ")::Layout";
  }

  void alias(const VarDecl &Variable) {
    WrittenType Type = unwrap(WrittenType::of(Parsed, Variable));
    bool IsParameter = isa<ParmVarDecl>(Variable);
    const Expr *Start = IsParameter ? nullptr : Variable.getInit();
    if (Start && Start->isNullPointerConstant(Parsed.context(), Expr::NPC_ValueDependentIsNull))
      Start = nullptr;
    std::string Spelling = "auto";
    if (!Start && !Type.IsDeduced)
      Spelling = "warpfit::Ptr<" + Type.itemFor(Variable) + ", " + layoutInScope(Variable) + ">";

    // `auto` would drop the qualifiers that the variable adds.
    const auto *Added = dyn_cast_or_null<ImplicitCastExpr>(Start);
    if (Added && Added->getCastKind() == CK_NoOp && Added->getType()->isPointerType() &&
        !Type.IsDeduced && !Type.Bounds.empty())
      Edits.wrap(span(*Start),
                 "warpfit::cast<" + Type.Element + (Type.Bounds.size() == 1 ? " *" : " (*)") +
                     llvm::join(llvm::drop_begin(Type.Bounds), "") + ">(",
                 ")");
    else if (Added && StringRef(Type.Element).contains("volatile") &&
             Added->getCastKind() == CK_NoOp)
      fail(refuse(Parsed.refusal(Reason::Declaration, quoted(Variable), Variable.getLocation())));

    const Body &Links = Parsed.index().bodyOf(*Needed.Function);
    const Stmt *Statement = Start ? Links.parentOf(*Start) : nullptr;
    bool InLoopHead = Statement && isa_and_nonnull<ForStmt>(Links.parentOf(*Statement));
    fail(Within.Types.retype(Parsed, Variable, Spelling, InLoopHead));
  }

  void output(const ParmVarDecl &Parameter) {
    bool IsReference = Parameter.getType()->isReferenceType();
    for (const FunctionDecl *Each : writtenFormOf(*Needed.Function).redecls()) {
      const ParmVarDecl &Own = *Each->getParamDecl(Parameter.getFunctionScopeIndex());
      WrittenType Type = unwrap(WrittenType::of(Parsed, Own));
      if (!IsReference && !Type.Bounds.empty())
        Type.Bounds.erase(Type.Bounds.begin());
      fail(Within.Types.retype(Parsed, Own,
                               "warpfit::Ptr<" + Type.pointee() + ", " + layoutInScope(Own) +
                                   (IsReference ? "> &" : "> *")));
    }
  }

  void untype(const ImplicitCastExpr &Cast) {
    Edits.wrap(span(Cast),
               "warpfit::cast<" +
                   Cast.getType().getCanonicalType().getUnqualifiedType().getAsString() + ">(",
               ")");
  }

  void dropCast(const ExplicitCastExpr &Cast) {
    const auto *Plain = dyn_cast<CStyleCastExpr>(&Cast);
    const auto *Named = dyn_cast<CXXNamedCastExpr>(&Cast);
    SourceLocation End = Cast.getTypeInfoAsWritten()->getTypeLoc().getEndLoc();
    if (Plain || Named)
      End = Plain ? Plain->getRParenLoc() : Named->getAngleBrackets().getEnd();
    Edits.replace(span({Cast.getBeginLoc(), End}), "");
  }

  void addressOf(const UnaryOperator &Address) {
    const auto &Subscript = *cast<ArraySubscriptExpr>(Address.getSubExpr()->IgnoreParens());
    auto [Open, Close] = brackets(Subscript);
    bool Bare = isPostfix(*Subscript.getRHS()) && !Subscript.getRHS()->getBeginLoc().isMacroID();
    if (!span(Address).contains(Close) && !Failure)
      Failure = Parsed.refusal(Reason::Macro, Array.quotedName(), Address.getExprLoc());
    Edits.replace(span(Address.getOperatorLoc()), "(");
    Edits.replace(Open, Bare ? " + " : " + (");
    Edits.replace(Close, Bare ? ")" : "))");
  }

  void recast(const ExplicitCastExpr &Cast) {
    const auto *Plain = dyn_cast<CStyleCastExpr>(&Cast);
    Edits.replace(span(Cast.getBeginLoc()), Plain ? "warpfit::cast<" : "warpfit::cast");
    if (!Plain)
      return;
    Edits.replace(span(Plain->getRParenLoc()), ">");
    if (!isa<ParenExpr>(Plain->getSubExprAsWritten()) ||
        Plain->getSubExpr()->getBeginLoc().isMacroID())
      Edits.wrap(span(*Plain->getSubExpr()), "(", ")");
  }

  void member(const MemberExpr &Access) {
    if (!Assigned.SplitsStructs)
      return;
    QualType Owner = Access.getBase()->getType();
    std::string Prefix = "&" +
                         (Access.isArrow() ? Owner->getPointeeType() : Owner)
                             .getUnqualifiedType()
                             .getAsString(typeNames()) +
                         "::";
    const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Access.getBase());
    if (Access.isArrow()) {
      Edits.replace(span(Access.getOperatorLoc()), ".member(0, " + Prefix);
    } else if (Subscript) {
      auto [Open, Close] = brackets(*Subscript);
      Edits.replace(Open, ".member(");
      Edits.replace(Close, ", ");
      Edits.replace(span(Access.getOperatorLoc()), Prefix);
    } else {
      fail(refuse(
          Parsed.refusal(Reason::Escapes, "dereferenced in parentheses", Access.getExprLoc())));
    }
    Edits.wrap(span(Access.getMemberLoc()), "", ")");
  }

  PrintingPolicy typeNames() const {
    PrintingPolicy Policy = Parsed.context().getPrintingPolicy();
    Policy.SuppressTagKeyword = Policy.SuppressUnwrittenScope = true;
    return Policy;
  }

  /// In a macro's argument, the pragma could land anywhere.
  void unroll(const Span &Keyword) {
    if (!Needed.Loop->getBeginLoc().isMacroID())
      Edits.wrap(Keyword, "_Pragma(\"unroll\") ", "");
  }

  /// Whether a term counts through neighbouring elements, which the layout lets ptxas load as one.
  bool countsThroughVector(const Expr &Term) const {
    const auto *Name = dyn_cast<DeclRefExpr>(Term.IgnoreParenImpCasts());
    const auto *Counter = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
    const Body &Links = Parsed.index().bodyOf(*Needed.Function);
    const Stmt *Head =
        Counter && Counter->hasInit() ? Links.parentOf(*Counter->getInit()) : nullptr;
    const auto *Loop = Head ? dyn_cast_or_null<ForStmt>(Links.parentOf(*Head)) : nullptr;
    return Loop && isa_and_nonnull<UnaryOperator>(Loop->getInc()) &&
           llvm::any_of(llvm::make_second_range(Assigned.Layouts), [](const Layout &Each) {
             return !Each.isPlain() && Each.keepsWhole(WidestAccess, WidestAccess);
           });
  }

  /// `a[row * Width + column + i]` becomes `(a + row * Width + column)[i]`. That is the same only
  /// under a layout, so where a shape may have none, `warpfit::terms` marks the sum instead.
  void splitIndex(const ArraySubscriptExpr &Subscript) {
    auto Operation = [](const Expr *Value) {
      return dyn_cast<BinaryOperator>(Value->IgnoreImpCasts());
    };
    auto IsProduct = [&](const Expr *Term) {
      return Operation(Term->IgnoreParenImpCasts()) &&
             Operation(Term->IgnoreParenImpCasts())->getOpcode() == BO_Mul;
    };
    const BinaryOperator *Sum = nullptr;
    const Expr *First = nullptr;
    bool HasProduct = false;
    for (const auto *Each = Operation(Subscript.getRHS()); Each && Each->isAdditiveOp();
         Each = Operation(Each->getLHS())) {
      First = Each->getLHS();
      if (!First->getType()->isIntegerType())
        return;
      HasProduct |= IsProduct(Each->getLHS()) || IsProduct(Each->getRHS());
      if (!Sum && Each->getOpcode() == BO_Add)
        Sum = Each;
    }
    if (!Sum || (!HasProduct && !countsThroughVector(*Sum->getRHS())))
      return;
    if (Assigned.isByShape() || Assigned.Written == Spelling::Swizzled)
      return Edits.wrap(span(*First), "warpfit::terms(", ")");
    const Expr *Term = Sum->getLHS();
    Span Open = brackets(Subscript).first;
    Edits.wrap(span(*Subscript.getLHS()).through(span(*Term)), "(", "");
    Edits.replace(Open, " + ");
    Span Plus = span(*Term).after().through(span(*Sum->getRHS()).before());
    if (!Failure && Plus.text().trim() != "+")
      Failure = Parsed.refusal(Reason::Macro, Array.quotedName(), Sum->getOperatorLoc());
    Edits.replace(Plus, ")[");
  }

  const Unit &Parsed;
  const Assignment &Assigned;
  const Change &Needed;
  const SharedArray &Array;
  const Expr &Node;
  Scope &Within;
  EditSet Edits;
  std::optional<Refusal> Failure;
};

} // namespace

llvm::Error applyChange(const Unit &Parsed, const Assignment &Assigned, const Change &Needed,
                        Scope &Within) {
  return Editor(Parsed, Assigned, Needed, Within).run();
}

} // namespace warpfit
