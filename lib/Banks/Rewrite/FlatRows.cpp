// The subscripts of a flat array, written again as a row and a column.

#include "Widening.h"

#include "Uses/Walk.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

using namespace clang;

constexpr unsigned MaxDepth = 16;
constexpr int64_t MaxFactor = 1 << 20;

/// A subscript as constants times other values.
struct Sum {
  /// The value is null in a constant term.
  SmallVector<std::pair<const Expr *, int64_t>> Terms;
};

class Reader {
public:
  /// A term whose factor is a multiple of `Width` stays whole. With 0, every product does.
  Reader(const Unit &Parsed, int64_t Width) : Parsed(Parsed), Width(Width) {}

  Sum read(const Expr &Written, int64_t Factor = 1, unsigned Depth = 0) const {
    const Expr &Value = *Written.IgnoreParenImpCasts();
    if (std::optional<int64_t> Number = constant(Value))
      return {{{nullptr, *Number * Factor}}};
    Sum Whole = {{{&Value, Factor}}};
    if (isRow(Factor) || Depth > MaxDepth || std::abs(Factor) > MaxFactor)
      return Whole;
    Sum Parts = partsOf(Value, Factor, Depth + 1);
    bool HasRow = llvm::any_of(Parts.Terms, [&](const auto &Each) {
      return (Each.first || Depth == 0) && isRow(Each.second);
    });
    return HasRow ? Parts : Whole;
  }

  bool isRow(int64_t Factor) const {
    return Width == 0 ? std::abs(Factor) > 1 : Factor % Width == 0;
  }

private:
  std::optional<int64_t> constant(const Expr &Value) const {
    Expr::EvalResult Result;
    if (!Value.EvaluateAsInt(Result, Parsed.context()))
      return std::nullopt;
    int64_t Number = Result.Val.getInt().extOrTrunc(32).getSExtValue();
    return std::abs(Number) <= MaxFactor ? std::optional(Number) : std::nullopt;
  }

  /// Null unless it is a local that keeps its first value, and is as wide as an offset.
  const VarDecl *namedValue(const Expr &Value) const {
    const auto *Name = dyn_cast<DeclRefExpr>(&Value);
    const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
    if (!Variable || !Variable->isLocalVarDecl() || !Variable->hasInit() ||
        !Variable->getType()->isIntegerType() ||
        Parsed.context().getTypeSize(Variable->getType()) < 32 ||
        Variable->getInit()->HasSideEffects(Parsed.context(), /*IncludePossibleEffects=*/false))
      return nullptr;
    return llvm::all_of(Parsed.index().referencesTo(*Variable),
                        [&](const Reference &Each) {
                          return consumerOf(Parsed, {Each.Expression, Each.Function})
                              .isCast(CK_LValueToRValue);
                        })
               ? Variable
               : nullptr;
  }

  Sum partsOf(const Expr &Value, int64_t Factor, unsigned Depth) const {
    if (const VarDecl *Variable = namedValue(Value))
      return read(*Variable->getInit(), Factor, Depth);
    const auto *Operation = dyn_cast<BinaryOperator>(&Value);
    if (!Operation)
      return {};
    const Expr &Left = *Operation->getLHS(), &Right = *Operation->getRHS();
    if (Operation->isAdditiveOp()) {
      Sum Own = read(Left, Factor, Depth);
      Sum Other = read(Right, Operation->getOpcode() == BO_Add ? Factor : -Factor, Depth);
      llvm::append_range(Own.Terms, Other.Terms);
      return Own;
    }
    std::optional<int64_t> First = constant(Left), Second = constant(Right);
    if (Operation->getOpcode() == BO_Mul && (First || Second))
      return read(Second ? Left : Right, Factor * Second.value_or(First.value_or(0)), Depth);
    if (Operation->getOpcode() == BO_Shl && Second && *Second >= 0 && *Second < 20)
      return read(Left, Factor * (1 << *Second), Depth);
    return {};
  }

  const Unit &Parsed;
  int64_t Width;
};

/// Null for a use that is not `array[index]`.
const ArraySubscriptExpr *subscriptOf(const Unit &Parsed, const Occurrence<Expr> &Root) {
  Consumer Decay = consumerOf(Parsed, {Root.Expression, Root.Function});
  return Decay.isCast(CK_ArrayToPointerDecay)
             ? consumerOf(Parsed, {Decay.expression(), Root.Function}).as<ArraySubscriptExpr>()
             : nullptr;
}

