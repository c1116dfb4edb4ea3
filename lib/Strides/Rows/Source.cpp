#include "Source.h"

#include "warpfit/Frontend/DeviceIR.h"
#include "warpfit/Frontend/Tokens.h"

#include "llvm/IR/DebugInfoMetadata.h"

namespace warpfit {
namespace {

using namespace clang;

constexpr int64_t MaxConstantRounds = 32;
constexpr llvm::StringLiteral CachedRead = "__ldg";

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
  const auto *Added = dyn_cast_or_null<BinaryOperator>(Step);
  if (Added && Added->getOpcode() == BO_Assign && variableIn(Added->getLHS()) == &Counter)
    Added = dyn_cast<BinaryOperator>(Added->getRHS()->IgnoreParenImpCasts());
  if (!Added || variableIn(Added->getLHS()) != &Counter || constantIn(Parsed, Added->getRHS()) != 1)
    return 0;
  return int(llvm::is_contained({BO_Add, BO_AddAssign}, Added->getOpcode())) -
         int(llvm::is_contained({BO_Sub, BO_SubAssign}, Added->getOpcode()));
}

/// The operands of `++k, ++p`.
SmallVector<const Expr *> stepsOf(const Expr *Steps) {
  const auto *Both = dyn_cast_or_null<BinaryOperator>(Steps);
  if (!Both || !Both->isCommaOp())
    return Steps ? SmallVector<const Expr *>{Steps} : SmallVector<const Expr *>();
  SmallVector<const Expr *> All = stepsOf(Both->getLHS());
  All.push_back(Both->getRHS());
  return All;
}

/// `*p++` names the element that `*p` does.
std::string withoutBumps(const Unit &Parsed, const Expr &Element, Span Rest) {
  std::set<unsigned> Bumps;
  forEachStatement(Element, [&](const Stmt &Each) {
    if (const auto *Bump = dyn_cast<UnaryOperator>(&Each); Bump && Bump->isPostfix())
      Bumps.insert(spanAt(Parsed, Bump->getOperatorLoc()).Begin);
  });
  std::string Text;
  for (unsigned At : Bumps)
    if (Rest.Begin <= At && At + 2 <= Rest.End) {
      Text += flatText(Parsed, Rest.between(Rest.Begin, At));
      Rest = Rest.between(At + 2, Rest.End);
    }
  return Text + flatText(Parsed, Rest);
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
  int Direction = 0;
  for (const Expr *Step : stepsOf(Loop.getInc())) {
    std::optional<Span> Own = llvm::expectedToOptional(spanOf(Parsed, Step->getSourceRange(), ""));
    if (int Way = Counter && Direction == 0 ? directionOf(Parsed, Step, *Counter) : 0)
      Direction = Way;
    else if (Own)
      Text.OtherSteps += flatText(Parsed, *Own) + "; ";
  }
  if (Direction != 0)
    Text.Test = testOf(Test->getOpcode(), Direction);
  if (Text.Test.empty())
    return refuse(Parsed.refusal(Reason::Loop, "the loop does not count one variable by one",
                                 Loop.getForLoc()));
  if (Loop.getForLoc().isMacroID())
    return refuse(Parsed.refusal(Reason::Macro, "the loop", Loop.getForLoc()));
  Text.Counter = Counter->getName();
  Text.Rounds = constantRoundsOf(Parsed, Loop, *Test);
  Text.First = Parsed.locate(Loop.getBeginLoc());
  Text.Last = Parsed.locate(Loop.getEndLoc());
  bool Leaves = false;
  forEachStatement(*Loop.getBody(), [&](const Stmt &Each) {
    Text.HasContinue |= isa<ContinueStmt>(Each);
    Leaves |= isa<BreakStmt, ReturnStmt, GotoStmt, LabelStmt>(Each);
  });
  if (Leaves)
    return refuse(Parsed.refusal(Reason::Loop, "the loop can end early", Loop.getForLoc()));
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
  return Callee && Callee->getNameAsString() == CachedRead ? Call->getArg(0) : nullptr;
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

/// The optimizer's parts of a copy are offsets in bytes from an element of another size.
bool selectsMember(const llvm::GetElementPtrInst &Step) {
  const auto *Whole = dyn_cast<llvm::GetElementPtrInst>(Step.getPointerOperand());
  return Step.hasAllConstantIndices() &&
         (Step.getNumIndices() > 1 ? Step.getSourceElementType()->isStructTy()
                                   : Step.getSourceElementType()->isIntegerTy(8) && Whole &&
                                         Whole->getResultElementType()->isStructTy());
}

} // namespace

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
    return refuse({Reason::Loop, "the loop is no plain 'for' statement", Where});
  if (Found.Function->isConstexprSpecified())
    return refuse({Reason::Loop, "the loop is in a constexpr function", Where});
  if (llvm::Error Failure = textOf(Parsed, *Loop).moveInto(Found.Text))
    return Failure;
  return Found;
}

const Expr *LoopSource::elementAt(const llvm::Instruction &Step, uint64_t Bytes) const {
  const llvm::DILocation *At = Step.getDebugLoc();
  while (At && At->getInlinedAt() != Caller)
    At = At->getInlinedAt();
  if (!At)
    return nullptr;
  auto PlaceOf = [&](const Span &Edge) {
    Location Own = Parsed->locate(Edge.Start);
    return std::pair(Own.Line, Own.Column);
  };
  auto Wanted = std::pair(At->getLine(), At->getColumn());
  const Expr *Innermost = nullptr;
  forEachStatement(*Text.Statement->getBody(), [&](const Stmt &Each) {
    const auto *Value = dyn_cast<Expr>(&Each);
    // A store stands at its operator.
    const auto *Assigned = dyn_cast<BinaryOperator>(&Each);
    bool IsTarget = Assigned && Assigned->isAssignmentOp() && !isa<llvm::GetElementPtrInst>(Step) &&
                    PlaceOf(spanAt(*Parsed, Assigned->getOperatorLoc())) == Wanted;
    if (IsTarget)
      Value = Assigned->getLHS()->IgnoreParens();
    if (!Value || !namesElement(*Value) || (Innermost && pointerReadBy(*Innermost)) ||
        uint64_t(Parsed->context().getTypeSizeInChars(Value->getType()).getQuantity()) != Bytes)
      return;
    if (std::optional<Span> Own = spanAround(*Value);
        Own && (IsTarget || (PlaceOf(*Own) <= Wanted && Wanted < PlaceOf(Own->after()))))
      Innermost = Value;
  });
  return Innermost;
}

