// Follows one element, or its plain address. Nothing on this walk is edited but a wmma pitch.
#include "Walk.h"

#include "warpfit/Gpu/Assembly.h"

#include "llvm/Support/Regex.h"

namespace warpfit {
namespace {

using namespace clang;

/// Library functions that touch one object of the pointer's own type.
bool touchesOneObject(StringRef Name) {
  static const llvm::Regex Names(
      "^(atomic[A-Z].*|(__)?sincos(pi)?f?|modff?|frexpf?|remquof?|__is(Shared|Global))$");
  return Names.match(Name);
}

/// A template may cast to a wider type in an instantiation that this file does not have.
bool mayVary(QualType Written, const FunctionDecl &Function) {
  const Type *Named = Written.getTypePtr();
  if (const auto *Alias = dyn_cast<TypedefType>(Named))
    return Function.isTemplateInstantiation() &&
           !Alias->getDecl()->getDeclContext()->isFileContext();
  return Function.isTemplateInstantiation() && !isa<BuiltinType, RecordType>(Named);
}

class ElementWalk {
public:
  ElementWalk(const Unit &Parsed, const SharedArray &Array, QualType Element)
      : Parsed(Parsed), Array(Array), ElementBytes(objectOf(Parsed, Element).Bytes) {}

  void lvalue(const Use &From) {
    if (!Visited.insert({From.Node, From.Function}).second)
      return;
    Found.Functions.insert(From.Function);
    Consumer To = consumerOf(Parsed, From);
    Use Next = From.at(To.expression());
    if (To.isCast(CK_LValueToRValue) || To.discards() || To.as<LambdaExpr>() || To.as<AsmStmt>() ||
        To.as<UnaryExprOrTypeTraitExpr>() || (To.modifies() && !Next.Node->isGLValue()))
      return;
    if (To.modifies() || To.passesThrough() || To.isCast(CK_DerivedToBase) ||
        To.isCast(CK_UncheckedDerivedToBase))
      return lvalue(Next);
    if (const auto *Member = To.as<MemberExpr>())
      return member(Next, *Member);
    if (To.isUnary(UO_AddrOf))
      return address(Next);
    if (To.isCast(CK_ArrayToPointerDecay))
      return memberArray(Next);
    if (const auto *Cast = To.as<ExplicitCastExpr>(); Cast && Cast->isGLValue()) {
      noteCast(Cast->getTypeAsWritten().getNonReferenceType(), Next);
      return reach(Next, objectOf(Parsed, Cast->getType()));
    }
    if (To.Variable)
      return forEachUse(*To.Variable, From, &ElementWalk::lvalue);
    if (To.Callee)
      return passByReference(From, To);
    if (To.as<ReturnStmt>())
      return forEachCall(From, &ElementWalk::lvalue);
    block(Reason::Escapes, "made from a reference that cannot be followed", From);
  }

  /// `From` is a pointer or, on its way to inline assembly, an integer.
  void address(const Use &From) {
    if (!Visited.insert({From.Node, From.Function}).second)
      return;
    Found.Functions.insert(From.Function);
    Consumer To = consumerOf(Parsed, From);
    Use Next = From.at(To.expression());
    if (To.isCast(CK_PointerToBoolean) || To.discards() || To.as<LambdaExpr>())
      return;
    if (const auto *Cast = To.as<ExplicitCastExpr>(); Cast && Cast->getType()->isPointerType())
      noteCast(Cast->getTypeAsWritten()->getPointeeType(), Next);
    if (To.as<CastExpr>() || To.passesThrough())
      return address(Next);
    if (To.isUnary(UO_Deref))
      return reach(Next, objectOf(Parsed, Next.Node->getType()));
    if (const auto *Subscript = To.as<ArraySubscriptExpr>())
      return subscript(Next, *Subscript);
    if (const auto *Member = To.as<MemberExpr>()) {
      keepWhole(objectOf(Parsed, From.Node->getType()->getPointeeType()), From);
      return member(Next, *Member);
    }
    if (To.Variable) {
      forEachUse(*To.Variable, From, &ElementWalk::holder);
      return To.expression() ? holder(Next) : void();
    }
    if (To.Callee)
      return passAddress(From, To);
    if (const auto *Assembly = To.as<GCCAsmStmt>())
      return passToAssembly(From, *To.Operand, *Assembly);
    if (To.as<ReturnStmt>())
      return forEachCall(From, &ElementWalk::address);
    block(Reason::Escapes,
          From.Node->getType()->isPointerType() ? "moved or stored as a plain pointer"
                                                : "used as a number",
          From);
  }

