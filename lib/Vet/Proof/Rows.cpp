#include "Rows.h"

#include "Granules.h"

#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/PatternMatch.h"

namespace warpfit {
namespace {

using namespace llvm;
using namespace PatternMatch;

constexpr unsigned MaxDepth = 24;
/// A number past this is no offset into shared memory, and keeps the sums below from overflowing.
constexpr int64_t Far = 1 << 24;

/// Bytes, as rows and the least and the most that is left.
struct Parts {
  Row Rows;
  int64_t Least = 0;
  int64_t Most = 0;
  /// All that is left, and the distance between rows, are multiples of this.
  int64_t Multiple = 0;
  unsigned Starts = 0;
  /// A division without a sign is right only for the whole index, which is never negative.
  bool MustBeWhole = false;

  void add(const Parts &Other) {
    append_range(Rows.Terms, Other.Rows.Terms);
    Least += Other.Least;
    Most += Other.Most;
    Multiple = std::gcd(Multiple, Other.Multiple);
    Starts += Other.Starts;
    MustBeWhole |= Other.MustBeWhole;
  }
};

Parts fixed(int64_t Bytes) { return {.Least = Bytes, .Most = Bytes, .Multiple = Bytes}; }

class Splitter {
public:
  Splitter(const GlobalVariable &Array, const Padding &Rows, const Ranges &Known,
           const BasicBlock &Block)
      : Array(Array), Rows(Rows), Pitch(Rows.Every + Rows.By), Known(Known), Block(Block) {}

  /// Of `Given` times `Scale`, modulo 2^32.
  Parts split(const Value &Given, int64_t Scale, unsigned Depth = 0) const {
    if (&Given == &Array)
      return {.Starts = Scale == 1 ? 1U : 2U};
    if (Depth > MaxDepth || std::abs(Scale) > Far)
      return unbounded();
    bool IsNumber = Given.getType()->isIntegerTy();
    if (const auto *Number = dyn_cast<ConstantInt>(&Given))
      return fixed(std::clamp<int64_t>(Number->getValue().sextOrTrunc(32).getSExtValue() * Scale,
                                       -Far, Far));
    if (IsNumber && Scale % Pitch == 0)
      return {.Rows = {{{&Given, Scale / Pitch}}}, .Multiple = Pitch};

    std::optional<Parts> Sum = ofOperands(Given, Scale, Depth + 1);
    if (!IsNumber || (Sum && (Sum->Starts != 0 || !Sum->Rows.Terms.empty())))
      return Sum.value_or(unbounded());
    // A condition may be on the value as a whole.
    return column(Given, Scale);
  }

private:
  static Parts unbounded() { return {.Least = -Far, .Most = Far, .Multiple = 1}; }

  int64_t multipleOf(const Value &Number, int64_t Scale) const {
    return Scale *
           (1 << std::min(computeKnownBits(&Number, Array.getDataLayout()).countMinTrailingZeros(),
                          Log2_32(WidestAccess)));
  }

  Parts column(const Value &Number, int64_t Scale) const {
    ConstantRange Range = Known.of(Number, Block).sextOrTrunc(Ranges::OffsetBits);
    if (Range.isEmptySet())
      return {};
    auto [Least, Most] = std::minmax(
        {Range.getSignedMin().getSExtValue() * Scale, Range.getSignedMax().getSExtValue() * Scale});
    return {.Least = std::clamp(Least, -Far, Far),
            .Most = std::clamp(Most, -Far, Far),
            .Multiple = multipleOf(Number, Scale)};
  }

  Parts ofStep(const GEPOperator &Step, unsigned Depth) const {
    const DataLayout &Data = Array.getDataLayout();
    Parts Sum = split(*Step.getPointerOperand(), 1, Depth);
    for (auto Index = gep_type_begin(Step); Index != gep_type_end(Step); ++Index)
      Sum.add(
          Index.isStruct()
              ? fixed(int64_t(
                    Data.getStructLayout(Index.getStructType())
                        ->getElementOffset(cast<ConstantInt>(Index.getOperand())->getZExtValue())))
              : split(*Index.getOperand(), int64_t(Index.getSequentialElementStride(Data)), Depth));
    return Sum;
  }

