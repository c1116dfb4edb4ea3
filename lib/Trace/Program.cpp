#include "Program.h"

#include "warpfit/Gpu/Intrinsics.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

namespace warpfit {

using namespace llvm;

static const GlobalVariable *asShared(const Value *Object) {
  const auto *Variable = dyn_cast<GlobalVariable>(Object);
  return Variable && Variable->getAddressSpace() == SharedAddressSpace ? Variable : nullptr;
}

static bool mayBeShared(const Value *Address) {
  if (!Address->getType()->isPointerTy())
    return true;
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Address, Objects, nullptr, /*MaxLookup=*/0);
  return any_of(Objects, [](const Value *Object) {
    return asShared(Object) || !isa<Argument, AllocaInst, Constant, LoadInst>(Object);
  });
}

static bool isBarrier(const Instruction &Each) {
  const auto *Call = dyn_cast<IntrinsicInst>(&Each);
  return Call && Call->getCalledFunction()->getName().contains("barrier");
}

static bool fusesIntoItsSum(const Instruction &Each) {
  return Each.getOpcode() == Instruction::FMul && Each.hasOneUse() &&
         is_contained({Instruction::FAdd, Instruction::FSub}, Each.user_back()->getOpcode());
}

static unsigned weightOf(const Instruction &Each) {
  // nvcc unrolls further than Clang, and so keeps such arrays in registers.
  if (const Value *Address = getPointerOperand(&Each);
      Address && isa<AllocaInst>(getUnderlyingObject(Address, 0)))
    return 0;
  if (const auto *Address = dyn_cast<GetElementPtrInst>(&Each))
    return count_if(Address->indices(), [](const Use &Index) { return !isa<Constant>(Index); });
  const auto *Intrinsic = dyn_cast<IntrinsicInst>(&Each);
  bool IsFree = isa<PHINode, FreezeInst, ExtractValueInst, InsertValueInst>(Each) ||
                Each.isCast() || fusesIntoItsSum(Each) ||
                (Intrinsic && Intrinsic->isAssumeLikeIntrinsic());
  return IsFree ? 0 : 1;
}

/// What nvcc's own code for a division or a library function adds. It decides whether a kernel's
/// memory accesses matter at all.
static unsigned expansionOf(const Instruction &Each) {
  constexpr unsigned Short = 8, Long = 24;
  unsigned Width = Each.getType()->isDoubleTy() ? 3 : 1;
  if (Each.getOpcode() == Instruction::FDiv)
    return Short * Width;
  if (Each.isIntDivRem())
    return isa<Constant>(Each.getOperand(1)) ? 2 : Long;
  const auto *Call = dyn_cast<CallBase>(&Each);
  if (!Call || !callsDeviceLibrary(*Call))
    return 0;
  static const Regex Quick("^__nv_(exp|sqrt|rsqrt|fast_)"),
      Slow("^__nv_(a?(sin|cos|tan)|log|pow|erf|cbrt|fmod|[lt]gamma|hypot)");
  StringRef Name = Call->getCalledOperand()->getName();
  if (Slow.match(Name))
    return Long * Width;
  return Quick.match(Name) ? Short * Width : 0;
}

static unsigned globalBytesOf(const Instruction &Each) {
  unsigned Bytes = 0;
  for (const MemoryAccess &Access : accessesOf(Each))
    if (Access.Address->getType()->isPointerTy() &&
        isa<Argument>(getUnderlyingObject(Access.Address, 0)))
      Bytes += std::min(Access.TotalBytes, WidestAccess);
  return Bytes;
}

/// The compiler aligns an array as it needs to, so only the offset into it counts.
static unsigned mergeBytesOf(const MemoryAccess &Access, ScalarEvolution &Evolution) {
  if (!Access.Mergeable)
    return 0;
  const SCEV *Offset =
      Evolution.removePointerBase(Evolution.getSCEV(const_cast<Value *>(Access.Address)));
  unsigned Widest = 0;
  for (unsigned Within = 0; Within < WidestAccess; Within += Access.Bytes) {
    const SCEV *Start =
        Evolution.getMinusSCEV(Offset, Evolution.getConstant(Offset->getType(), Within));
    Widest = std::max(Widest,
                      1U << std::min(Evolution.getMinTrailingZeros(Start), Log2_32(WidestAccess)));
  }
  return Widest;
}

