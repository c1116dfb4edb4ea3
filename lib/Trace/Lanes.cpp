#include "Lanes.h"

#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

#include <bit>

namespace warpfit {
namespace {

using namespace llvm;

/// Operands come as they are stored, with the width that gives them their sign.
struct Pair {
  uint64_t A;
  uint64_t B;
  unsigned Bits;

  int64_t signedA() const { return SignExtend64(A, Bits); }
  int64_t signedB() const { return SignExtend64(B, Bits); }
};

using LaneValues = std::array<uint64_t, WarpSize>;

/// Runs over all lanes in one call, since a trace spends most of its time here.
class Formula {
public:
  Formula(std::nullptr_t /*None*/) {}
  template <std::invocable<Pair> OneLane>
  Formula(OneLane /*Compute*/)
      : Run([](const LaneValues &A, const LaneValues &B, unsigned Bits, uint64_t Mask) {
          LaneValues Result;
          for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
            Result[Lane] = OneLane()({A[Lane], B[Lane], Bits}) & Mask;
          return Result;
        }) {}

  explicit operator bool() const { return Run != nullptr; }

  LaneValues (*Run)(const LaneValues &A, const LaneValues &B, unsigned Bits,
                    uint64_t Mask) = nullptr;
};

Formula arithmetic(unsigned Opcode) {
  switch (Opcode) {
  case Instruction::Add:
    return [](Pair X) { return X.A + X.B; };
  case Instruction::Sub:
    return [](Pair X) { return X.A - X.B; };
  case Instruction::Mul:
    return [](Pair X) { return X.A * X.B; };
  case Instruction::UDiv:
    return [](Pair X) { return X.B != 0 ? X.A / X.B : 0; };
  case Instruction::URem:
    return [](Pair X) { return X.B != 0 ? X.A % X.B : 0; };
  case Instruction::SDiv:
    return [](Pair X) { return X.signedB() > 0 ? uint64_t(X.signedA() / X.signedB()) : 0; };
  case Instruction::SRem:
    return [](Pair X) { return X.signedB() > 0 ? uint64_t(X.signedA() % X.signedB()) : 0; };
  case Instruction::Shl:
    return [](Pair X) { return X.A << (X.B % 64); };
  case Instruction::LShr:
    return [](Pair X) { return X.A >> (X.B % 64); };
  case Instruction::AShr:
    return [](Pair X) { return uint64_t(X.signedA() >> (X.B % 64)); };
  case Instruction::And:
    return [](Pair X) { return X.A & X.B; };
  case Instruction::Or:
    return [](Pair X) { return X.A | X.B; };
  case Instruction::Xor:
    return [](Pair X) { return X.A ^ X.B; };
  case Instruction::SExt:
    return [](Pair X) { return uint64_t(X.signedA()); };
  default:
    return nullptr;
  }
}

Formula comparison(CmpInst::Predicate Predicate) {
  switch (Predicate) {
  case CmpInst::ICMP_EQ:
    return [](Pair X) -> uint64_t { return X.A == X.B; };
  case CmpInst::ICMP_NE:
    return [](Pair X) -> uint64_t { return X.A != X.B; };
  case CmpInst::ICMP_ULT:
    return [](Pair X) -> uint64_t { return X.A < X.B; };
  case CmpInst::ICMP_ULE:
    return [](Pair X) -> uint64_t { return X.A <= X.B; };
  case CmpInst::ICMP_UGT:
    return [](Pair X) -> uint64_t { return X.A > X.B; };
  case CmpInst::ICMP_UGE:
    return [](Pair X) -> uint64_t { return X.A >= X.B; };
  case CmpInst::ICMP_SLT:
    return [](Pair X) -> uint64_t { return X.signedA() < X.signedB(); };
  case CmpInst::ICMP_SLE:
    return [](Pair X) -> uint64_t { return X.signedA() <= X.signedB(); };
  case CmpInst::ICMP_SGT:
    return [](Pair X) -> uint64_t { return X.signedA() > X.signedB(); };
  default:
    return [](Pair X) -> uint64_t { return X.signedA() >= X.signedB(); };
  }
}

/// LLVM's intrinsics and libdevice's functions, without prefix and type.
Formula library(StringRef Name) {
  if (!Name.consume_front("llvm."))
    Name.consume_front("__nv_");
  return StringSwitch<Formula>(Name.rsplit(".i").first)
      .Cases({"smin", "min", "llmin"}, [](Pair X) { return X.signedA() < X.signedB() ? X.A : X.B; })
      .Cases({"smax", "max", "llmax"}, [](Pair X) { return X.signedA() < X.signedB() ? X.B : X.A; })
      .Cases({"umin", "ullmin"}, [](Pair X) { return std::min(X.A, X.B); })
      .Cases({"umax", "ullmax"}, [](Pair X) { return std::max(X.A, X.B); })
      .Cases({"mul24", "umul24"}, arithmetic(Instruction::Mul))
      .Case("abs", [](Pair X) { return X.signedA() < 0 ? 0 - uint64_t(X.signedA()) : X.A; })
      .Case("usub.sat", [](Pair X) { return X.A > X.B ? X.A - X.B : 0; })
      .Cases({"ctpop", "popc"}, [](Pair X) { return uint64_t(std::popcount(X.A)); })
      .Cases({"ctlz", "clz"}, [](Pair X) { return uint64_t(X.Bits - std::bit_width(X.A)); })
      .Case("ffs", [](Pair X) { return X.A != 0 ? uint64_t(std::countr_zero(X.A)) + 1 : 0; })
      .Cases({"bitreverse", "brev"}, [](Pair X) { return reverseBits(X.A) >> (64 - X.Bits); })
      .Default(nullptr);
}

Formula formulaOf(const Instruction &Operation) {
  if (convertedAddress(Operation))
    return [](Pair X) { return X.A; };
  if (const auto *Compare = dyn_cast<ICmpInst>(&Operation))
    return comparison(Compare->getPredicate());
  if (const auto *Call = dyn_cast<CallBase>(&Operation))
    return library(Call->getCalledOperand()->getName());
  return arithmetic(Operation.getOpcode());
}

/// Whether an unknown shift of an operand only shifts the result.
bool keepsShift(const Instruction &Operation, const Lanes &A, const Lanes &B, uint32_t Active) {
  auto IsConstant = [&](const Lanes &Each) { return !Each.Shifted && Each.isUniform(Active); };
  switch (Operation.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
    return true;
  case Instruction::Or:
    return cast<PossiblyDisjointInst>(Operation).isDisjoint();
  case Instruction::Mul:
    return IsConstant(A) || IsConstant(B);
  case Instruction::Shl:
    return IsConstant(B);
  default:
    return Operation.isCast() || convertedAddress(Operation);
  }
}

unsigned bitsOf(const Type &Of) {
  return Of.isIntegerTy() ? std::min(Of.getIntegerBitWidth(), 64U) : 64;
}

Lanes choose(const Lanes &Condition, const Lanes &IfTrue, const Lanes &IfFalse, uint32_t Active) {
  uint32_t Decided = Condition.decided(), False = 0;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    False |= uint32_t(Condition.Values[Lane] == 0) << Lane;
  Lanes Result = IfTrue;
  Result.assign(IfFalse, Active & Decided & False);
  if (Condition.isUniform(Active))
    Result.join(IfFalse, Active & ~Decided);
  else
    Result.Known &= Decided;
  Result.HasData |= Condition.HasData;
  return Result;
}

bool cuts(const Instruction &Operation) {
  return is_contained({Instruction::And, Instruction::LShr, Instruction::URem, Instruction::SRem},
                      Operation.getOpcode());
}

/// What stands in for data in an operation that keeps an address regular. An operation that cuts
/// the data down gets all of its bits, and any other a number that reaches each bank once.
std::optional<Lanes> sampleFor(const Instruction &Operation, const Lanes &Other, uint32_t Active,
                               uint64_t Seed) {
  if ((Other.Known & Active) != Active)
    return std::nullopt;
  if (cuts(Operation))
    return Lanes::sample(
        Seed, maskTrailingOnes<uint64_t>(bitsOf(*Operation.getType()) -
                                         (Operation.getOpcode() == Instruction::SRem ? 1 : 0)));
  bool IsRegular = is_contained(
      {Instruction::Add, Instruction::Sub, Instruction::Or, Instruction::Mul, Instruction::Shl},
      Operation.getOpcode());
  return IsRegular ? std::optional(Lanes::sample(Seed)) : std::nullopt;
}

/// SplitMix64, which needs no state.
uint64_t scrambled(uint64_t Number) {
  uint64_t Bits = (Number + 1) * 0x9e3779b97f4a7c15;
  Bits = (Bits ^ Bits >> 30) * 0xbf58476d1ce4e5b9;
  Bits = (Bits ^ Bits >> 27) * 0x94d049bb133111eb;
  return Bits ^ Bits >> 31;
}

/// An index that is loaded lies anywhere in a large array.
constexpr uint64_t DataMask = 0xfffff;

Lanes sampleLoad(const LoadInst &Load, const Lanes &Address, uint32_t Active, uint64_t Seed) {
  const Value *Object = getUnderlyingObject(Load.getPointerOperand(), 0);
  uint64_t Mask = DataMask & maskTrailingOnes<uint64_t>(bitsOf(*Load.getType()));
  if (isa<AllocaInst>(Object))
    return Lanes::sample(Seed, Mask);
  if (!Address.isUniform(Active)) {
    Lanes Result{.Known = AllLanes, .HasData = true};
    for (auto [Own, From] : zip(Result.Values, Address.Values))
      Own = scrambled(From) & Mask;
    return Result;
  }
  if (Load.getType()->isPointerTy())
    return Lanes::all(0);
  return Lanes::someSize(Address.Values[std::countr_zero(Active)]);
}

} // namespace

Lanes Lanes::sample(uint64_t Seed, uint64_t Mask) {
  Lanes Result{.Known = AllLanes, .HasData = true};
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    Result.Values[Lane] = scrambled((Seed * WarpSize) + Lane) & Mask;
  return Result;
}

bool Lanes::isUniform(uint32_t Active) const {
  if ((Known & Active) != Active)
    return false;
  for (uint32_t Rest = Active; Rest != 0; Rest &= Rest - 1)
    if (Values[std::countr_zero(Rest)] != Values[std::countr_zero(Active)])
      return false;
  return true;
}

void Lanes::assign(const Lanes &From, uint32_t Active) {
  if ((Known & ~Active) == 0) {
    *this = From;
    Known &= Active;
    return;
  }
  for (uint32_t Rest = Active; Rest != 0; Rest &= Rest - 1)
    Values[std::countr_zero(Rest)] = From.Values[std::countr_zero(Rest)];
  Known = (Known & ~Active) | (From.Known & Active);
  Shifted |= From.Shifted && Active != 0;
  HasData |= From.HasData && Active != 0;
  HasPattern |= From.HasPattern && Active != 0;
}

void Lanes::join(const Lanes &Other, uint32_t Active) {
  if (Active == 0)
    return;
  HasData |= Other.HasData;
  Lanes Difference{.Known = Known & Other.Known};
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    Difference.Values[Lane] = uint32_t(Values[Lane] - Other.Values[Lane]);
  if (Difference.isUniform(Active))
    Shifted |= Other.Shifted || Difference.Values[std::countr_zero(Active)] != 0;
  else
    Known &= ~Active;
}

Lanes evaluate(const Instruction &Operation, ArrayRef<const Lanes *> Operands, uint32_t Active,
               uint64_t Seed) {
  if (isa<SelectInst>(Operation))
    return choose(*Operands[0], *Operands[1], *Operands[2], Active);

  auto IsUniform = [&](const Lanes *Each) { return Each->isUniform(Active); };
  auto Opaque = [&] {
    bool SameInAllLanes = !Operands.empty() && all_of(Operands, IsUniform) &&
                          (isa<LoadInst>(Operation) || !Operation.mayReadOrWriteMemory());
    return SameInAllLanes ? Lanes::someUniform()
                          : Lanes{.HasData = isa<LoadInst>(Operation) ||
                                             any_of(Operands, std::mem_fn(&Lanes::HasData))};
  };
  Formula Compute = Operands.empty() ? Formula(nullptr) : formulaOf(Operation);
  if (!Compute)
    return Opaque();
  std::array<const Lanes *, 2> Inputs = {Operands.front(), Operands[Operands.size() > 1 ? 1 : 0]};
  std::optional<Lanes> Sample;
  for (unsigned Side : {0, 1}) {
    const Lanes &Own = *Inputs[Side];
    // A sum of samples is small, and so says nothing of the bits that a cut keeps.
    if (Own.isData(Active) || (cuts(Operation) && Own.HasData && !Own.HasPattern))
      Sample = sampleFor(Operation, *Inputs[1 - Side], Active, Seed);
    if (Sample) {
      Inputs[Side] = &*Sample;
      break;
    }
  }
  const Lanes &A = *Inputs[0], &B = *Inputs[1];
  Lanes Result{.Known = A.Known & B.Known,
               .Shifted = A.Shifted || B.Shifted,
               .HasData = A.HasData || B.HasData};
  Result.HasPattern = Result.HasData && (A.showsPattern(Active) || B.showsPattern(Active));
  if (Result.Shifted && !keepsShift(Operation, A, B, Active))
    return Opaque();

  unsigned Bits = bitsOf(*Operation.getOperand(0)->getType());
  auto Mask = maskTrailingOnes<uint64_t>(bitsOf(*Operation.getType()));
  if ((Result.Known & Active) != 0)
    Result.Values = Compute.Run(A.Values, B.Values, Bits, Mask);
  return Result;
}

Lanes evaluateWithSamples(const Instruction &Operation, ArrayRef<const Lanes *> Operands,
                          uint32_t Active, uint64_t Seed) {
  if (const auto *Load = dyn_cast<LoadInst>(&Operation))
    return sampleLoad(*Load, *Operands[0], Active, Seed);
  auto Mask = maskTrailingOnes<uint64_t>(bitsOf(*Operation.getType()));
  Lanes Result{.Known = AllLanes};
  for (const Lanes *Each : Operands) {
    Result.Known &= Each->Known;
    Result.Shifted |= Each->Shifted;
    Result.HasData |= Each->HasData;
    Result.HasPattern |= Each->HasPattern;
  }
  Formula Compute = Operands.empty() ? Formula(nullptr) : formulaOf(Operation);
  if ((Result.Known & Active) != Active || (!Compute && !isa<SelectInst>(Operation)))
    return Lanes::sample(Seed, DataMask & Mask);
  unsigned Bits = bitsOf(*Operation.getOperand(0)->getType());
  const Lanes &A = *Operands.front(), &B = *Operands[Operands.size() > 1 ? 1 : 0];
  if (Compute)
    Result.Values = Compute.Run(A.Values, B.Values, Bits, Mask);
  else
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      Result.Values[Lane] = Operands[A.Values[Lane] != 0 ? 1 : 2]->Values[Lane];
  // Few threads have one given id, whatever that is.
  if (const auto *Test = dyn_cast<ICmpInst>(&Operation); Test && Test->isEquality())
    Result.Shifted &= !Result.HasPattern;
  return Result;
}

} // namespace warpfit
