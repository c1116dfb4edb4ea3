// Follows an array from its roots through the expressions that become a `warpfit::Ptr`.
#include "Hidden.h"
#include "Walk.h"

#include "warpfit/Gpu/Assembly.h"

#include "clang/AST/ASTLambda.h"

namespace warpfit {
namespace {

using namespace clang;

constexpr size_t MaxCallDepth = 8;
/// Stands for an object that may start anywhere, which no layout keeps whole.
constexpr Object Unaligned = {UINT_MAX, 1};

/// Whether a function only gives a pointer's address in shared memory, as a number.
bool givesSharedAddress(const Unit &Parsed, const FunctionDecl &Function) {
  auto IsBuiltIn = [](const FunctionDecl *Each) {
    return Each && Each->getIdentifier() &&
           llvm::is_contained({"__cvta_generic_to_shared", "__nvvm_get_smem_pointer"},
                              Each->getName());
  };
  bool Converts = IsBuiltIn(&Function);
  if (Function.getNumParams() == 1 && Function.getReturnType()->isIntegerType() &&
      isFollowable(Parsed, Function))
    forEachStatement(*Function.getBody(), [&](const Stmt &Each) {
      if (const auto *Call = dyn_cast<CallExpr>(&Each))
        Converts |= IsBuiltIn(Call->getDirectCallee());
      else if (const auto *Assembly = dyn_cast<GCCAsmStmt>(&Each))
        Converts |= convertsAddress(Assembly->generateAsmString(Parsed.context()));
    });
  return Converts;
}

/// The parameter that `Target` assigns through, as `*out` or as a reference. Null if there is none.
const ParmVarDecl *outputIn(const Expr &Target) {
  const auto *Through = dyn_cast<UnaryOperator>(Target.IgnoreParens());
  bool IsPointer = Through && Through->getOpcode() == UO_Deref;
  const auto *Name =
      dyn_cast<DeclRefExpr>((IsPointer ? Through->getSubExpr() : &Target)->IgnoreParenImpCasts());
  const auto *Parameter = Name ? dyn_cast<ParmVarDecl>(Name->getDecl()) : nullptr;
  return Parameter && IsPointer != Parameter->getType()->isReferenceType() ? Parameter : nullptr;
}

class PointerWalk {
public:
  PointerWalk(const Unit &Parsed, const SharedArray &Array) : Parsed(Parsed), Array(Array) {
    Found.Blocked = Array.Blocked;
    Found.Variables.insert(Array.Variable);
    Found.Functions.insert_range(Array.Users);
  }

  void root(const Use &From) {
    bool IsDeclared = Array.Kind == Storage::Declared;
    if (const Expr *Operand = unevaluatedOperandAround(Parsed, {From.Node, From.Function})) {
      if (IsDeclared && Operand->getType()->isPointerType())
        block(Reason::Escapes, "measured with sizeof", From);
      else if (IsDeclared)
        change(ChangeKind::Measure, From);
      return;
    }
    if (!IsDeclared)
      change(ChangeKind::View, From);
    else if (!isSubscripted(From))
      change(ChangeKind::Decay, From);
    return From.Node->getType()->isArrayType() ? array(From) : pointer(From);
  }

  Uses take() { return std::move(Found); }

private:
  void block(Reason Why, const llvm::Twine &Subject, const Use &At) {
    if (!Found.Blocked)
      Found.Blocked = Parsed.refusal(Why, Subject, At.Node->getExprLoc());
  }

  void change(ChangeKind Kind, const Use &At, const VarDecl *Variable = nullptr) {
    Found.Changes.push_back({Kind, &Array, At.Path, At.Function, At.Node, Variable});
  }

  /// Each call has a copy of its callee, so arrays meet there only on the same way in.
  void mayMergeAt(const void *Place, const Use &At) {
    Found.MergePoints.insert({Place, At.Path.empty() ? nullptr : At.Path.front().Call});
  }

  /// `warpfit::Array` has its own `[]` and `+`.
  bool isSubscripted(const Use &Root) const {
    Consumer Decay = consumerOf(Parsed, Root);
    if (!Decay.isCast(CK_ArrayToPointerDecay))
      return false;
    Consumer To = consumerOf(Parsed, Root.at(Decay.expression()));
    const auto *Sum = To.as<BinaryOperator>();
    return To.as<ArraySubscriptExpr>() ||
           (Sum && Sum->getOpcode() == BO_Add && Sum->getLHS() == To.Operand);
  }

