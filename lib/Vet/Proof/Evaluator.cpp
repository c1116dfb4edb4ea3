#include "Evaluator.h"

#include "Reach.h"

#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"

namespace warpfit {
namespace {

using namespace llvm;

constexpr unsigned OffsetBits = 32;

/// What an instruction has besides its opcode, its type and its operands.
void printModifiers(const Operator &Step, raw_ostream &Out) {
  if (const auto *Test = dyn_cast<CmpInst>(&Step))
    Out << Test->getPredicate();
  if (const auto *Floating = dyn_cast<FPMathOperator>(&Step))
    Out << Floating->getFastMathFlags();
  if (const auto *Part = dyn_cast<ExtractValueInst>(&Step))
    interleaveComma(Part->indices(), Out);
  if (const auto *Part = dyn_cast<InsertValueInst>(&Step))
    interleaveComma(Part->indices(), Out);
  if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&Step))
    interleaveComma(Shuffle->getShuffleMask(), Out);
  if (const auto *Address = dyn_cast<GEPOperator>(&Step))
    Out << Evaluator::nameOf(*Address->getSourceElementType());
  if (const auto *Cast = dyn_cast<PtrToIntOperator>(&Step))
    Out << Cast->getPointerAddressSpace();
  if (Step.getOpcode() == Instruction::IntToPtr)
    Out << Step.getType()->getPointerAddressSpace();
}

void printOrdering(const Instruction &Step, raw_ostream &Out) {
  Out << (Step.isVolatile() ? " volatile" : "");
  if (const auto *Load = dyn_cast<LoadInst>(&Step))
    Out << ' ' << toIRString(Load->getOrdering());
  if (const auto *Store = dyn_cast<StoreInst>(&Step))
    Out << ' ' << toIRString(Store->getOrdering());
  if (const auto *Fence = dyn_cast<FenceInst>(&Step))
    Out << ' ' << toIRString(Fence->getOrdering());
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&Step))
    Out << ' ' << toIRString(Update->getOrdering()) << ' ' << Update->getOperation();
  if (const auto *Swap = dyn_cast<AtomicCmpXchgInst>(&Step))
    Out << ' ' << toIRString(Swap->getMergedOrdering()) << ' ' << Swap->isWeak();
  if (std::optional<SyncScope::ID> Scope = getAtomicSyncScopeID(&Step))
    Out << ' ' << Step.getContext().getSyncScopeName(*Scope).value_or("");
}

} // namespace

std::string Evaluator::nameOf(const Type &Subject) {
  std::string Name = std::to_string(Subject.getTypeID());
  if (Subject.isIntegerTy() || Subject.isVectorTy())
    Name += "." + std::to_string(Subject.getPrimitiveSizeInBits().getKnownMinValue());
  if (Subject.isArrayTy())
    Name += "." + std::to_string(Subject.getArrayNumElements());
  for (const Type *Part : Subject.subtypes())
    Name += "(" + nameOf(*Part) + ")";
  return Name;
}

void Evaluator::restart() {
  Locals.clear();
  LocalObjects = 0;
}

unsigned Evaluator::bitsOf(const Value &Given) {
  const Type &Own = *Given.getType();
  if (!Own.isPointerTy())
    return Own.isIntegerTy() && Own.getIntegerBitWidth() <= Terms::MaxBits
               ? Own.getIntegerBitWidth()
               : 0;
  if (Shared.empty() || !isa<PHINode, SelectInst, GlobalVariable>(Given))
    return Terms::MaxBits;
  auto [Known, IsNew] = MergedBits.try_emplace(&Given);
  if (IsNew) {
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(&Given, Objects, nullptr, /*MaxLookup=*/0);
    erase_if(Objects, IsaPred<ConstantPointerNull, UndefValue>);
    auto HasLayout = [&](const Value *Each) {
      return isa<GlobalVariable>(Each) && Shared.lookup(cast<GlobalVariable>(Each)).HasLayout;
    };
    Known->second = !Objects.empty() && all_of(Objects, HasLayout) ? OffsetBits : Terms::MaxBits;
  }
  return Known->second;
}