Program::Program(Function &Kernel, Scope Traced)
    : Kernel(Kernel), Traced(Traced), Dominators(Kernel), Loops(Dominators) {
  TargetLibraryInfoImpl Library(Kernel.getParent()->getTargetTriple());
  TargetLibraryInfo Calls(Library);
  AssumptionCache Assumptions(Kernel);
  ScalarEvolution Evolution(Kernel, Calls, Assumptions, Dominators, Loops);

  ReversePostOrderTraversal<const Function *> Flow(&Kernel);
  order(nullptr, SmallVector<const BasicBlock *>(Flow.begin(), Flow.end()));
  findNeededValues();
  for (const Argument &Each : Kernel.args())
    allocate(&Each);

  for (Block &Current : Blocks) {
    for (const Instruction &Each : *Current.Source) {
      Current.Weight += weightOf(Each) + (samples() ? expansionOf(Each) : 0);
      Current.GlobalBytes += globalBytesOf(Each);
      Current.Barriers += isBarrier(Each);
      const auto *Node = dyn_cast<PHINode>(&Each);
      if (Node && Needed.contains(Node)) {
        for (const Value *Incoming : Node->incoming_values())
          allocate(Incoming);
        Slot Result = allocate(Node);
        Current.Merges.push_back({Node, Result, Slot(Initial.size())});
        Initial.emplace_back();
      } else if (Each.isTerminator() && Each.getNumSuccessors() > 1) {
        allocate(Each.getOperand(0));
      } else if (Step Next = stepFor(Each, Evolution);
                 Next.Result || !Next.Touches.empty() ||
                 (isa<CallBase>(Each) && Each.mayWriteToMemory())) {
        Current.Steps.push_back(std::move(Next));
      }
    }
  }
}

void Program::order(const Loop *Within, ArrayRef<const BasicBlock *> Flow) {
  for (auto [At, Source] : enumerate(Flow)) {
    const Loop *Innermost = Loops.getLoopFor(Source);
    if (Innermost == Within) {
      Positions[Source] = Blocks.size();
      Blocks.push_back({.Source = Source});
    } else if (Innermost && Innermost->getHeader() == Source &&
               Innermost->getParentLoop() == Within) {
      order(Innermost, Flow.drop_front(At));
    }
  }
}

bool Program::isTraced(const Value &Address) const {
  return samples() ? spaceOf(Address) != Space::Private : mayBeShared(&Address);
}

void Program::findNeededValues() {
  SmallVector<const Value *> Pending;
  for (const Instruction &Each : instructions(Kernel)) {
    if (Each.isTerminator() && Each.getNumSuccessors() > 1)
      Pending.push_back(Each.getOperand(0));
    for (const MemoryAccess &Access : accessesOf(Each))
      if (isTraced(*Access.Address))
        Pending.append({Access.Address, Access.Stride});
  }
  while (!Pending.empty()) {
    const auto *Next = dyn_cast_or_null<Instruction>(Pending.pop_back_val());
    if (Next && Next->getType()->isIntOrPtrTy() && Needed.insert(Next).second)
      append_range(Pending, Next->operand_values());
  }
}