  /// `n + n / Width * Pad` is row `n / Width`, and what that division leaves.
  std::optional<Parts> ofCarry(const Value &Given, int64_t Scale) const {
    const Value *Number = nullptr, *Quotient = nullptr;
    uint64_t Width = 0, Pad = 1;
    if (!match(&Given,
               m_Add(m_Value(Number),
                     m_CombineOr(m_Mul(m_Value(Quotient), m_ConstantInt(Pad)), m_Value(Quotient)))))
      return std::nullopt;
    bool IsSigned = match(Quotient, m_AShr(m_Specific(Number), m_ConstantInt(Width)));
    if (IsSigned)
      Width = uint64_t(1) << (Width % Ranges::OffsetBits);
    if ((!IsSigned && !match(Quotient, m_UDiv(m_Specific(Number), m_ConstantInt(Width)))) ||
        Width * Scale != Rows.Every || Pad * Scale != Rows.By)
      return std::nullopt;
    int64_t Multiple = std::gcd(multipleOf(*Number, Scale), Rows.Every);
    return Parts{.Rows = {{{Quotient, 1}}},
                 .Most = Rows.Every - Multiple,
                 .Multiple = std::gcd(Multiple, Pitch),
                 .MustBeWhole = !IsSigned};
  }

  std::optional<Parts> ofOperands(const Value &Given, int64_t Scale, unsigned Depth) const {
    const auto *Step = dyn_cast<Operator>(&Given);
    auto IsWide = [](const Value *Each) {
      return Each->getType()->isPointerTy() ||
             (Each->getType()->isIntegerTy() &&
              Each->getType()->getIntegerBitWidth() >= Ranges::OffsetBits);
    };
    if (!Step || !IsWide(Step) || Step->getNumOperands() == 0 || !IsWide(Step->getOperand(0)))
      return std::nullopt;
    if (const auto *Address = dyn_cast<GEPOperator>(Step))
      return Scale == 1 ? ofStep(*Address, Depth) : unbounded();
    if (Instruction::isCast(Step->getOpcode()))
      return split(*Step->getOperand(0), Scale, Depth);
    if (std::optional<Parts> Carried = ofCarry(Given, Scale))
      return Carried;

    const Value *First = nullptr, *Second = nullptr;
    const APInt *Factor = nullptr;
    if (match(Step, m_c_Mul(m_Value(First), m_APInt(Factor))))
      return split(*First, Scale * Factor->sextOrTrunc(32).getSExtValue(), Depth);
    if (match(Step, m_Shl(m_Value(First), m_APInt(Factor))) && Factor->ult(Ranges::OffsetBits))
      return split(*First, Scale * (int64_t(1) << Factor->getZExtValue()), Depth);
    bool Subtracts = match(Step, m_Sub(m_Value(First), m_Value(Second)));
    if (!Subtracts && !match(Step, m_Add(m_Value(First), m_Value(Second))))
      return std::nullopt;
    Parts Sum = split(*First, Scale, Depth);
    Sum.add(split(*Second, Subtracts ? -Scale : Scale, Depth));
    return Sum;
  }

  const GlobalVariable &Array;
  const Padding &Rows;
  int64_t Pitch;
  const Ranges &Known;
  const BasicBlock &Block;
};

/// C++ forbids a subscript to leave a declared row. In a flat array it may, so there a launch from
/// another source must not be able to make it.
LaunchSizes trustedFor(const GlobalVariable &Array, LaunchSizes Launches) {
  const auto *Outer = dyn_cast<ArrayType>(Array.getValueType());
  if (!Launches.AreAllInSight && !(Outer && Outer->getElementType()->isArrayTy()))
    Launches.Blocks.clear();
  return Launches;
}

} // namespace

RowFinder::RowFinder(const Function &Code, const GlobalVariable &Array, const LaunchSizes &Launches)
    : Array(Array), Trusted(trustedFor(Array, Launches)), Known(Code, Trusted) {}

std::optional<Row> RowFinder::rowOf(const Use &Address, const Padding &Rows) const {
  const auto &By = *cast<Instruction>(Address.getUser());
  std::optional<Extent> Touched = extentOf(Address);
  Parts Found = Splitter(Array, Rows, Known, *By.getParent()).split(*Address, 1);
  if (!Touched || Found.Starts != 1 || std::max(-Found.Least, Found.Most) >= Far)
    return std::nullopt;
  int64_t Pitch = Rows.Every + Rows.By, Alignment = Touched->Alignment;
  Found.Rows.Fixed = divideFloorSigned(Found.Least, Pitch);
  bool StaysAligned = Rows.By % Alignment == 0 || (Found.Multiple % Alignment == 0 &&
                                                   Array.getAlign().valueOrOne() >= Alignment);
  bool Fits = Found.Most - (Found.Rows.Fixed * Pitch) + int64_t(Touched->Bytes) <= Rows.Every;
  bool IsWhole = Found.Rows.Terms.size() == 1 && Found.Rows.Fixed == 0;
  return Fits && StaysAligned && (IsWhole || !Found.MustBeWhole) ? std::optional(Found.Rows)
                                                                 : std::nullopt;
}

} // namespace warpfit
