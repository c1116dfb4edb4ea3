#include "Widening.h"

#include "warpfit/Stored/Marks.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

using namespace clang;

/// Null if a typedef holds it.
const Expr *lastBoundOf(const SharedArray &Array) {
  TypeLoc Type = Array.Variable->getTypeSourceInfo()->getTypeLoc();
  ArrayTypeLoc Last;
  for (size_t Rank = 0; Rank < Array.Strides.size(); ++Rank) {
    Last = Type.getUnqualifiedLoc().getAs<ArrayTypeLoc>();
    if (!Last)
      return nullptr;
    Type = Last.getElementLoc();
  }
  return Last.getSizeExpr();
}

bool bindsLooserThanSum(const Expr &Bound) {
  const Expr *Written = Bound.IgnoreImplicit();
  const auto *Operation = dyn_cast<BinaryOperator>(Written);
  return isa<AbstractConditionalOperator>(Written) ||
         (Operation && !Operation->isAdditiveOp() && !Operation->isMultiplicativeOp());
}

/// In elements.
unsigned padOf(const Layout &Arrangement, unsigned ElementBytes) {
  return Arrangement.isPlain() ? 0 : Arrangement.as<Padding>()->By / ElementBytes;
}

/// A pad for each instantiation of a template.
llvm::Expected<std::string> padByShape(const Unit &Parsed, const Assignment &Assigned) {
  llvm::Expected<WrittenType> Type = WrittenType::of(Parsed, *Assigned.Arrays.front()->Variable);
  if (!Type)
    return Type.takeError();
  std::string Choice;
  for (const auto &[Sizes, Arrangement] : Assigned.Layouts)
    if (!Arrangement.isPlain())
      Choice += llvm::formatv(
          "sizeof({0}) == {1} && sizeof({2}) == {3} && sizeof({4}) == {5} ? {6} : ", Type->Element,
          Sizes.Element, Type->pointee(), Sizes.Row, Type->whole(), Sizes.Total,
          padOf(Arrangement, Sizes.Element));
  return "(" + Choice + "0)";
}

llvm::Error widenFlat(const Unit &Parsed, const Assignment &Assigned, const Span &Bound,
                      EditSet &Edits) {
  const SharedArray &First = *Assigned.Arrays.front();
  const Padding *Rows = Assigned.Layouts.begin()->second.as<Padding>();
  if (!Rows || !llvm::all_equal(llvm::make_second_range(Assigned.Layouts)))
    return refuse(Parsed.refusal(Reason::Conflict, First.quotedName(), Bound.Start));
  unsigned Width = Rows->Every / First.Sizes.Element, Pad = Rows->By / First.Sizes.Element;
  Edits.wrap(Bound, "(", llvm::formatv(") / {0} * ({0} + {1})", Width, Pad));
  for (const SharedArray *Each : Assigned.Arrays)
    if (llvm::Error Failure = widenSubscripts(Parsed, *Each, Width, Pad, Assigned.Strays, Edits))
      return Failure;
  return llvm::Error::success();
}

} // namespace

std::set<unsigned> rowsOf(const Unit &Parsed, const SharedArray &Array) {
  if (Array.Kind != Storage::Declared || Array.Blocked || !lastBoundOf(Array))
    return {};
  if (Array.Strides.size() > 1)
    return {Array.Strides.end()[-2]};
  std::set<unsigned> Rows;
  for (unsigned Factor : factorsOf(Parsed, Array))
    if (unsigned Bytes = Factor * Array.Sizes.Element;
        Bytes > 2 * BankBytes && Bytes < Array.Sizes.Total && Array.Sizes.Total % Bytes == 0)
      Rows.insert(Bytes);
  return Rows;
}

llvm::Error addWidening(const Unit &Parsed, const Assignment &Assigned, EditSet &Edits) {
  const SharedArray &First = *Assigned.Arrays.front();
  const Expr &Last = *lastBoundOf(First);
  llvm::Expected<Span> Bound = spanOf(Parsed, Last.getSourceRange(), First.quotedName());
  if (!Bound)
    return Bound.takeError();
  if (First.Strides.size() == 1)
    return widenFlat(Parsed, Assigned, *Bound, Edits);

  std::set<unsigned> Pads;
  for (const auto &[Sizes, Arrangement] : Assigned.Layouts)
    Pads.insert(padOf(Arrangement, Assigned.isByShape() ? Sizes.Element : First.Sizes.Element));
  if (Pads.size() > 1) {
    llvm::Expected<std::string> Pad = padByShape(Parsed, Assigned);
    if (Pad)
      Edits.wrap(*Bound, "(", ") + " + *Pad);
    return Pad.takeError();
  }
  std::string Marked = std::to_string(*Pads.begin()) + " " + marks::Padding.str();
  // With the number in front, `restore` knows that the parentheses are not the user's.
  if (bindsLooserThanSum(Last))
    Edits.wrap(*Bound, Marked + " + (", ")");
  else
    Edits.wrap(*Bound, "", " + " + Marked);
  return llvm::Error::success();
}

} // namespace warpfit