Step Program::stepFor(const Instruction &Instruction, ScalarEvolution &Evolution) {
  Step Result{.Instruction = &Instruction};
  for (const MemoryAccess &Access : accessesOf(Instruction)) {
    if (!isTraced(*Access.Address))
      continue;
    Step::Touch Touch{Access, allocate(Access.Address), allocate(Access.Stride)};
    if (const GlobalVariable *Variable = asShared(getUnderlyingObject(Access.Address, 0)))
      Touch.Variable = numberOf(*Variable);
    Touch.MergeBytes = samples() ? 0 : mergeBytesOf(Access, Evolution);
    Result.Touches.push_back(Touch);
  }
  if (!Needed.contains(&Instruction))
    return Result;

  Result.Result = allocate(&Instruction);
  if (const auto *Address = dyn_cast<GetElementPtrInst>(&Instruction)) {
    const DataLayout &Data = Kernel.getDataLayout();
    unsigned Bits = Data.getIndexTypeSizeInBits(Address->getType());
    SmallMapVector<Value *, APInt, 4> Terms;
    APInt Offset(Bits, 0);
    if (!Address->collectOffset(Data, Bits, Terms, Offset))
      return Result;
    Result.Offset = Offset.getSExtValue();
    Result.Operands = {allocate(Address->getPointerOperand())};
    Result.Scales = {1};
    for (const auto &[Index, Scale] : Terms) {
      Result.Operands.push_back(allocate(Index));
      Result.Scales.push_back(Scale.getSExtValue());
    }
    return Result;
  }
  const auto *Call = dyn_cast<CallBase>(&Instruction);
  for (const Use &Operand : Call ? Call->args() : Instruction.operands())
    Result.Operands.push_back(allocate(Operand));
  return Result;
}

Slot Program::allocate(const Value *Value) {
  if (!Value || !Value->getType()->isIntOrPtrTy())
    return 0;
  auto [Entry, IsNew] = Slots.try_emplace(Value, Initial.size());
  if (const auto *Fixed = dyn_cast<Constant>(Value); Fixed && IsNew)
    Initial.push_back(valueOfConstant(*Fixed));
  else if (IsNew && isa<Argument>(Value))
    Initial.push_back(samples() && Value->getType()->isPointerTy()
                          ? Lanes::all(0)
                          : unknownUniform(cast<Argument>(Value)->getArgNo()));
  else if (IsNew)
    Initial.emplace_back();
  return Entry->second;
}

Lanes Program::valueOfConstant(const Constant &Value) {
  if (const auto *Integer = dyn_cast<ConstantInt>(&Value))
    return Lanes::all(Integer->getValue().zextOrTrunc(64).getZExtValue());
  if (Value.isNullValue())
    return Lanes::all(0);
  if (const GlobalVariable *Variable = asShared(&Value))
    return Lanes::all((uint64_t(numberOf(*Variable) + 1) << VariableBits) + VariableStart);
  const auto *Expression = dyn_cast<ConstantExpr>(&Value);
  if (!Expression)
    return samples() ? Lanes::all(0) : Lanes::someUniform();

  Lanes First = valueOfConstant(*Expression->getOperand(0));
  const DataLayout &Data = Kernel.getDataLayout();
  uint64_t Offset = 0;
  if (const auto *Address = dyn_cast<GEPOperator>(Expression)) {
    APInt Bytes(Data.getIndexTypeSizeInBits(Address->getType()), 0);
    Address->accumulateConstantOffset(Data, Bytes);
    Offset = Bytes.getSExtValue();
  } else if (Expression->getOpcode() == Instruction::Add) {
    Offset = valueOfConstant(*Expression->getOperand(1)).Values[0];
  } else if (!Expression->isCast()) {
    return Lanes::someUniform();
  }
  First.Values.fill(First.Values[0] + Offset);
  return First;
}

unsigned Program::numberOf(const GlobalVariable &Variable) {
  SharedVariable Wanted;
  if (auto Bytes = unsigned(Kernel.getDataLayout().getTypeAllocSize(Variable.getValueType()));
      Bytes != 0)
    Wanted = {Variable.getName(), Bytes};
  auto Found =
      find_if(Variables, [&](const SharedVariable &Each) { return Each.Symbol == Wanted.Symbol; });
  unsigned Number = Found - Variables.begin();
  if (Found == Variables.end())
    Variables.push_back(Wanted);
  return Number;
}

} // namespace warpfit
