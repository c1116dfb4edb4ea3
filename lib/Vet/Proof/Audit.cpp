#include "Audit.h"

#include "Bounds.h"
#include "Granules.h"
#include "Model.h"
#include "Tiles.h"

#include "warpfit/Gpu/AddressFlow.h"
#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Regex.h"

namespace warpfit {
namespace {

using namespace llvm;

/// Whether one of an instruction's inputs is made from the address of a shared variable.
bool isGivenSharedAddress(const Instruction &Step) {
  SetVector<const Value *> Inputs;
  Inputs.insert(&Step);
  for (size_t Next = 0; Next < Inputs.size(); ++Next) {
    if (const auto *Variable = dyn_cast<GlobalVariable>(Inputs[Next]);
        Variable && Variable->getAddressSpace() == SharedAddressSpace)
      return true;
    if (isa<Operator>(Inputs[Next]) && !isa<LoadInst>(Inputs[Next]))
      Inputs.insert_range(cast<User>(Inputs[Next])->operand_values());
  }
  return false;
}

class Auditor {
public:
  Auditor(const Unit &Parsed, const Function &Kernel)
      : Parsed(Parsed), Kernel(Kernel), Reached(Kernel) {}

  Audited run(const LaunchSizes &Launches) {
    forEachCall([&](const CallBase &Call) {
      if (markerOf(Call) == Marker::Start)
        addArray(Call);
    });
    for (const LaidOutArray &Array : Result.Arrays)
      checkUnplaced(Array);
    forEachCall([&](const CallBase &Call) {
      if (markerOf(Call) == Marker::Place)
        checkPlaced(Call);
    });
    findHidden(Result.Arrays);
    if (!Result.Objection && any_of(Result.Arrays, std::mem_fn(&LaidOutArray::hasNeighbours)))
      Result.Objection = checkBounds(Parsed, Kernel.getName(), Launches);
    for (const LaidOutArray *Each : Tiled)
      if (!Result.Objection)
        Result.Objection = checkTileAlignment(Parsed, Kernel.getName(), *Each);
    return std::move(Result);
  }

  std::optional<Refusal> findHidden(ArrayRef<LaidOutArray> Arrays) {
    forEachCall([&](const CallBase &Call) {
      if (!markerOf(Call))
        for (const LaidOutArray &Array : Arrays)
          checkHidden(Call, Array);
    });
    return Result.Objection;
  }

private:
  void forEachCall(function_ref<void(const CallBase &)> Visit) const {
    for (const Function *Each : Reached.Functions)
      for (const Instruction &Step : instructions(*Each))
        if (const auto *Call = dyn_cast<CallBase>(&Step))
          Visit(*Call);
  }

  void fail(const User &At, const Twine &What, Reason Why = Reason::Audit) {
    if (!Result.Objection)
      Result.Objection = {Why, What.str(), locate(Parsed, *cast<Instruction>(&At))};
  }

  void addArray(const CallBase &Start) {
    std::optional<LaidOutArray> Array = LaidOutArray::startedBy(Start);
    if (!Array)
      return fail(Start, "a layout does not fit the memory that it is applied to");
    auto Known = find_if(Result.Arrays, [&](const auto &Each) { return Each.overlaps(*Array); });
    ArrayOf[&Start] = Known - Result.Arrays.begin();
    if (Known == Result.Arrays.end())
      Result.Arrays.push_back(*Array);
    else if (!Known->isSameAs(*Array))
      fail(Start, "one array has two layouts");
    forEachFinalUse(Start, Reached.Functions, [&](const Use &Each) {
      if (markerOf(*Each.getUser()) != Marker::Place && !onlyMeasures(Each))
        fail(*Each.getUser(), "an address bypasses the layout");
    });
  }

  /// The uses of a struct are left to `checkBounds`.
  void checkUnplaced(const LaidOutArray &Array) {
    for (const GlobalVariable *Variable : Reached.Shared)
      if (Array.liesIn(*Variable) && !Array.hasNeighbours())
        forEachFinalUse(*Variable, Reached.Functions, [&](const Use &Each) {
          if (markerOf(*Each.getUser()) != Marker::Start && !onlyMeasures(Each))
            fail(*Each.getUser(), "an address bypasses the layout");
        });
  }

