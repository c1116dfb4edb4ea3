#include "warpfit/Frontend/HostValues.h"

#include "Clues.h"

#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/SaveAndRestore.h"

namespace warpfit {
namespace {

using namespace clang;
using Values = std::set<HostValue>;
using Number = std::optional<int64_t>;

constexpr unsigned MaxDepth = 12;
constexpr size_t MaxValues = 8;
constexpr unsigned MaxSteps = 2000;

Values unknown() { return {HostValue{}}; }

Number apply(BinaryOperatorKind Operator, int64_t Left, int64_t Right) {
  switch (Operator) {
  case BO_Add:
    return llvm::checkedAdd(Left, Right);
  case BO_Sub:
    return llvm::checkedSub(Left, Right);
  case BO_Mul:
    return llvm::checkedMul(Left, Right);
  case BO_Div:
    return Right > 0 ? Number(Left / Right) : std::nullopt;
  case BO_Rem:
    return Right > 0 ? Number(Left % Right) : std::nullopt;
  case BO_Shl:
    return Right >= 0 && Right < 32 ? llvm::checkedMul(Left, int64_t(1) << Right) : std::nullopt;
  case BO_Shr:
    return Right >= 0 && Right < 32 ? Number(Left >> Right) : std::nullopt;
  default:
    return std::nullopt;
  }
}

bool isVirtual(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  return Method && Method->isVirtual();
}

bool isDim3(QualType Type) {
  const RecordDecl *Record = Type->getAsRecordDecl();
  return Record && Record->getName() == "dim3";
}

/// `Base` with one of its three numbers replaced, in every combination.
Values withComponent(const Values &Base, unsigned Component, const Values &Numbers) {
  Values Result;
  for (HostValue Each : Base)
    for (const HostValue &Replacement : Numbers) {
      Each[Component] = Replacement[0];
      Result.insert(Each);
    }
  return Result;
}

class Evaluator {
public:
  Evaluator(const Unit &Parsed, Coverage Wanted) : Parsed(Parsed), Wanted(Wanted) {}

  Values of(const Expr &Written) {
    llvm::SaveAndRestore Deeper(Depth, Depth + 1);
    if (Depth > MaxDepth || ++Steps > MaxSteps || Written.isValueDependent())
      return unknown();
    Expr::EvalResult Constant;
    if (Written.EvaluateAsInt(Constant, Parsed.context()))
      return {HostValue{Constant.Val.getInt().tryExtValue()}};
    const Expr &Value = *Written.IgnoreParenCasts();
    if (!Value.getType()->isIntegralOrEnumerationType() && !isDim3(Value.getType()))
      return unknown();
    Values Result = dispatch(Value);
    return Result.empty() || Result.size() > MaxValues ? unknown() : Result;
  }

private:
  Values dispatch(const Expr &Value) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(&Value))
      if (const auto *Variable = dyn_cast<VarDecl>(Name->getDecl())) {
        Values Cases = Wanted == Coverage::Likely ? cluesAt(*Name, *Variable) : Values();
        return Cases.empty() ? ofVariable(*Variable) : Cases;
      }
    if (const auto *Construction = dyn_cast<CXXConstructExpr>(&Value))
      return ofDim3(*Construction);
    if (const auto *Member = dyn_cast<MemberExpr>(&Value))
      return ofComponent(*Member);
    if (const auto *Operation = dyn_cast<BinaryOperator>(&Value))
      return ofArithmetic(*Operation);
    if (const auto *Invocation = dyn_cast<CallExpr>(&Value))
      return ofReturns(Invocation->getDirectCallee());
    Values Result;
    if (const auto *Choice = dyn_cast<ConditionalOperator>(&Value)) {
      Result = of(*Choice->getTrueExpr());
      Result.merge(of(*Choice->getFalseExpr()));
    }
    return Result;
  }

  Values ofDim3(const CXXConstructExpr &Construction) {
    if (Construction.getNumArgs() == 1)
      return of(*Construction.getArg(0));
    Values Result = unknown();
    for (unsigned Component = 0; Component < Construction.getNumArgs(); ++Component)
      Result = withComponent(Result, Component, of(*Construction.getArg(Component)));
    return Result;
  }

  static std::optional<unsigned> componentOf(const MemberExpr &Member) {
    const auto *Field = dyn_cast<FieldDecl>(Member.getMemberDecl());
    if (!Field || !isDim3(Member.getBase()->getType()))
      return std::nullopt;
    return Field->getFieldIndex();
  }

  Values ofComponent(const MemberExpr &Member) {
    Values Result;
    if (std::optional<unsigned> Component = componentOf(Member))
      for (const HostValue &Whole : of(*Member.getBase()))
        Result.insert({Whole[*Component]});
    else if (const auto *Field = dyn_cast<FieldDecl>(Member.getMemberDecl());
             Field && Wanted == Coverage::Likely)
      for (const Expr *Each : Parsed.index().valuesGivenTo(*Field))
        Result.merge(of(*Each));
    return Result;
  }

  Values cluesAt(const DeclRefExpr &Name, const VarDecl &Variable) {
    ArrayRef<Reference> Uses = Parsed.index().referencesTo(Variable);
    const auto *Own = std::ranges::find(Uses, &Name, &Reference::Expression);
    Values Result;
    if (Own != Uses.end())
      for (const Expr *Each : valuesAt(Parsed, *Own))
        Result.merge(of(*Each));
    return Result;
  }

