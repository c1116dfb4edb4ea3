#include "Clues.h"

namespace warpfit {
namespace {

using namespace clang;

bool names(const Expr &Value, const ValueDecl *Variable) {
  const auto *Name = dyn_cast<DeclRefExpr>(Value.IgnoreParenImpCasts());
  return Name && Name->getDecl() == Variable;
}

/// Those of the last statement before `Inside`, or of that itself, which has any.
std::vector<const Expr *> labelsOver(const CompoundStmt &Cases, const Stmt &Inside) {
  std::vector<const Expr *> Labels;
  for (const Stmt *Each : Cases.body()) {
    if (isa<SwitchCase>(Each))
      Labels.clear();
    for (const Stmt *Rest = Each; const auto *Label = dyn_cast<CaseStmt>(Rest);
         Rest = Label->getSubStmt())
      Labels.push_back(Label->getLHS());
    if (Each == &Inside)
      break;
  }
  return Labels;
}

/// The two sides, if a statement is an assignment of any kind.
std::pair<const Expr *, const Expr *> sidesOf(const Stmt &Code) {
  const auto *Value = dyn_cast<Expr>(&Code);
  const Expr *Bare = Value ? Value->IgnoreImplicit() : nullptr;
  if (const auto *Plain = dyn_cast_or_null<BinaryOperator>(Bare); Plain && Plain->isAssignmentOp())
    return {Plain->getLHS(), Plain->getOpcode() == BO_Assign ? Plain->getRHS() : nullptr};
  if (const auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(Bare);
      Call && Call->getOperator() == OO_Equal)
    return {Call->getArg(0), Call->getArg(1)};
  return {};
}

/// Nothing if no statement before `Inside` assigns to the variable. Null if the last that does is
/// more than a plain assignment.
std::optional<const Expr *> lastAssigned(const CompoundStmt &Block, const Stmt &Inside,
                                         const ValueDecl *Variable) {
  std::optional<const Expr *> Last;
  for (const Stmt *Each : llvm::make_range(Block.body_begin(), llvm::find(Block.body(), &Inside))) {
    forEachStatement(*Each, [&](const Stmt &Part) {
      const Expr *Target = sidesOf(Part).first;
      if (const auto *Member = dyn_cast_or_null<MemberExpr>(Target))
        Target = Member->getBase();
      if (Target && names(*Target, Variable))
        Last = nullptr;
    });
    if (auto [Target, Value] = sidesOf(*Each); Target && names(*Target, Variable))
      Last = Value;
  }
  return Last;
}

} // namespace

std::vector<const Expr *> valuesAt(const Unit &Parsed, const Reference &Use) {
  const Body &Links = Parsed.index().bodyOf(*Use.Function);
  const ValueDecl *Variable = Use.Expression->getDecl();
  for (const Stmt *Inside = Use.Expression; const Stmt *Around = Links.parentOf(*Inside);
       Inside = Around) {
    const auto *Switch = dyn_cast_or_null<SwitchStmt>(Links.parentOf(*Around));
    if (Switch && isa<CompoundStmt>(Around) && names(*Switch->getCond(), Variable))
      return labelsOver(*cast<CompoundStmt>(Around), *Inside);
    if (const auto *Block = dyn_cast<CompoundStmt>(Around))
      if (std::optional<const Expr *> Last = lastAssigned(*Block, *Inside, Variable))
        return *Last ? std::vector{*Last} : std::vector<const Expr *>();
    const auto *Branch = dyn_cast<IfStmt>(Around);
    const auto *Test = Branch && Branch->getThen() == Inside
                           ? dyn_cast_or_null<BinaryOperator>(Branch->getCond())
                           : nullptr;
    if (Test && Test->getOpcode() == BO_EQ && names(*Test->getLHS(), Variable))
      return {Test->getRHS()};
  }
  return {};
}

} // namespace warpfit