  Uses take() { return std::move(Found); }

private:
  using Step = void (ElementWalk::*)(const Use &);

  void block(Reason Why, const llvm::Twine &Subject, const Use &At) {
    if (!Found.Blocked)
      Found.Blocked = Parsed.refusal(Why, Subject, At.Node->getExprLoc());
  }

  void forEachUse(const VarDecl &Variable, const Use &From, Step Follow) {
    Found.Variables.insert(&Variable);
    for (const Reference &Each : Parsed.index().referencesTo(Variable))
      (this->*Follow)(From.at(Each));
  }

  void forEachCall(const Use &From, Step Follow) {
    for (const Call &Each : Parsed.index().callsOf(*From.Function))
      (this->*Follow)({Each.Expression, Each.Function, From.Path, From.Recast});
  }

  /// `From` is a variable that holds the address.
  void holder(const Use &From) {
    Consumer To = consumerOf(Parsed, From);
    const auto *Assignment = To.as<BinaryOperator>();
    const auto *Assembly = To.as<GCCAsmStmt>();
    if (To.isCast(CK_LValueToRValue))
      return address(From.at(To.expression()));
    if (To.modifies() && Assignment && Assignment->getOpcode() == BO_Assign)
      return holder(From.at(Assignment));
    if (!To.discards() && !To.as<LambdaExpr>() &&
        (!Assembly || Assembly->getNumPlusOperands() != 0))
      block(Reason::Escapes, "moved or stored as a plain pointer", From);
  }

  /// Anything wider than the element lies in one granule only if hardware demands its alignment.
  void keepWhole(Object Reached, const Use &At) {
    if (Reached.Bytes <= ElementBytes)
      return;
    if (Reached.Alignment < Reached.Bytes)
      block(Reason::Escapes, "cast to a type that spans several elements", At);
    Found.Whole.insert(Reached);
  }

  void reach(const Use &Lvalue, Object Reached) {
    keepWhole(Reached, Lvalue);
    lvalue(Lvalue);
  }

  void noteCast(QualType Pointee, const Use &At) {
    if (!Pointee.isNull() && mayVary(Pointee, *At.Function))
      keepWhole({WidestAccess, WidestAccess}, At);
  }

  void subscript(const Use &Lvalue, const ArraySubscriptExpr &Subscript) {
    std::optional<llvm::APSInt> Index =
        Subscript.getIdx()->getIntegerConstantExpr(Parsed.context());
    Object Reached = objectOf(Parsed, Subscript.getType());
    if (!Index || Index->isNegative() ||
        (!Index->isZero() &&
         (Index->getLimitedValue(ElementBytes) + 1) * Reached.Bytes > ElementBytes))
      return block(Reason::Escapes, "moved or stored as a plain pointer", Lvalue);
    reach(Lvalue, Reached);
  }

  /// An array inside the element, whose subscripts stay within it.
  void memberArray(const Use &Decayed) {
    Consumer To = consumerOf(Parsed, Decayed);
    return To.as<ArraySubscriptExpr>() ? lvalue(Decayed.at(To.expression())) : address(Decayed);
  }

  void member(const Use &Access, const MemberExpr &Member) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Member.getMemberDecl());
    if (!Method)
      return lvalue(Access);
    Consumer Call = consumerOf(Parsed, Access);
    Call.Callee = Method->getDefinition() ? Method->getDefinition() : Method;
    passByReference(Access, Call);
  }