  /// `From` is the array or one of its rows.
  void array(const Use &From) {
    Consumer To = consumerOf(Parsed, From);
    Use Next = From.at(To.expression());
    if (To.isCast(CK_ArrayToPointerDecay))
      return pointer(Next);
    if (To.passesThrough()) {
      mayMergeAt(To.Parent, From);
      return array(Next);
    }
    if (To.isUnary(UO_AddrOf) && isa<ArraySubscriptExpr>(From.Node)) {
      change(ChangeKind::AddressOf, Next);
      return pointer(Next);
    }
    if (To.isUnary(UO_AddrOf) && (consumerOf(Parsed, Next).as<ExplicitCastExpr>() ||
                                  consumerOf(Parsed, Next).isCast(CK_BitCast))) {
      change(ChangeKind::DropAddressOf, Next);
      return pointer(Next);
    }
    if (To.Variable)
      return alias(*To.Variable, From);
    if (To.Callee)
      return pass(From, To);
    if (!To.discards() && !To.as<LambdaExpr>())
      block(Reason::Escapes, "taken to a whole array", From);
  }

  void pointer(const Use &From) {
    if (From.Node->getType()->isIntegerType())
      return number(From);
    Consumer To = consumerOf(Parsed, From);
    Use Next = From.at(To.expression());
    const auto *Subscript = To.as<ArraySubscriptExpr>();
    const auto *Binary = To.as<BinaryOperator>();
    if (To.isCast(CK_PointerToBoolean) || To.discards() || To.as<LambdaExpr>())
      return;
    if (To.isUnary(UO_Deref) || (Subscript && Subscript->getLHS() == To.Operand))
      return referent(Next);
    if (To.as<MemberExpr>())
      return member(From, Next, From.Node->getType()->getPointeeType());
    if (To.Variable) {
      alias(*To.Variable, From);
      return Binary ? variable(Next) : void();
    }
    if (const ParmVarDecl *Output =
            Binary && Binary->getOpcode() == BO_Assign ? outputIn(*Binary->getLHS()) : nullptr;
        Output && From.Path.empty() && !From.Function->hasAttr<CUDAGlobalAttr>())
      return handOut(*Output, From);
    if (To.passesThrough() || (Binary && (Binary->isAdditiveOp() || Binary->isComparisonOp()))) {
      mayMergeAt(To.Parent, From);
      return Next.Node->getType()->isPointerType() ? pointer(Next) : void();
    }
    if (const auto *Cast = To.as<ExplicitCastExpr>(); Cast && canKeepLayout(*Cast)) {
      change(ChangeKind::Cast, Next);
      Next.Recast |= !Parsed.context().hasSameUnqualifiedType(
          Cast->getType()->getPointeeType(), From.Node->getType()->getPointeeType());
      return pointer(Next);
    }

    Uses Plain = followAddress(Parsed, Array, From);
    if (Plain.Blocked && keepsLayoutUntyped(From, To))
      return;
    if (Plain.Blocked && To.Callee && isFollowable(Parsed, *To.Callee))
      return pass(From, To);
    change(ChangeKind::Unwrap, From);
    Found.Whole.insert(
        placed(Parsed.context().getBaseElementType(From.Node->getType()->getPointeeType()), From));
    if (From.Node->getType()->getPointeeType()->isArrayType() && !Plain.Blocked)
      block(Reason::Escapes, "taken to a whole array", From);
    Found.merge(Plain);
  }

  /// Follows a pointer that loses its type. Returns whether it does.
  bool keepsLayoutUntyped(const Use &From, const Consumer &To) {
    Use Next = From.at(To.expression());
    Next.Recast = true;
    if (To.Callee && givesSharedAddress(Parsed, *To.Callee)) {
      change(ChangeKind::ToNumber, Next);
      number(Next);
      return true;
    }
    if (!To.isCast(CK_BitCast) || !Next.Node->getType()->isVoidPointerType())
      return false;
    Consumer Then = consumerOf(Parsed, Next);
    if (Then.Callee && !givesSharedAddress(Parsed, *Then.Callee) &&
        !isFollowable(Parsed, *Then.Callee))
      return false;
    change(To.as<ExplicitCastExpr>() ? ChangeKind::Cast : ChangeKind::Untype, Next);
    pointer(Next);
    return true;
  }