  Values ofArithmetic(const BinaryOperator &Operation) {
    Values Result, Rights = of(*Operation.getRHS());
    for (const HostValue &Lefts : of(*Operation.getLHS()))
      for (const HostValue &Each : Rights) {
        Number Left = Lefts[0], Right = Each[0];
        Result.insert({Left && Right ? apply(Operation.getOpcode(), *Left, *Right) : std::nullopt});
      }
    return Result;
  }

  Values ofReturns(const FunctionDecl *Callee) {
    Values Result;
    if (Callee && Callee->getBody() && !isVirtual(*Callee))
      forEachStatement(*Callee->getBody(), [&](const Stmt &Each) {
        if (const auto *Return = dyn_cast<ReturnStmt>(&Each); Return && Return->getRetValue())
          Result.merge(of(*Return->getRetValue()));
      });
    return Result;
  }

  Values ofArguments(const ParmVarDecl &Parameter) {
    const auto *Function = dyn_cast<FunctionDecl>(Parameter.getDeclContext());
    if (!Function || Function->isOverloadedOperator() || isVirtual(*Function) ||
        (Wanted == Coverage::AllSources && Function->isExternallyVisible()))
      return unknown();
    ArrayRef<Call> Calls = Parsed.index().callsOf(*Function);
    bool AddressTaken = Parsed.index().referencesTo(*Function).size() > Calls.size();
    Values Result = Calls.empty() || AddressTaken ? unknown() : Values();
    for (const Call &Each : Calls)
      Result.merge(of(*Each.Expression->getArg(Parameter.getFunctionScopeIndex())));
    return Result;
  }

  Values initialValues(const VarDecl &Variable) {
    if (const auto *Parameter = dyn_cast<ParmVarDecl>(&Variable))
      return ofArguments(*Parameter);
    bool OthersMayWrite = Variable.getType()->isReferenceType() || Variable.isExternallyVisible();
    if (OthersMayWrite && !Variable.getType().getNonReferenceType().isConstQualified())
      return unknown();
    return Variable.getInit() ? of(*Variable.getInit()) : Values();
  }

  Values ofVariable(const VarDecl &Variable) {
    Values Result = initialValues(Variable);
    for (const Reference &Each : Parsed.index().referencesTo(Variable))
      applyUse(Each, Variable, Result);
    return Result;
  }

  /// Adds what a use may assign. One that runs unconditionally after `dim3 block;` replaces it.
  void applyUse(const Reference &Use, const VarDecl &Variable, Values &Result) {
    const Body &Links = Parsed.index().bodyOf(*Use.Function);
    const Expr *Target = Use.Expression;
    std::optional<unsigned> Component;
    if (const auto *Member = dyn_cast_or_null<MemberExpr>(Links.parentOf(*Target))) {
      Component = componentOf(*Member);
      Target = Member;
    }
    const auto *Parent = dyn_cast_or_null<Expr>(Links.parentOf(*Target));
    while (isa_and_nonnull<ParenExpr>(Parent))
      Parent = dyn_cast_or_null<Expr>(Links.parentOf(*Parent));
    // What a lambda does with a capture counts where its body does it.
    if (isa_and_nonnull<ImplicitCastExpr, LambdaExpr>(Parent) ||
        Target->getType().isConstQualified())
      return;

    const Expr *Source = nullptr;
    if (const auto *Plain = dyn_cast_or_null<BinaryOperator>(Parent))
      Source = Plain->getOpcode() == BO_Assign ? Plain->getRHS() : nullptr;
    else if (const auto *Overloaded = dyn_cast_or_null<CXXOperatorCallExpr>(Parent))
      Source = Overloaded->getOperator() == OO_Equal ? Overloaded->getArg(1) : nullptr;
    Values Assigned = Source ? of(*Source) : unknown();
    if (Component)
      Assigned = withComponent(Result, *Component, Assigned);
    if (Source && completesDeclaration(*Parent, Variable, Links))
      Result.clear();
    Result.merge(Assigned);
  }

  /// Whether only declarations and assignments lie between a variable and this assignment to it.
  static bool completesDeclaration(const Expr &Assignment, const VarDecl &Variable,
                                   const Body &Links) {
    const Stmt *Statement = &Assignment;
    while (isa_and_nonnull<FullExpr>(Links.parentOf(*Statement)))
      Statement = Links.parentOf(*Statement);
    const auto *Block = dyn_cast_or_null<CompoundStmt>(Links.parentOf(*Statement));
    bool Declared = false;
    for (const Stmt *Each :
         Block ? ArrayRef(Block->body_begin(), Block->size()) : ArrayRef<Stmt *>()) {
      if (Each == Statement)
        return Declared;
      if (const auto *Declaration = dyn_cast<DeclStmt>(Each))
        Declared |= llvm::is_contained(Declaration->decls(), &Variable);
      else if (!isa<BinaryOperator>(Each))
        Declared = false;
    }
    return false;
  }

  const Unit &Parsed;
  Coverage Wanted;
  unsigned Depth = 0;
  unsigned Steps = 0;
};

} // namespace

std::set<HostValue> possibleValues(const Unit &Parsed, const Expr &Value, Coverage Wanted) {
  return Evaluator(Parsed, Wanted).of(Value);
}

} // namespace warpfit