  /// The library's functions take a reference to use one object, and may return it.
  void passByReference(const Use &From, const Consumer &To) {
    if (!isFollowable(Parsed, *To.Callee)) {
      if (!To.Callee->isDefaulted() && !Parsed.sources().isInSystemHeader(To.Callee->getLocation()))
        return block(Reason::OpaqueCall, quoted(*To.Callee), From);
      if (To.expression() && To.expression()->isGLValue())
        lvalue(From.at(To.expression()));
      else if (To.expression() && To.expression()->getType()->isPointerType())
        address(From.at(To.expression()));
    } else if (To.Parameter) {
      forEachUse(*To.Parameter, From, &ElementWalk::lvalue);
    } else {
      forEachStatement(*To.Callee->getBody(), [&](const Stmt &Each) {
        if (const auto *This = dyn_cast<CXXThisExpr>(&Each))
          address({This, To.Callee, From.Path, From.Recast});
      });
    }
  }

  void passAddress(const Use &From, const Consumer &To) {
    const auto *Call = To.as<CallExpr>();
    std::string Name = To.Callee->getNameAsString();
    if (belongsToRuntime(*To.Callee))
      return block(Reason::Rewritten, Array.quotedName(), From);
    if (StringRef Kind = descriptorIn(Name); !Kind.empty())
      return block(Reason::Descriptor, Kind + " (" + Name + ")", From);
    if (Call && To.Parameter && isFollowable(Parsed, *To.Callee))
      return forEachUse(*To.Parameter, From, &ElementWalk::holder);
    if (!Call || !To.Parameter || isFollowable(Parsed, *To.Callee))
      return block(Reason::OpaqueCall, quoted(*To.Callee), From);

    if (Name == "__cvta_generic_to_shared" || Name == "__nvvm_get_smem_pointer")
      return address(From.at(Call));
    if (touchesOneObject(Name))
      return keepWhole(objectOf(Parsed, To.Parameter->getType()->getPointeeType()), From);
    if (Name == "load_matrix_sync" || Name == "store_matrix_sync")
      return passTile(From, To);
    std::optional<unsigned> Bytes =
        Call->getNumArgs() > 2 ? constant(*Call->getArg(2)) : std::nullopt;
    if (Name == "__pipeline_memcpy_async")
      return keepWhole({Bytes.value_or(WidestAccess), Bytes.value_or(WidestAccess)}, From);
    if (Name == "memcpy_async" && Call->getNumArgs() == 4 &&
        StringRef(To.Callee->getQualifiedNameAsString()).starts_with("cuda::"))
      return passToAsynchronousCopy(From, To);
    if ((Name != "memcpy" && Name != "memset") || !Bytes || *Bytes > ElementBytes)
      block(Reason::OpaqueCall, quoted(*To.Callee), From);
  }

  std::optional<unsigned> constant(const Expr &Value) const {
    Expr::EvalResult Result;
    if (!Value.EvaluateAsInt(Result, Parsed.context()) || !Result.Val.getInt().isStrictlyPositive())
      return std::nullopt;
    return Result.Val.getInt().getLimitedValue(1U << 20);
  }

