#include "Warp.h"

#include "warpfit/Gpu/Intrinsics.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"

namespace warpfit {

using namespace llvm;

/// Enough for a stride that doubles to pass through every bank pattern.
constexpr unsigned MaxGuesses = 8;

Warp::Warp(const Program &Steps, const Scenario &Launch, unsigned Number, Manner Runs,
           Observer &Accesses)
    : Steps(Steps), Launch(Launch), Number(Number), Runs(Runs), Accesses(Accesses),
      Values(Steps.initialValues()) {
  for (auto [Parameter, Known] : zip(Steps.kernel().args(), Launch.Arguments))
    if (Known && Parameter.getType()->isIntegerTy())
      Values[Steps.slotOf(&Parameter)] =
          Lanes::all(*Known & maskTrailingOnes<uint64_t>(
                                  std::min(Parameter.getType()->getIntegerBitWidth(), 64U)));
  Waiting[0] =
      AllLanes >> (WarpSize - std::min(WarpSize, Launch.Block.threads() - (Number * WarpSize)));
}

bool Warp::run(uint64_t StepLimit) {
  uint64_t Taken = 0;
  while (!Waiting.empty()) {
    auto [Position, Active] = *Waiting.begin();
    Waiting.erase(Waiting.begin());
    const Block &Current = Steps.blocks()[Position];
    Taken += 1 + Current.Merges.size() + Current.Steps.size();
    if (Taken > StepLimit)
      return false;
    Accesses.noteBlock(Current);
    for (const Block::Merge &Merge : Current.Merges) {
      Values[Merge.Result].assign(Values[Merge.Arriving], Active);
      Values[Merge.Arriving].Known = 0;
    }
    for (const Step &Next : Current.Steps)
      execute(Next, Active);
    Accesses.flush();
    branch(*Current.Source->getTerminator(), Active);
  }
  return true;
}

void Warp::execute(const Step &Next, uint32_t Active) {
  for (const Step::Touch &Touch : Next.Touches)
    Accesses.touch(Next, Touch, Values[Touch.Address], Values[Touch.Stride], Active);
  if (isa<CallBase>(Next.Instruction) && Next.Instruction->mayWriteToMemory())
    Accesses.flush();
  if (Steps.samples() && isBlockBarrier(*Next.Instruction))
    Accesses.noteBarrier();
  if (!Next.Result)
    return;

  std::optional<Lanes> Result =
      Next.Scales.empty() ? specialRegister(*Next.Instruction) : addressOf(Next, Active);
  if (!Result) {
    SmallVector<const Lanes *, 3> Operands;
    for (Slot Operand : Next.Operands)
      Operands.push_back(&Values[Operand]);
    Result = (Steps.samples() ? evaluateWithSamples : evaluate)(*Next.Instruction, Operands, Active,
                                                                nextSeed());
  }
  Values[*Next.Result].assign(*Result, Active);
}

Lanes Warp::addressOf(const Step &Next, uint32_t Active) {
  Lanes Sum = Lanes::all(Next.Offset);
  for (auto [Operand, Scale] : zip(Next.Operands, Next.Scales)) {
    bool IsIndex = &Operand != Next.Operands.begin();
    const Lanes Term =
        IsIndex && Values[Operand].isData(Active) ? Lanes::sample(nextSeed()) : Values[Operand];
    Sum.HasData |= Term.HasData;
    Sum.HasPattern |= Steps.samples() ? Term.HasPattern : Term.showsPattern(Active);
    Sum.Known &= Term.Known;
    Sum.Shifted |= Term.Shifted;
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      Sum.Values[Lane] += Term.Values[Lane] * Scale;
  }
  // Offsets have 32 bits, and a sampled index may have wrapped around in as many.
  for (uint64_t &Value : Sum.Values)
    Value = uint32_t(Value);
  return Sum;
}

std::optional<Lanes> Warp::specialRegister(const Instruction &Read) const {
  const auto *Call = dyn_cast<CallBase>(&Read);
  if (!Call || !Call->arg_empty())
    return std::nullopt;
  StringRef Name = Call->getCalledOperand()->getName();
  if (const auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand()))
    Name = Assembly->getAsmString().split('%').second.rtrim("; \n\t");
  else if (!Name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return std::nullopt;

  const auto &Extents = Launch.Block.Extents;
  auto ByThread = [&](auto ValueOf) {
    Lanes Result{.Known = AllLanes, .HasPattern = Steps.samples()};
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      Result.Values[Lane] = ValueOf((Number * WarpSize) + Lane);
    return Result;
  };
  size_t Axis = StringRef("xyz").find(Name.take_back());
  if (Name.starts_with("tid.") && Axis < 3)
    return ByThread([&](unsigned Thread) { return Launch.idOf(Thread)[Axis]; });
  if (Name.starts_with("ntid.") && Axis < 3)
    return Lanes::all(Extents[Axis]);
  if (Name.starts_with("ctaid."))
    return Lanes::all(0);
  if (Name == "laneid")
    return ByThread([](unsigned Thread) { return Thread % WarpSize; });
  if (Name == "warpid" || Name == "warpsize")
    return Lanes::all(Name == "warpid" ? Number : WarpSize);
  if (Name == "dynamic_smem_size")
    return Lanes::all(Launch.DynamicBytes.value_or(VariableStart));
  return Name.starts_with("lanemask") ? Lanes() : Steps.unknownUniform();
}

/// A sample decides a loop's test and a thread's bounds, but not a flag that all threads share.
uint32_t Warp::decidedLanes(const Instruction &Terminator, const Lanes &Condition,
                            uint32_t Active) {
  const BasicBlock *From = Terminator.getParent();
  const Loop *Around = Steps.loops().getLoopFor(From);
  bool EndsLoop = Around && Around->isLoopExiting(From);
  if (EndsLoop && (Active & ~Condition.decided()) != 0)
    Accesses.noteLoop(*Around, LoopEvent::Sampled);
  if (!Steps.samples() || Condition.HasData || !Condition.Shifted)
    return Condition.decided();
  if (!Condition.isUniform(Active))
    return Condition.Known;
  if (!EndsLoop)
    return Condition.HasPattern && !Runs.DoubtsSamples ? Condition.Known : 0;
  bool Stays = Around->contains(
      Terminator.getSuccessor(Condition.Values[std::countr_zero(Active)] != 0 ? 0 : 1));
  bool NeverRan = Loops[Around].Iterations == Loops[Around].Guesses + 1;
  return !Stays && NeverRan && Runs.DoubtsSamples ? 0 : Condition.Known;
}

void Warp::branch(const Instruction &Terminator, uint32_t Active) {
  const BasicBlock *From = Terminator.getParent();
  if (Terminator.getNumSuccessors() == 1)
    follow(From, Terminator.getSuccessor(0), Active);
  if (Terminator.getNumSuccessors() < 2)
    return;

  const Lanes &Condition = Values[Steps.slotOf(Terminator.getOperand(0))];
  uint32_t Unknown = Active & ~decidedLanes(Terminator, Condition, Active);
  const Loop *Around = Steps.loops().getLoopFor(From);
  if (Unknown != 0 && Around && Around->isLoopExiting(From))
    ++Loops[Around].Guesses;

  SmallVector<uint32_t> Takers(Terminator.getNumSuccessors(), Unknown);
  const auto *Switch = dyn_cast<SwitchInst>(&Terminator);
  for (uint32_t Rest = Active & ~Unknown; Rest != 0; Rest &= Rest - 1) {
    unsigned Lane = std::countr_zero(Rest), Taken = Condition.Values[Lane] != 0 ? 0 : 1;
    if (Switch) {
      auto Case = find_if(Switch->cases(), [&](const auto &Each) {
        return Each.getCaseValue()->equalsInt(Condition.Values[Lane]);
      });
      Taken = Case == Switch->case_end() ? 0 : Case->getSuccessorIndex();
    }
    Takers[Taken] |= 1U << Lane;
  }
  for (auto [Successor, Taking] : enumerate(Takers))
    if (Taking != 0)
      follow(From, Terminator.getSuccessor(Successor), Taking);
}

void Warp::follow(const BasicBlock *From, const BasicBlock *To, uint32_t Active) {
  const Loop *Entered = Steps.loops().isLoopHeader(To) ? Steps.loops().getLoopFor(To) : nullptr;
  if (!Entered)
    return arrive(From, To, Active);
  LoopState &State = Loops[Entered];
  if (!Entered->contains(From))
    State = {};
  if (++State.Iterations <= Runs.IterationCap && State.Guesses < MaxGuesses) {
    Accesses.noteLoop(*Entered, State.Iterations == 1 ? LoopEvent::Entered : LoopEvent::Repeated);
    return arrive(From, To, Active);
  }
  Accesses.noteLoop(*Entered, LoopEvent::CutShort);

  // The loop is cut short, as if the lanes had left it in this iteration.
  SmallVector<Loop::Edge> Exits;
  Entered->getExitEdges(Exits);
  for (auto [Inside, Outside] : Exits)
    arrive(Inside, Outside, Active);
}

void Warp::arrive(const BasicBlock *From, const BasicBlock *To, uint32_t Active) {
  unsigned Position = Steps.positionOf(To);
  uint32_t &Arrived = Waiting[Position];
  for (const Block::Merge &Merge : Steps.blocks()[Position].Merges) {
    const Lanes &Incoming = Values[Steps.slotOf(Merge.Node->getIncomingValueForBlock(From))];
    if ((Active & ~Arrived) != 0)
      Values[Merge.Arriving].assign(Incoming, Active & ~Arrived);
    Values[Merge.Arriving].join(Incoming, Active & Arrived);
  }
  Arrived |= Active;
}

} // namespace warpfit
