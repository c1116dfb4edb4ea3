#include "Lockstep.h"

#include "NormalForm.h"

#include "warpfit/Frontend/Parameters.h"
#include "warpfit/Support/Symbols.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Module.h"

namespace warpfit {
namespace {

using namespace llvm;

/// For the old function and the new one.
template <class Item> using Both = std::array<Item, 2>;

struct Effect {
  Term Does;
  const Instruction *By;
};

struct BlockPair {
  Both<const BasicBlock *> Blocks;
  /// The last block on each way into these.
  std::vector<Both<const BasicBlock *>> Ways;
  Both<std::vector<Effect>> Effects;
};

std::string nounFor(const Instruction &Step) {
  if (const auto *Call = dyn_cast<CallBase>(&Step))
    return Call->getCalledFunction()
               ? "a call of '" + demangledName(Call->getCalledFunction()->getName()) + "'"
               : "inline PTX or an indirect call";
  if (Step.isTerminator())
    return "the control flow";
  return isa<StoreInst>(Step) ? "a store" : "an atomic or volatile access";
}

/// The launch bounds, the shape of a cluster and the like.
std::vector<std::string> promisesOf(const Function &Code) {
  std::vector<std::string> Promises;
  for (const Attribute &Each : Code.getAttributes().getFnAttrs())
    if (Each.isStringAttribute() && Each.getKindAsString().starts_with("nvvm."))
      Promises.push_back(Each.getAsString());
  return Promises;
}

bool isCalledAlike(const Function &Old, const Function &New) {
  auto FormOf = [](const Argument &Each) {
    return std::pair(
        Evaluator::nameOf(Each.hasByValAttr() ? *Each.getParamByValType() : *Each.getType()),
        Each.hasNoAliasAttr());
  };
  return Old.arg_size() <= New.arg_size() && Old.getCallingConv() == New.getCallingConv() &&
         promisesOf(Old) == promisesOf(New) && all_of(Old.args(), [&](const Argument &Each) {
           return FormOf(Each) == FormOf(*New.getArg(Each.getArgNo()));
         });
}

/// Follows a branch past the blocks that do nothing, and leaves `From` at the last of them.
const BasicBlock *destinationOf(const BasicBlock *&From, unsigned Way) {
  const BasicBlock *To = From->getTerminator()->getSuccessor(Way);
  SmallPtrSet<const BasicBlock *, 4> Passed;
  while (To->getSingleSuccessor() && all_of(drop_end(*To), isPure) && Passed.insert(To).second)
    To = (From = To)->getSingleSuccessor();
  return To;
}

class Walk {
public:
  Walk(Terms &Pool, Both<Evaluator> &Values, Both<const Function *> Functions)
      : Pool(Pool), Values(Values), Functions(Functions) {}

  std::optional<Mismatch> run() {
    if (std::optional<Mismatch> Found = pairBlocks())
      return Found;
    do
      for (unsigned Side : {0, 1})
        evaluate(Side);
    while (splitClasses());
    for (const BlockPair &Each : Pairs)
      for (auto [Old, New] : zip(Each.Effects[0], Each.Effects[1]))
        if (Old.Does != New.Does)
          return Mismatch{nounFor(*New.By) + " differs", New.By};
    return std::nullopt;
  }

private:
  /// Nothing if one of the two already has another partner.
  std::optional<size_t> pair(Both<const BasicBlock *> Blocks) {
    size_t Old = Numbers.try_emplace(Blocks[0], Pairs.size()).first->second;
    if (Old != Numbers.try_emplace(Blocks[1], Pairs.size()).first->second)
      return std::nullopt;
    if (Old == Pairs.size())
      Pairs.push_back({Blocks});
    return Old;
  }

  std::optional<Mismatch> pairBlocks() {
    pair({&Functions[0]->getEntryBlock(), &Functions[1]->getEntryBlock()});
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (size_t Next = 0; Next < Pairs.size(); ++Next) {
      Both<const BasicBlock *> Blocks = Pairs[Next].Blocks;
      Mismatch Parted{"the control flow differs", Blocks[1]->getTerminator()};
      if (succ_size(Blocks[0]) != succ_size(Blocks[1]))
        return Parted;
      for (unsigned Way = 0; Way < succ_size(Blocks[0]); ++Way) {
        Both<const BasicBlock *> Last = Blocks;
        std::optional<size_t> To = pair({destinationOf(Last[0], Way), destinationOf(Last[1], Way)});
        if (!To)
          return Parted;
        Pairs[*To].Ways.push_back(Last);
      }
    }
    return std::nullopt;
  }

  /// The last effect of each block is its branch, so lists of unequal length differ somewhere.
  void evaluate(unsigned Side) {
    Evaluator &Own = Values[Side];
    Own.restart();
    for (const BasicBlock *Block : ReversePostOrderTraversal(Functions[Side])) {
      auto Number = Numbers.find(Block);
      std::vector<Effect> Effects;
      auto Now = [&] {
        return Pool.apply("point " + Twine(Number->second) + " " + Twine(Effects.size()), 0);
      };
      for (const Instruction &Step : *Block) {
        const auto &Operation = *cast<Operator>(&Step);
        const auto *Load = dyn_cast<LoadInst>(&Step);
        if (isPure(Step)) {
          Own.define(Step, Own.compute(Operation));
        } else if (Number == Numbers.end() || isHint(Step) || isa<AllocaInst>(Step)) {
          continue;
        } else if (const auto *Merge = dyn_cast<PHINode>(&Step)) {
          // An address may be a number in one program, and a pointer in the other.
          Own.define(
              Step,
              Pool.apply("merge " + Twine(Classes.lookup(Merge)) + " " +
                             (Own.bitsOf(Step) != 0 ? "" : Evaluator::nameOf(*Step.getType())),
                         Own.bitsOf(Step), Now()));
        } else if (Load && Load->isSimple()) {
          Own.define(Step, readsFixedValue(*Load) ? Own.describe(Operation)
                                                  : Own.describe(Operation, Now()));
        } else {
          Own.define(Step, Pool.apply("result", Own.bitsOf(Step), Now()));
          Effects.push_back({Own.describe(Operation), &Step});
        }
      }
      if (Number != Numbers.end())
        Pairs[Number->second].Effects[Side] = std::move(Effects);
    }
  }

  /// Returns whether any values that were taken to be equal are now told apart.
  bool splitClasses() {
    std::map<std::vector<Term>, unsigned> ByInputs;
    DenseSet<Term> Before;
    for (const BlockPair &Each : Pairs)
      for (unsigned Side : {0, 1})
        for (const PHINode &Merge : Each.Blocks[Side]->phis()) {
          std::vector<Term> Inputs = {Values[Side].of(Merge)};
          Before.insert(Inputs.front());
          for (const Both<const BasicBlock *> &Way : Each.Ways)
            Inputs.push_back(Values[Side].of(*Merge.getIncomingValueForBlock(Way[Side])));
          Classes[&Merge] = ByInputs.try_emplace(Inputs, ByInputs.size()).first->second;
        }
    return ByInputs.size() > Before.size();
  }

  Terms &Pool;
  Both<Evaluator> &Values;
  Both<const Function *> Functions;
  std::vector<BlockPair> Pairs;
  DenseMap<const BasicBlock *, size_t> Numbers;
  DenseMap<const PHINode *, unsigned> Classes;
};

} // namespace

std::optional<Mismatch> Lockstep::compare(const Function &Old, const Function &New) {
  if (!isCalledAlike(Old, New))
    return Mismatch{"the parameters or the launch bounds differ"};
  return Walk(Pool, Values, {&Old, &New}).run();
}

} // namespace warpfit