  /// `From` is an address in shared memory, as an integer.
  void number(const Use &From) {
    Consumer To = consumerOf(Parsed, From);
    Use Next = From.at(To.expression());
    const auto *Binary = To.as<BinaryOperator>();
    if (To.discards() || To.as<LambdaExpr>())
      return;
    Uses Plain = followAddress(Parsed, Array, From);
    if (Plain.Blocked && To.Variable) {
      alias(*To.Variable, From);
      return Binary ? variable(Next) : void();
    }
    if (Plain.Blocked && To.Callee && isFollowable(Parsed, *To.Callee))
      return pass(From, To);
    bool Moves = Binary && (Binary->getOpcode() == BO_Add ||
                            (Binary->getOpcode() == BO_Sub && Binary->getLHS() == To.Operand));
    if (Plain.Blocked && (Moves || To.passesThrough() ||
                          (To.as<CastExpr>() && Next.Node->getType()->isIntegerType()))) {
      if (To.as<ExplicitCastExpr>())
        change(ChangeKind::DropCast, Next);
      mayMergeAt(To.Parent, From);
      return number(Next);
    }
    change(ChangeKind::FromNumber, From);
    Found.merge(Plain);
  }

  /// The callers' variables take the pointer's type too.
  void handOut(const ParmVarDecl &Output, const Use &From) {
    mayMergeAt(&Output, From);
    if (!Followed.emplace(&Output, From.Path, false).second)
      return;
    change(ChangeKind::Output, From, &Output);
    Found.Variables.insert(&Output);
    std::vector<Use> Receivers;
    for (const Call &Each : Parsed.index().callsOf(*From.Function)) {
      const Expr *Given = Each.Expression->getArg(Output.getFunctionScopeIndex())->IgnoreParens();
      if (const auto *Address = dyn_cast<UnaryOperator>(Given);
          Address && Address->getOpcode() == UO_AddrOf)
        Given = Address->getSubExpr()->IgnoreParens();
      Receivers.push_back({Given, Each.Function});
      Receiving.insert(Given);
    }
    for (const Use &Each : Receivers) {
      const auto *Name = dyn_cast<DeclRefExpr>(Each.Node);
      const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
      if (Variable && Variable->isLocalVarDecl() && Variable->hasLocalStorage())
        alias(*Variable, Each);
      else
        block(Reason::Escapes, "handed out to something other than a local variable", Each);
    }
  }

  bool canKeepLayout(const ExplicitCastExpr &Cast) const {
    return Cast.getType()->isObjectPointerType() && !Cast.getType()->isVoidPointerType() &&
           (Cast.getCastKind() == CK_BitCast || Cast.getCastKind() == CK_NoOp) &&
           !isa<CXXFunctionalCastExpr>(Cast) &&
           !llvm::errorToBool(spanOf(Parsed, Cast.getBeginLoc(), "").takeError());
  }

  Object placed(QualType Type, const Use &At) const {
    Object Reached = objectOf(Parsed, Type);
    return At.Recast && Reached.Alignment < Reached.Bytes ? Unaligned : Reached;
  }

  /// `From` is `p[i]` or `*p`.
  void referent(const Use &From) {
    QualType Type = From.Node->getType();
    if (Type->isArrayType())
      return array(From);
    Consumer To = consumerOf(Parsed, From);
    if (To.as<MemberExpr>())
      return member(From, From.at(To.expression()), Type);

    Uses Element = followElement(Parsed, Array, From);
    if (Element.Blocked && To.isUnary(UO_AddrOf) && isa<ArraySubscriptExpr>(From.Node)) {
      change(ChangeKind::AddressOf, From.at(To.expression()));
      return pointer(From.at(To.expression()));
    }
    if (isa<ArraySubscriptExpr>(From.Node))
      change(ChangeKind::SplitIndex, From);
    Found.Whole.insert(placed(Type, From));
    Found.merge(Element);
  }

