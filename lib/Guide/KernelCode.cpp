#include "KernelCode.h"

#include "warpfit/Frontend/Launch.h"
#include "warpfit/Guide/KernelName.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <set>

namespace warpfit {
namespace {

using namespace clang;

/// Stored decisions depend on these words, so they must stay as they are.
class Outline {
public:
  Outline(const Unit &Parsed, const FunctionDecl &Function) : Parsed(Parsed) {
    for (const ParmVarDecl *Each : Function.parameters())
      addName(*Each);
    if (Function.hasBody())
      forEachStatement(*Function.getBody(), [&](const Stmt &Each) { add(Each); });
  }

  std::string Text;

private:
  void addWord(const llvm::Twine &Word) { Text += (Word + " ").str(); }

  void addType(QualType Type) {
    const ASTContext &Context = Parsed.context();
    for (Type = Type.getNonReferenceType(); Type->isPointerType() || Type->isArrayType();)
      if (const ConstantArrayType *Array = Context.getAsConstantArrayType(Type)) {
        addWord("[" + llvm::Twine(Array->getZExtSize()) + "]");
        Type = Array->getElementType();
      } else {
        Type = Type->isPointerType() ? Type->getPointeeType()
                                     : Context.getAsArrayType(Type)->getElementType();
      }
    if (Type->isObjectType() && !Type->isIncompleteType() && !Type->isDependentType() &&
        !Type->isUndeducedType())
      addWord((Type->isFloatingType() ? "f" : "b") +
              llvm::Twine(Context.getTypeSizeInChars(Type).getQuantity()));
  }

  void addName(const ValueDecl &Named) {
    addWord(Named.getIdentifier() ? Named.getName() : "");
    if (isa<VarDecl, FieldDecl>(Named))
      addType(Named.getType());
  }

  void addValue(const Expr &Value) {
    // `__LINE__`, as in an assertion, moves with the code above it.
    SourceLocation Spelled = Parsed.sources().getSpellingLoc(Value.getExprLoc());
    if (Expr::EvalResult Known; !Parsed.sources().isWrittenInScratchSpace(Spelled) &&
                                !Value.isValueDependent() &&
                                Value.EvaluateAsInt(Known, Parsed.context()))
      addWord(llvm::toString(Known.Val.getInt(), 10));
  }

  void add(const Stmt &Code) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(&Code))
      addName(*Name->getDecl());
    else if (const auto *Member = dyn_cast<MemberExpr>(&Code))
      addName(*Member->getMemberDecl());
    else if (const auto *Binary = dyn_cast<BinaryOperator>(&Code))
      addWord(Binary->getOpcodeStr());
    else if (const auto *Unary = dyn_cast<UnaryOperator>(&Code))
      addWord(UnaryOperator::getOpcodeStr(Unary->getOpcode()));
    else if (const auto *Cast = dyn_cast<ExplicitCastExpr>(&Code))
      addType(Cast->getType());
    else if (const auto *Real = dyn_cast<FloatingLiteral>(&Code))
      addWord(llvm::toString(Real->getValue().bitcastToAPInt(), 10, /*Signed=*/false));
    else if (isa<IfStmt, ForStmt, WhileStmt, DoStmt, SwitchStmt, BreakStmt, ContinueStmt,
                 ReturnStmt, ConditionalOperator, ArraySubscriptExpr, AttributedStmt>(Code))
      addWord(Code.getStmtClassName());
    else if (const auto *Block = dyn_cast<CompoundStmt>(&Code))
      addWord("{" + llvm::Twine(Block->size()));
    else if (const auto *Assembly = dyn_cast<GCCAsmStmt>(&Code))
      addWord(Assembly->getAsmString());
    if (isa<DeclRefExpr, IntegerLiteral, CXXBoolLiteralExpr, UnaryExprOrTypeTraitExpr>(Code))
      addValue(cast<Expr>(Code));
  }

  const Unit &Parsed;
};

} // namespace

std::string codeOf(const Unit &Parsed, const Kernel &Subject) {
  std::set<std::string> Outlines;
  for (const FunctionDecl *Each : Parsed.index().reachableFrom(*Subject.Declaration))
    if (!Parsed.sources().isInSystemHeader(Each->getLocation()))
      Outlines.insert(Outline(Parsed, *Each).Text);
  std::string Head = KernelName(Subject.Symbol).Signature +
                     std::to_string(launchBound(Parsed, Subject).value_or(0));
  return llvm::formatv("{0:x-16}", llvm::xxh3_64bits(Head + llvm::join(Outlines, "\n")));
}

} // namespace warpfit