/// On one line, with its macros expanded.
std::string printed(const Unit &Parsed, const Expr &Value) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Value.printPretty(Out, nullptr, Parsed.context().getPrintingPolicy(), 0, " ");
  return Text;
}

/// With `Carries`, the column may be any number, and is divided.
std::string indexFor(const Unit &Parsed, const Expr &Index, int64_t Width, int64_t Pad,
                     bool Carries) {
  Reader Terms(Parsed, Width);
  Sum Parts = Terms.read(Index);
  SmallVector<std::string> Row, Column;
  for (auto [Value, Factor] : Parts.Terms) {
    bool IsRow = Terms.isRow(Factor);
    std::string Number = std::to_string(IsRow ? Factor / Width : Factor);
    (IsRow ? Row : Column)
        .push_back(Value ? "int(" + printed(Parsed, *Value) + ") * " + Number : Number);
  }
  auto Joined = [](ArrayRef<std::string> All) {
    return All.empty() ? "0" : llvm::join(All, " + ");
  };
  // A subscript without a row may have one that only the compiler sees.
  std::string Text =
      Carries || Row.empty()
          ? llvm::formatv("warpfit::padded<{0}, {1}>({2}, {3})", Width, Pad, Joined(Row),
                          Joined(Column))
                .str()
          : llvm::formatv("({0}) * {1} + ({2})", Joined(Row), Width + Pad, Joined(Column)).str();
  // nvcc would warn of the variables and constants that only the old index names.
  return "(false ? int(" + printed(Parsed, Index) + ") : " + Text + ")";
}

} // namespace

std::set<unsigned> factorsOf(const Unit &Parsed, const SharedArray &Array) {
  std::set<unsigned> Factors;
  for (const Occurrence<Expr> &Root : Array.Roots) {
    const ArraySubscriptExpr *Subscript = subscriptOf(Parsed, Root);
    if (!Subscript)
      return {};
    for (auto [Value, Factor] : Reader(Parsed, 0).read(*Subscript->getIdx()).Terms)
      if (Value && std::abs(Factor) <= MaxFactor)
        Factors.insert(std::abs(Factor));
  }
  return Factors;
}

llvm::Error widenSubscripts(const Unit &Parsed, const SharedArray &Array, unsigned Width,
                            unsigned Pad, const std::set<Location> &Strays, EditSet &Edits) {
  EditSet Carried;
  for (const Occurrence<Expr> &Root : Array.Roots) {
    const ArraySubscriptExpr *Subscript = subscriptOf(Parsed, Root);
    if (!Subscript)
      return refuse(
          Parsed.refusal(Reason::Conflict, Array.quotedName(), Root.Expression->getExprLoc()));
    Location Where = Parsed.locate(Subscript->getExprLoc());
    std::string Index = indexFor(Parsed, *Subscript->getIdx(), Width, Pad, Strays.contains(Where));
    auto IsWritten = [&](const Expr &Part) {
      return !llvm::errorToBool(spanOf(Parsed, Part.getSourceRange(), "").takeError());
    };
    const Expr *Replaced = Subscript->getIdx();
    // A macro that is the whole subscript is written out.
    if (!IsWritten(*Replaced) || Subscript->getRBracketLoc().isMacroID()) {
      const auto *Around =
          dyn_cast_or_null<ParenExpr>(Parsed.index().bodyOf(*Root.Function).parentOf(*Subscript));
      Replaced = Around && !IsWritten(*Subscript) ? cast<Expr>(Around) : Subscript;
      Index = llvm::formatv("{0}[{1}]", printed(Parsed, *Root.Expression), Index).str();
    }
    llvm::Expected<Span> Old = spanOf(Parsed, Replaced->getSourceRange(), Array.quotedName());
    if (!Old)
      return Old.takeError();
    (StringRef(Index).contains("warpfit::") ? Carried : Edits).replace(*Old, Index);
  }
  Edits.merge(Carried);
  Edits.include(Parsed, "warpfit/shared.h", Carried);
  return llvm::Error::success();
}

} // namespace warpfit