/// A macro's body may have parentheses around it.
std::optional<Span> LoopSource::spanAround(const Expr &Element) const {
  const Body &Links = Parsed->index().bodyOf(*Function);
  for (const Stmt *Whole = &Element; Whole == &Element || isa_and_nonnull<ParenExpr>(Whole);
       Whole = Links.parentOf(*Whole))
    if (auto Own = llvm::expectedToOptional(spanOf(*Parsed, Whole->getSourceRange(), "")))
      return Own;
  return std::nullopt;
}

bool LoopSource::addLocals(const Stmt &User, std::map<unsigned, std::string> &Found) const {
  auto IsUsed = [&](const Decl *Variable) {
    bool Is = false;
    forEachStatement(User, [&](const Stmt &Part) {
      Is |= isa<DeclRefExpr>(Part) && cast<DeclRefExpr>(Part).getDecl() == Variable;
    });
    return Is;
  };
  const auto *Block = dyn_cast<CompoundStmt>(Text.Statement->getBody());
  bool AreLiftable = true;
  forEachStatement(*Text.Statement->getBody(), [&](const Stmt &Each) {
    const auto *Declared = dyn_cast<DeclStmt>(&Each);
    const auto *Assigned = dyn_cast<BinaryOperator>(&Each);
    const VarDecl *Target =
        Assigned && Assigned->isAssignmentOp() && Block && llvm::is_contained(Block->body(), &Each)
            ? variableIn(Assigned->getLHS())
            : nullptr;
    if (!(Declared ? llvm::any_of(Declared->decls(), IsUsed) : Target && IsUsed(Target)) ||
        !Parsed->sources().isBeforeInTranslationUnit(Each.getEndLoc(), User.getBeginLoc()))
      return;
    std::optional<Span> Own = llvm::expectedToOptional(wholeSpanOf(*Parsed, Each));
    AreLiftable &= Own && llvm::none_of(Each.children(), [&](const Stmt *Part) {
                     return cast<Expr>(Part)->HasSideEffects(Parsed->context(),
                                                             /*IncludePossibleEffects=*/false);
                   });
    if (!Own || Found.contains(Own->Begin))
      return;
    // A variable from outside the loop must keep its value, so the statement gets its own.
    bool IsOuter = Target && Assigned->getOpcode() == BO_Assign &&
                   !encloses(*Parsed, Text.Body.characters(), Target->getLocation());
    Found[Own->Begin] = (IsOuter ? "decltype(" + Target->getNameAsString() + ") " : "") +
                        flatText(*Parsed, *Own) + " ";
    AreLiftable &= addLocals(Each, Found);
  });
  return AreLiftable;
}

std::optional<LoopSource::Subscript> LoopSource::subscriptOf(const Site &Made) const {
  const llvm::DataLayout &Data = Made.first->getDataLayout();
  Subscript Found{.Element = Made.second};
  if (const auto *Cast = dyn_cast<llvm::AddrSpaceCastInst>(Found.Element))
    Found.Element = Cast->getPointerOperand();
  // A member, or a part of a copy, lies at a constant offset in its element.
  for (const llvm::GetElementPtrInst *Part = nullptr;
       (Part = dyn_cast<llvm::GetElementPtrInst>(Found.Element)) && selectsMember(*Part);
       Found.Element = Part->getPointerOperand()) {
    llvm::APInt Within(Data.getIndexTypeSizeInBits(Part->getType()), 0);
    Part->accumulateConstantOffset(Data, Within);
    Found.Offset += Within.getZExtValue();
  }
  const auto *Computed = dyn_cast<llvm::GetElementPtrInst>(Found.Element);
  if (Computed)
    Found.Bytes = Data.getTypeAllocSize(Computed->getResultElementType());
  const Expr *Element = Computed ? elementAt(*Computed, Found.Bytes) : nullptr;
  // A pointer may have been worked out elsewhere, or in bytes.
  if (!Element && isa<llvm::LoadInst, llvm::StoreInst>(Made.first) && Found.Offset == 0) {
    Found.Bytes = Data.getTypeAllocSize(llvm::getLoadStoreType(Made.first));
    Element = elementAt(*Made.first, Found.Bytes);
  }
  std::optional<Span> Own = Element ? spanAround(*Element) : std::nullopt;
  std::map<unsigned, std::string> Locals;
  if (!Own || !addLocals(*Element, Locals))
    return std::nullopt;
  Found.IsReader = pointerReadBy(*Element) != nullptr;
  if (Found.IsReader && !Own->text().starts_with(CachedRead))
    return std::nullopt;
  std::string Written = withoutBumps(*Parsed, *Element, *Own);
  Found.Text = Found.IsReader ? Own->between(Own->Begin, Own->Begin + CachedRead.size()) : *Own;
  Found.Locator = llvm::join(llvm::make_second_range(Locals), "") + "return " +
                  (Found.IsReader ? Written.substr(CachedRead.size()) : "&" + Written) + ";";
  return Found;
}

} // namespace warpfit