  /// One thread's copy may span elements only if `cuda::aligned_size_t` promises that it is aligned.
  void passToAsynchronousCopy(const Use &From, const Consumer &To) {
    const Expr *Size = To.as<CallExpr>()->getArg(2)->IgnoreUnlessSpelledInSource();
    if (const auto *Name = dyn_cast<DeclRefExpr>(Size))
      if (const auto *Variable = dyn_cast<VarDecl>(Name->getDecl());
          Variable && Variable->getType().isConstQualified() && Variable->hasInit() &&
          !isa<ParmVarDecl>(Variable))
        Size = Variable->getInit();
    const auto *Aligned =
        dyn_cast_or_null<ClassTemplateSpecializationDecl>(Size->getType()->getAsRecordDecl());
    Expr::EvalResult Result;
    if (!Size->EvaluateAsRValue(Result, Parsed.context()) ||
        !(Aligned ? Aligned->getName() == "aligned_size_t" : Result.Val.isInt()))
      return block(Reason::OpaqueCall, quoted(*To.Callee) + " with a size that may vary", From);
    auto Bytes = unsigned(
        (Aligned ? Result.Val.getStructField(0) : Result.Val).getInt().getLimitedValue(UINT_MAX));
    unsigned Alignment = Aligned ? Aligned->getTemplateArgs()[0].getAsIntegral().getZExtValue() : 1;
    if (Bytes > ElementBytes && (Bytes > Alignment || !llvm::isPowerOf2_32(Bytes)))
      return block(Reason::OpaqueCall, quoted(*To.Callee) + " for more than one granule", From);
    keepWhole({Bytes, Bytes}, From);
  }

  /// Padding can follow a tile's rows if the leading dimension is a constant in the array's scope.
  void passTile(const Use &From, const Consumer &To) {
    const Expr *Leading = To.as<CallExpr>()->getArg(2);
    std::optional<unsigned> Elements = constant(*Leading);
    unsigned Size = objectOf(Parsed, To.Parameter->getType()->getPointeeType()).Bytes;
    if (!Elements || !Leading->isIntegerConstantExpr(Parsed.context()) ||
        Array.Kind != Storage::Declared || Size != Array.Sizes.Element || !From.Path.empty() ||
        !llvm::is_contained(Array.Users, From.Function))
      return block(Reason::OpaqueCall,
                   quoted(*To.Callee) + " with a leading dimension that must stay", From);
    Found.TilePitches.insert(*Elements * Size);
    Found.Changes.push_back({ChangeKind::Pitch, &Array, From.Path, From.Function, Leading});
  }

  void passToAssembly(const Use &From, const Expr &Operand, const GCCAsmStmt &Assembly) {
    std::string Text = Assembly.generateAsmString(Parsed.context());
    if (StringRef Kind = descriptorIn(Text); !Kind.empty())
      return block(Reason::Descriptor, Kind, From);
    if (convertsAddress(Text) && Assembly.getNumOutputs() == 1)
      if (const auto *Output = dyn_cast<DeclRefExpr>(Assembly.getOutputExpr(0)->IgnoreParens()))
        if (const auto *Variable = dyn_cast<VarDecl>(Output->getDecl());
            Variable && Variable->hasLocalStorage() && !Variable->getType()->isReferenceType())
          return forEachUse(*Variable, From, &ElementWalk::holder);

    std::optional<AssemblyAccess> Access = sharedAccessIn(Text);
    unsigned Outputs = Assembly.getNumOutputs();
    if (!Access || Access->Operand < Outputs ||
        Assembly.getInputExpr(Access->Operand - Outputs) != &Operand)
      return block(Reason::Assembly, "it is not one known instruction at the element's address",
                   From);
    keepWhole({Access->Bytes, Access->Bytes}, From);
  }

  const Unit &Parsed;
  const SharedArray &Array;
  unsigned ElementBytes;
  llvm::DenseSet<std::pair<const Expr *, const FunctionDecl *>> Visited;
  Uses Found;
};

} // namespace

Uses followElement(const Unit &Parsed, const SharedArray &Array, const Use &Lvalue) {
  ElementWalk Walk(Parsed, Array, Lvalue.Node->getType());
  Walk.lvalue(Lvalue);
  return Walk.take();
}

Uses followAddress(const Unit &Parsed, const SharedArray &Array, const Use &Address) {
  QualType Type = Address.Node->getType();
  ElementWalk Walk(Parsed, Array,
                   Type->isPointerType() ? Type->getPointeeType() : Parsed.context().CharTy);
  Walk.address(Address);
  return Walk.take();
}

} // namespace warpfit
