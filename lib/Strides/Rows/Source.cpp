#include "Source.h"

#include "warpfit/Frontend/DeviceIR.h"

#include "llvm/IR/DebugInfoMetadata.h"

namespace warpfit {
namespace {

using namespace clang;

constexpr int64_t MaxConstantRounds = 32;

const VarDecl *variableIn(const Expr *Value) {
  const auto *Name = Value ? dyn_cast<DeclRefExpr>(Value->IgnoreParenImpCasts()) : nullptr;
  return Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
}

std::optional<int64_t> constantIn(const Unit &Parsed, const Expr *Value) {
  Expr::EvalResult Result;
  return Value && Value->EvaluateAsInt(Result, Parsed.context()) ? Result.Val.getInt().tryExtValue()
                                                                 : std::nullopt;
}

/// 1 or -1 for a step of the counter and nothing else, and otherwise 0.
int directionOf(const Unit &Parsed, const Expr *Step, const VarDecl &Counter) {
  if (const auto *Unary = dyn_cast_or_null<UnaryOperator>(Step);
      Unary && Unary->isIncrementDecrementOp() && variableIn(Unary->getSubExpr()) == &Counter)
    return Unary->isIncrementOp() ? 1 : -1;
  const auto *Added = dyn_cast_or_null<CompoundAssignOperator>(Step);
  if (!Added || variableIn(Added->getLHS()) != &Counter || constantIn(Parsed, Added->getRHS()) != 1)
    return 0;
  return int(Added->getOpcode() == BO_AddAssign) - int(Added->getOpcode() == BO_SubAssign);
}

StringRef testOf(BinaryOperatorKind Comparison, int Direction) {
  static const std::map<std::pair<BinaryOperatorKind, int>, StringRef> Names = {
      {{BO_LT, 1}, "Less"},
      {{BO_LE, 1}, "AtMost"},
      {{BO_NE, 1}, "Unequal"},
      {{BO_GT, -1}, "Greater"},
      {{BO_GE, -1}, "AtLeast"}};
  auto Found = Names.find({Comparison, Direction});
  return Found == Names.end() ? "" : Found->second;
}

std::optional<unsigned> constantRoundsOf(const Unit &Parsed, const ForStmt &Loop,
                                         const BinaryOperator &Test) {
  const auto *Assigned = dyn_cast_or_null<BinaryOperator>(Loop.getInit());
  const Expr *Start = Assigned ? Assigned->getRHS() : nullptr;
  if (isa_and_nonnull<DeclStmt>(Loop.getInit()))
    Start = variableIn(Test.getLHS())->getInit();
  std::optional<int64_t> From = constantIn(Parsed, Start), To = constantIn(Parsed, Test.getRHS());
  if (!From || !To || std::abs(*To - *From) > MaxConstantRounds)
    return std::nullopt;
  return std::abs(*To - *From) + (llvm::is_contained({BO_LE, BO_GE}, Test.getOpcode()) ? 1 : 0);
}

/// Clang leaves the semicolon out of most statements.
llvm::Expected<Span> wholeSpanOf(const Unit &Parsed, const Stmt &Whole) {
  llvm::Expected<Span> Text = spanOf(Parsed, Whole.getSourceRange(), "the loop");
  if (!Text || Text->text().ends_with("}") || Text->text().ends_with(";"))
    return Text;
  std::optional<Token> Next = Lexer::findNextToken(
      Lexer::GetBeginningOfToken(Text->after().Start.getLocWithOffset(-1), Parsed.sources(),
                                 Parsed.context().getLangOpts()),
      Parsed.sources(), Parsed.context().getLangOpts());
  if (!Next || Next->isNot(tok::semi))
    return Text;
  return Text->between(Text->Begin, Parsed.sources().getFileOffset(Next->getEndLoc()));
}

llvm::Expected<LoopText> textOf(const Unit &Parsed, const ForStmt &Loop) {
  const auto *Test =
      Loop.getCond() ? dyn_cast<BinaryOperator>(Loop.getCond()->IgnoreParenImpCasts()) : nullptr;
  const VarDecl *Counter = Test ? variableIn(Test->getLHS()) : nullptr;
  LoopText Text{&Loop};
  if (Counter)
    Text.Test = testOf(Test->getOpcode(), directionOf(Parsed, Loop.getInc(), *Counter));
  if (Text.Test.empty())
    return refuse(Parsed.refusal(Reason::Loop, "the loop does not count one variable by one",
                                 Loop.getForLoc()));
  if (Loop.getForLoc().isMacroID())
    return refuse(Parsed.refusal(Reason::Macro, "the loop", Loop.getForLoc()));
  Text.Counter = Counter->getName();
  Text.Rounds = constantRoundsOf(Parsed, Loop, *Test);
  forEachStatement(*Loop.getBody(),
                   [&](const Stmt &Each) { Text.HasContinue |= isa<ContinueStmt>(Each); });
  SourceRange Control(Loop.getCond()->getBeginLoc(), Loop.getRParenLoc());
  if (llvm::Error Failure =
          spanOf(Parsed, Test->getRHS()->getSourceRange(), "the loop").moveInto(Text.Bound))
    return Failure;
  if (llvm::Error Failure = spanOf(Parsed, Control, "the loop").moveInto(Text.Control))
    return Failure;
  if (llvm::Error Failure = wholeSpanOf(Parsed, *Loop.getBody()).moveInto(Text.Body))
    return Failure;
  return Text;
}

/// The argument of `__ldg`, which does no more than read it. Null for any other expression.
const Expr *pointerReadBy(const Expr &Value) {
  const auto *Call = dyn_cast<CallExpr>(&Value);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->getNameAsString() == "__ldg" ? Call->getArg(0) : nullptr;
}

bool namesElement(const Expr &Value) {
  if (pointerReadBy(Value))
    return true;
  const auto *Unary = dyn_cast<UnaryOperator>(&Value);
  return Value.isLValue() && !Value.getType()->isArrayType() &&
         !Value.getType()->isIncompleteType() &&
         (isa<ArraySubscriptExpr>(Value) || (Unary && Unary->getOpcode() == UO_Deref) ||
          (isa<CallExpr>(Value) && !(isa<CXXOperatorCallExpr>(Value) &&
                                     cast<CXXOperatorCallExpr>(Value).isAssignmentOp())));
}

} // namespace

const llvm::Value &elementOf(const llvm::Value &Address) {
  const auto *Member = dyn_cast<llvm::GetElementPtrInst>(&Address);
  return Member && Member->getNumIndices() > 1 && Member->hasAllConstantIndices() &&
                 Member->getSourceElementType()->isStructTy()
             ? elementOf(*Member->getPointerOperand())
             : Address;
}

llvm::Expected<LoopSource> LoopSource::of(const Instance &Kernel, const llvm::Loop &Traced) {
  const Unit &Parsed = Kernel.Parsed;
  const llvm::Instruction &Test = *Traced.getHeader()->getTerminator();
  Location Where = locate(Parsed, Test);
  LoopSource Found(Parsed, Test.getDebugLoc() ? Test.getDebugLoc()->getInlinedAt() : nullptr);
  const ForStmt *Loop = nullptr;
  for (const FunctionDecl *Function : Parsed.index().reachableFrom(*Kernel.Subject.Declaration))
    if (Function->hasBody())
      forEachStatement(*Function->getBody(), [&](const Stmt &Each) {
        if (const auto *Own = dyn_cast<ForStmt>(&Each);
            Own && Parsed.locate(Own->getForLoc()) == Where) {
          Loop = Own;
          Found.Function = Function;
        }
      });
  if (!Loop)
    return refuse({Reason::Loop, "the loop is no 'for' statement", Where});
  if (llvm::Error Failure = textOf(Parsed, *Loop).moveInto(Found.Text))
    return Failure;
  return Found;
}

const Expr *LoopSource::elementAt(const llvm::Instruction &Step) const {
  const llvm::DILocation *At = Step.getDebugLoc();
  while (At && At->getInlinedAt() != Caller)
    At = At->getInlinedAt();
  const Expr *Innermost = nullptr;
  auto PlaceOf = [&](SourceLocation Token) {
    Location Own = Parsed->locate(Parsed->sources().getExpansionLoc(Token));
    return std::pair(Own.Line, Own.Column);
  };
  unsigned InOneMacro = 0;
  forEachStatement(*Text.Statement->getBody(), [&](const Stmt &Each) {
    const auto *Value = dyn_cast<Expr>(&Each);
    if (!At || !Value || !namesElement(*Value))
      return;
    if (Innermost && pointerReadBy(*Innermost))
      return;
    auto Wanted = std::pair(At->getLine(), At->getColumn());
    if (PlaceOf(Value->getBeginLoc()) <= Wanted && Wanted <= PlaceOf(Value->getEndLoc())) {
      Innermost = Value;
      InOneMacro += Value->getExprLoc().isMacroID() ? 1 : 0;
    }
  });
  // All of a macro's expansion has one place.
  return InOneMacro > 1 ? nullptr : Innermost;
}

bool LoopSource::addLocals(const Stmt &User, std::map<unsigned, std::string> &Found) const {
  bool AreLiftable = true;
  forEachStatement(*Text.Statement->getBody(), [&](const Stmt &Each) {
    const auto *Declared = dyn_cast<DeclStmt>(&Each);
    bool IsUsed = false;
    if (Declared && Declared != &User)
      forEachStatement(User, [&](const Stmt &Part) {
        const auto *Name = dyn_cast<DeclRefExpr>(&Part);
        IsUsed |= Name && llvm::is_contained(Declared->decls(), Name->getDecl());
      });
    if (!IsUsed)
      return;
    std::optional<Span> Own = llvm::expectedToOptional(wholeSpanOf(*Parsed, Each));
    AreLiftable &= Own && llvm::all_of(Declared->children(), [&](const Stmt *Initial) {
                     return !cast<Expr>(Initial)->HasSideEffects(Parsed->context(),
                                                                 /*IncludePossibleEffects=*/false);
                   });
    if (Own && Found.try_emplace(Own->Begin, flatText(*Parsed, *Own) + " ").second)
      AreLiftable &= addLocals(Each, Found);
  });
  return AreLiftable;
}

std::optional<LoopSource::Subscript> LoopSource::subscriptOf(const Site &Made) const {
  const auto *Computed = dyn_cast<llvm::Instruction>(&elementOf(*Made.second));
  const Expr *Element = Computed ? elementAt(*Computed) : nullptr;
  if (!Element)
    Element = elementAt(*Made.first);
  std::optional<Span> Own =
      Element ? llvm::expectedToOptional(spanOf(*Parsed, Element->getSourceRange(), ""))
              : std::nullopt;
  std::map<unsigned, std::string> Locals;
  if (!Own || !addLocals(*Element, Locals))
    return std::nullopt;
  std::string Address = "&" + flatText(*Parsed, *Own);
  if (pointerReadBy(*Element))
    Address = Address.substr(Address.find('('));
  return Subscript{*Own,
                   uint64_t(Parsed->context().getTypeSizeInChars(Element->getType()).getQuantity()),
                   llvm::join(llvm::make_second_range(Locals), "") + "return " + Address + ";"};
}

} // namespace warpfit