  void checkPlaced(const CallBase &Place) {
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(Place.getArgOperand(0), Objects, nullptr, /*MaxLookup=*/0);
    erase_if(Objects, IsaPred<ConstantPointerNull, UndefValue>);
    for (const Value *Each : Objects) {
      auto Number = ArrayOf.find(Each);
      if (Number == ArrayOf.end() || Result.Arrays[Number->second].Tag != layoutOf(Place))
        return fail(Place, "an access has another layout than its array");
      const LaidOutArray &Array = Result.Arrays[Number->second];
      PlacedUses Uses = followPlaced(Place, Array.Arrangement);
      if (Uses.Stray)
        fail(*Uses.Stray, isa<GetElementPtrInst>(Uses.Stray) ? "an address leaves its granule"
                                                             : "an access may leave its granule");
      for (const Instruction *Tile : Uses.Tiles)
        addTile(*Tile, Place, Array);
    }
  }

  void addTile(const Instruction &Tile, const CallBase &Place, const LaidOutArray &Array) {
    Tiled.insert(&Array);
    Constant *Declared = declaredPitch(Tile, Place, Array.Arrangement);
    if (!Declared)
      return fail(Tile, "the rows of a wmma tile do not follow the layout");
    // The stride is the last argument, and the model is this proof's own copy of the code.
    auto &Call = const_cast<CallBase &>(cast<CallBase>(Tile));
    Result.Pitches.emplace_back(&Call.getArgOperandUse(Call.arg_size() - 1), Declared);
  }

  bool names(StringRef Text, const LaidOutArray &Array) const {
    SmallVector<StringRef> Words;
    SplitString(Text, Words, " \t\r\n,;+-[](){}");
    // The model has dropped the variables that no C++ of this kernel names.
    return any_of(Words, [&](StringRef Word) {
      const GlobalVariable *Named = Parsed.module().getNamedGlobal(Word);
      return Word == Array.Variable->getName() ||
             (isDynamicMemory(Array.Variable) &&
              (Word == ".extern" || (Named && isDynamicMemory(Named))));
    });
  }

  /// Code can reach an array without its address: by its symbol, or by where it is known to lie.
  void checkHidden(const CallBase &Call, const LaidOutArray &Array) {
    static const Regex SharedAccess(R"(\.shared[^;]*\[)");
    if (const auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand())) {
      StringRef Text = Assembly->getAsmString();
      if (names(Text, Array))
        fail(Call, "it names the array's symbol", Reason::Assembly);
      else if (SharedAccess.match(Text) && !isGivenSharedAddress(Call))
        fail(Call, "it may, through an address that comes from no variable", Reason::Assembly);
    } else if (const Function *Callee = Call.getCalledFunction();
               isDynamicMemory(Array.Variable) &&
               (!Callee || (Callee->isDeclaration() && isExternal(*Callee)))) {
      fail(Call, "a function that is out of sight may use dynamic shared memory");
    }
  }

  /// Whether another file may define it. nvcc itself provides the others.
  static bool isExternal(const Function &Declared) {
    return !Declared.isIntrinsic() && !Declared.getName().starts_with("__") &&
           !is_contained({"vprintf", "malloc", "free"}, Declared.getName());
  }

  const Unit &Parsed;
  const Function &Kernel;
  Reach Reached;
  Audited Result;
  /// By the markers that start them.
  DenseMap<const Value *, size_t> ArrayOf;
  SetVector<const LaidOutArray *> Tiled;
};

} // namespace

std::optional<Refusal> auditHidden(const Unit &Parsed, const Function &Kernel,
                                   ArrayRef<LaidOutArray> Arrays) {
  return Auditor(Parsed, Kernel).findHidden(Arrays);
}

Audited audit(const Unit &Parsed, const Function &Kernel, const LaunchSizes &Launches) {
  return Auditor(Parsed, Kernel).run(Launches);
}

} // namespace warpfit
