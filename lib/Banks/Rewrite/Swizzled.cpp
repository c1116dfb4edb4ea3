#include "Swizzled.h"

#include "Uses/Walk.h"

#include "warpfit/Frontend/Tokens.h"
#include "warpfit/Stored/Marks.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

using namespace clang;

/// `warpfit::Swizzled` keeps a pointer and a number in each row.
constexpr unsigned ShortestRow = 13;

std::string commentOn(const SharedArray &Array, const Swizzle &Own) {
  const XorField &First = std::ranges::min(Own.Fields, {}, &XorField::To);
  unsigned Line = std::ranges::min(Own.Fields, {}, &XorField::From).From;
  return llvm::formatv(" {0} the {1}-byte pieces of each {2} bytes lie in another order. Assign "
                       "through {3}.write(). */",
                       marks::Swizzle, 1U << First.To, 1U << Line, Array.Name);
}

/// `float tile[N];` and no more, apart from specifiers that are not part of the type.
llvm::Error redeclare(const Unit &Parsed, const SharedArray &Array, const Layout &Arrangement,
                      EditSet &Edits) {
  const VarDecl &Variable = *Array.Variable;
  QualType Element = Parsed.context().getBaseElementType(Variable.getType());
  SourceLocation Start = Variable.getTypeSpecStartLoc(), End = Variable.getEndLoc();
  Refusal Unsupported =
      Parsed.refusal(Reason::Declaration, Array.quotedName(), Variable.getLocation());
  if (Element.hasQualifiers() || Variable.getLocation().isMacroID() || End.isMacroID() ||
      !Element->isScalarType() ||
      llvm::any_of(llvm::drop_end(Array.Strides), [](unsigned Each) { return Each < ShortestRow; }))
    return refuse(Unsupported);

  Span Type, Name, Whole;
  if (llvm::Error Failure =
          spanOf(Parsed, {Start, Variable.getTypeSpecEndLoc()}, Array.quotedName()).moveInto(Whole))
    return Failure;
  TypeLoc Leaf = Variable.getTypeSourceInfo()->getTypeLoc();
  while (auto Outer = Leaf.getAs<ArrayTypeLoc>())
    Leaf = Outer.getElementLoc();
  if (llvm::Error Failure =
          spanOf(Parsed, Leaf.getSourceRange(), Array.quotedName()).moveInto(Type))
    return Failure;
  if (llvm::Error Failure =
          spanOf(Parsed, Variable.getLocation(), Array.quotedName()).moveInto(Name))
    return Failure;
  StringRef Gap = Type.after().through(Name.before()).text();
  Span Bounds = Name.after().through(Whole), Semicolon = Whole.between(Whole.End, Whole.End + 1);
  if (Type.End > Name.Begin || Whole.End < Name.End || !Gap.trim(" \t").empty() ||
      !Bounds.text().starts_with("[") || Semicolon.text() != ";" ||
      namesIn(Parsed, Type.characters()).contains("__shared__"))
    return refuse(Unsupported);
  Edits.wrap(Type, "warpfit::Swizzled<", "");
  Edits.replace(Type.after().through(Name), "");
  Edits.replace(Semicolon, ", " + Arrangement.spelling() + ">" + Gap + Name.text() + ";" +
                               commentOn(Array, *Arrangement.as<Swizzle>()));
  return llvm::Error::success();
}

/// Whether the root is the start of a write. It is refused unless it is that, or starts a read.
llvm::Expected<bool> isWritten(const Unit &Parsed, Use At) {
  auto Refuse = [&](StringRef How) {
    return refuse(Parsed.refusal(Reason::Escapes, How, At.Node->getExprLoc()));
  };
  while (At.Node->getType()->isArrayType()) {
    Consumer Decay = consumerOf(Parsed, At);
    const Expr *Next = Decay.isCast(CK_ArrayToPointerDecay)
                           ? consumerOf(Parsed, At.at(Decay.expression())).as<ArraySubscriptExpr>()
                           : nullptr;
    if (!Next)
      return Refuse("taken to a row");
    At = At.at(Next);
  }
  Consumer To = consumerOf(Parsed, At);
  if (To.modifies())
    return true;
  while (To.passesThrough())
    To = consumerOf(Parsed, At.at(To.expression()));
  if (To.isCast(CK_LValueToRValue) || (To.Callee && To.Operand->getType().isConstQualified()))
    return false;
  return Refuse("taken to an element");
}

} // namespace

bool suitsSwizzled(const Layout &Arrangement, const Shape &Sizes) {
  return Arrangement.as<Swizzle>() && !Arrangement.isPlain() &&
         Arrangement.keepsWhole(Sizes.Element, Sizes.Element) &&
         Arrangement.storage(Sizes.Total) == Sizes.Total && Sizes.Total % WidestAccess == 0;
}

llvm::Error addSwizzled(const Unit &Parsed, const Assignment &Assigned, Scope &Source) {
  Scope Own;
  for (const SharedArray *Array : Assigned.Arrays) {
    if (llvm::Error Failure =
            redeclare(Parsed, *Array, Assigned.Layouts.begin()->second, Own.Edits))
      return Failure;
    for (const Occurrence<Expr> &Root : Array->Roots) {
      if (unevaluatedOperandAround(Parsed, Root))
        continue;
      llvm::Expected<bool> Writes = isWritten(Parsed, {Root.Expression, Root.Function});
      if (!Writes)
        return Writes.takeError();
      if (!*Writes)
        continue;
      llvm::Expected<Span> Name =
          spanOf(Parsed, Root.Expression->getSourceRange(), Array->quotedName());
      if (!Name)
        return Name.takeError();
      if (!Name->text().ends_with(Array->Name))
        return refuse(Parsed.refusal(Reason::Macro, Array->quotedName(), Name->Start));
      Own.Edits.wrap(*Name, "", ".write()");
    }
  }
  for (const Change &Needed : Assigned.Found->Changes)
    if (Needed.Kind == ChangeKind::SplitIndex)
      if (llvm::Error Failure = applyChange(Parsed, Assigned, Needed, Own))
        return Failure;
  Source.Edits.merge(Own.Edits);
  Source.Edits.include(Parsed, "warpfit/swizzled.h", Own.Edits);
  return llvm::Error::success();
}

} // namespace warpfit