Term Evaluator::ofVariable(const GlobalVariable &Variable) {
  if (auto Known = Shared.find(&Variable); Known != Shared.end())
    return Pool.apply("shared " + Known->second.Label, bitsOf(Variable));
  Term Named = Pool.apply("variable " + Variable.getName() + " " + Twine(bytesOf(Variable)) + " " +
                              Twine(Variable.getAddressSpace()),
                          Terms::MaxBits);
  if (!Variable.hasInitializer())
    return Named;
  // An initializer may lead back to its variable.
  Constants[&Variable] = Named;
  Term Contents = of(*Variable.getInitializer());
  return isAnonymousData(Variable) ? Pool.apply("data", Terms::MaxBits, Contents)
                                   : Pool.apply("initialized", Terms::MaxBits, {Named, Contents});
}

Term Evaluator::ofConstant(const Constant &Fixed) {
  unsigned Bits = bitsOf(Fixed);
  if (const auto *Number = dyn_cast<ConstantInt>(&Fixed); Number && Bits != 0)
    return Pool.constant(Bits, Number->getZExtValue());
  if (isa<ConstantPointerNull>(Fixed))
    return Pool.constant(Bits, 0);
  if (const auto *Variable = dyn_cast<GlobalVariable>(&Fixed))
    return ofVariable(*Variable);
  if (isa<GlobalValue>(Fixed))
    return Pool.apply("function " + Fixed.getName(), Bits);
  if (const auto *Expression = dyn_cast<ConstantExpr>(&Fixed))
    return compute(*cast<Operator>(Expression));

  std::string Name = nameOf(*Fixed.getType()) + " ";
  if (const auto *Number = dyn_cast<ConstantInt>(&Fixed))
    Name += toString(Number->getValue(), 16, /*Signed=*/false);
  else if (const auto *Real = dyn_cast<ConstantFP>(&Fixed))
    Name += toString(Real->getValueAPF().bitcastToAPInt(), 16, /*Signed=*/false);
  else if (const auto *Table = dyn_cast<ConstantDataSequential>(&Fixed))
    Name += "bytes " + Table->getRawDataValues().str();
  else
    Name += isa<UndefValue>(Fixed) ? "undefined" : "kind " + std::to_string(Fixed.getValueID());
  SmallVector<Term> Parts;
  for (const Value *Part : Fixed.operand_values())
    Parts.push_back(of(*Part));
  return Pool.apply(Name, Bits, Parts);
}

Term Evaluator::of(const Value &Given) {
  for (const auto *Known : {&Locals, &Constants})
    if (auto Found = Known->find(&Given); Found != Known->end())
      return Found->second;
  if (const auto *Fixed = dyn_cast<Constant>(&Given)) {
    Term Own = ofConstant(*Fixed);
    return Constants[Fixed] = Own;
  }
  if (const auto *Parameter = dyn_cast<Argument>(&Given))
    return Pool.apply("parameter " + Twine(Parameter->getArgNo()), bitsOf(Given));
  if (const auto *Assembly = dyn_cast<InlineAsm>(&Given))
    return Pool.apply("asm " + Twine(Assembly->hasSideEffects()) + Assembly->getConstraintString() +
                          " " + Assembly->getAsmString(),
                      0);
  // Inlining shuffles local objects, so they are numbered as they are first used.
  if (const auto *Object = dyn_cast<AllocaInst>(&Given)) {
    uint64_t Bytes = Object->getDataLayout().getTypeAllocSize(Object->getAllocatedType());
    Term Count = of(*Object->getArraySize());
    return Locals[Object] = Pool.apply("local " + Twine(LocalObjects++) + " " + Twine(Bytes),
                                       Terms::MaxBits, Count);
  }
  // Nothing is known of it, so it equals nothing in the other program.
  return Pool.apply("unknown " + Twine(reinterpret_cast<uintptr_t>(&Given)), bitsOf(Given));
}