  /// `Base` is the struct, or a pointer to it, and `Access` one of its members.
  void member(const Use &Base, const Use &Access, QualType Struct) {
    const auto *Field = dyn_cast<FieldDecl>(cast<MemberExpr>(Access.Node)->getMemberDecl());
    Object Part = objectOf(Parsed, Field ? Field->getType() : Struct);
    if (Field && !Field->isBitField() && Field->getIdentifier() &&
        !Field->getType()->isArrayType() && Part.Alignment == Part.Bytes) {
      change(ChangeKind::Member, Access);
      Found.Structs.insert(placed(Struct, Base));
      Found.Members.insert(Part);
      return Found.merge(followElement(Parsed, Array, Access));
    }
    Found.Whole.insert(placed(Struct, Base));
    Found.merge(Base.Node->getType()->isPointerType() ? followAddress(Parsed, Array, Base)
                                                      : followElement(Parsed, Array, Base));
  }

  void alias(const VarDecl &Variable, const Use &From) {
    if (isa<ParmVarDecl>(Variable) && !Found.Variables.contains(&Variable))
      return block(Reason::Escapes, "assigned to the parameter " + quoted(Variable), From);
    if (!isa<ParmVarDecl>(Variable))
      change(ChangeKind::Alias, From, &Variable);
    mayMergeAt(&Variable, From);
    followVariable(Variable, From);
  }

  void followVariable(const VarDecl &Variable, const Use &From) {
    if (!Followed.emplace(&Variable, From.Path, From.Recast).second)
      return;
    Found.Variables.insert(&Variable);
    for (const Reference &Each : Parsed.index().referencesTo(Variable)) {
      Found.Functions.insert(Each.Function);
      const Expr *Operand = unevaluatedOperandAround(Parsed, {Each.Expression, Each.Function});
      if (Operand && (Operand->getType()->isPointerType() || Operand->getType()->isArrayType()))
        block(Reason::Escapes, "measured with sizeof", From.at(Each));
      else if (!Operand)
        Each.Expression->getType()->isArrayType() ? array(From.at(Each)) : variable(From.at(Each));
    }
  }

  /// `From` is a variable that holds a pointer.
  void variable(const Use &From) {
    if (Receiving.contains(From.Node))
      return;
    Consumer To = consumerOf(Parsed, From);
    Use Next = From.at(To.expression());
    if (To.passesThrough())
      mayMergeAt(To.Parent, From);
    if (To.isCast(CK_LValueToRValue) || To.modifies() || To.passesThrough())
      return Next.Node->isGLValue() ? variable(Next) : pointer(Next);
    if (!To.discards() && !To.as<LambdaExpr>())
      block(Reason::Escapes, "held in a variable whose own address is taken", From);
  }

  void pass(const Use &From, const Consumer &To) {
    const auto *Call = To.as<CallExpr>();
    if (!Call || !To.Parameter || !isFollowable(Parsed, *To.Callee) ||
        From.Path.size() >= MaxCallDepth)
      return block(belongsToRuntime(*To.Callee) ? Reason::Rewritten : Reason::OpaqueCall,
                   belongsToRuntime(*To.Callee) ? Array.quotedName() : quoted(*To.Callee), From);
    Use Inside = {From.Node, To.Callee, From.Path, From.Recast};
    if (isLambdaCallOperator(To.Callee)) {
      change(ChangeKind::Alias, Inside, To.Parameter);
      mayMergeAt(To.Parameter, From);
    } else {
      Inside.Path.push_back({Call, To.Parameter});
      change(ChangeKind::Parameter, Inside);
    }
    followVariable(*To.Parameter, Inside);
  }

  const Unit &Parsed;
  const SharedArray &Array;
  std::set<std::tuple<const VarDecl *, CallPath, bool>> Followed;
  /// The variables that are passed to an output parameter.
  llvm::DenseSet<const Expr *> Receiving;
  Uses Found;
};

} // namespace

Uses findUses(const Unit &Parsed, const SharedArray &Array) {
  PointerWalk Walk(Parsed, Array);
  for (const Occurrence<Expr> &Root : Array.Roots)
    Walk.root({Root.Expression, Root.Function});
  Uses Found = Walk.take();
  if (Array.Kind == Storage::Declared)
    Found.Measures.insert_range(measuresOutsideCode(Parsed, *Array.Variable));
  return Found;
}

} // namespace warpfit