Term Evaluator::describe(const Operator &Step, ArrayRef<Term> Context) {
  std::string Name;
  raw_string_ostream Out(Name);
  Out << Step.getOpcode() << ' ' << nameOf(*Step.getType()) << ' ';
  printModifiers(Step, Out);
  if (const auto *Own = dyn_cast<Instruction>(&Step))
    printOrdering(*Own, Out);
  SmallVector<Term> Operands(Context);
  // A failed assertion quotes the code and names its function, and both can change.
  if (const auto *Call = dyn_cast<CallBase>(&Step);
      Call && Call->getCalledOperand()->getName() == "__assertfail")
    return Pool.apply("failed assertion", 0, Operands);
  for (const Value *Each : Step.operand_values())
    if (!isa<BasicBlock>(Each))
      Operands.push_back(of(*Each));
  return Pool.apply(Name, bitsOf(Step), Operands);
}

Term Evaluator::ofAddress(const GEPOperator &Step) {
  Term Address = of(*Step.getPointerOperand());
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Offset(Terms::MaxBits, 0);
  if (!Step.collectOffset(Data, Terms::MaxBits, Indices, Offset) ||
      any_of(Indices, [&](const auto &Each) { return bitsOf(*Each.first) == 0; }))
    return describe(Step);
  unsigned Bits = Pool.bitsOf(Address);
  for (const auto &[Index, Stride] : Indices)
    Address =
        Pool.sum(Address, Pool.resized(of(*Index), Bits, /*IsSigned=*/true), Stride.getZExtValue());
  return Pool.sum(Address, Pool.constant(Bits, Offset.getZExtValue()));
}

std::optional<Term> Evaluator::ofArithmetic(const Operator &Step, unsigned Bits) {
  Term First = of(*Step.getOperand(0));
  auto FactorAt = [&](unsigned Position) {
    return dyn_cast<ConstantInt>(Step.getOperand(Position));
  };
  switch (Step.getOpcode()) {
  case Instruction::Add:
    return Pool.sum(First, of(*Step.getOperand(1)));
  case Instruction::Sub:
    return Pool.sum(First, of(*Step.getOperand(1)), UINT64_MAX);
  case Instruction::Mul:
    for (unsigned Position : {0, 1})
      if (const ConstantInt *Factor = FactorAt(Position))
        return Pool.scaled(of(*Step.getOperand(1 - Position)), Factor->getZExtValue());
    return std::nullopt;
  case Instruction::Shl:
    if (const ConstantInt *Shift = FactorAt(1); Shift && Shift->getValue().ult(Bits))
      return Pool.scaled(First, uint64_t(1) << Shift->getZExtValue());
    return std::nullopt;
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
    return Pool.resized(First, Bits, Step.getOpcode() == Instruction::SExt);
  case Instruction::AddrSpaceCast:
    return First;
  case Instruction::PtrToInt:
    if (Step.getOperand(0)->getType()->getPointerAddressSpace() == 0)
      return Pool.resized(Pool.wholeAddress(First), Bits, /*IsSigned=*/false);
    // In shared memory's own space, an address is its offset.
    if (Step.getOperand(0)->getType()->getPointerAddressSpace() == SharedAddressSpace)
      return Pool.resized(Pool.resized(First, OffsetBits, false), Bits, /*IsSigned=*/false);
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

Term Evaluator::compute(const Operator &Step) {
  unsigned Bits = bitsOf(Step);
  if (const auto *Address = dyn_cast<GEPOperator>(&Step); Address && Bits != 0)
    return ofAddress(*Address);
  if (Bits != 0 && !isa<CallBase>(Step) && bitsOf(*Step.getOperand(0)) != 0)
    if (std::optional<Term> Known = ofArithmetic(Step, Bits))
      return *Known;
  return describe(Step);
}

} // namespace warpfit
