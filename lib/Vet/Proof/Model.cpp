#include "Model.h"

#include "NormalForm.h"
#include "Reach.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Transforms/Utils/Local.h"

namespace warpfit {
namespace {

using namespace llvm;

/// The name of one of the model's functions, with its template arguments. Empty for any other.
std::string nameInModel(const Function &Declared) {
  constexpr StringRef Scope = "warpfit::model::";
  return Declared.getName().starts_with("_ZN7warpfit5model")
             ? demangledName(Declared.getName()).substr(Scope.size())
             : "";
}

std::optional<Marker> markerNamed(StringRef Name) {
  return StringSwitch<std::optional<Marker>>(Name.split('<').first)
      .Case("start", Marker::Start)
      .Case("place", Marker::Place)
      .Case("id", Marker::Id)
      .Case("dealt", Marker::Dealt)
      .Case("visit", Marker::Visit)
      .Default(std::nullopt);
}

void replaceCalls(Function &Callee, function_ref<Value *(CallBase &)> ValueOf) {
  for (User *Each : make_early_inc_range(Callee.users())) {
    auto *Call = cast<CallBase>(Each);
    Call->replaceAllUsesWith(ValueOf(*Call));
    Call->eraseFromParent();
  }
}

Value *firstArgument(CallBase &Call) { return Call.getArgOperand(0); }

/// As a pure function without a body, a marker stays in the code and holds up nothing.
void keepAsMarker(Function &Marked) {
  Marked.deleteBody();
  Marked.setAttributes({});
  // A stream is moved in batches whether or not the loop uses it, so its marker must never be dead.
  if (markerNamed(nameInModel(Marked)) == Marker::Visit)
    Marked.setOnlyAccessesInaccessibleMemory();
  else
    Marked.setDoesNotAccessMemory();
  Marked.setDoesNotThrow();
  Marked.setWillReturn();
  for (User *Each : Marked.users())
    cast<CallBase>(Each)->setAttributes({});
}

void switchToModel(Module &IR) {
  // Clang lets the host change a static `__constant__` table once any lambda names it, and what is
  // folded in one program must be in the other.
  for (GlobalVariable &Each : IR.globals())
    if (!isAnonymousData(Each))
      Each.setExternallyInitialized(true);
  SetVector<Function *> Modelled;
  for (Function &Each : IR) {
    std::string Name = nameInModel(Each);
    if (Name == "isOn")
      replaceCalls(Each, [&](CallBase &Call) {
        Modelled.insert(Call.getFunction());
        return ConstantInt::getTrue(Call.getType());
      });
    else if (markerNamed(Name) && StringRef(Name).ends_with("<warpfit::Plain>"))
      replaceCalls(Each, firstArgument);
    else if (markerNamed(Name))
      keepAsMarker(Each);
  }
  for (Function *Each : Modelled)
    removeUnreachableBlocks(*Each);
}

/// Functions whose address is taken must outlive inlining.
std::vector<std::string> withIndirectCallees(const Module &IR, ArrayRef<std::string> Roots) {
  std::vector<std::string> Kept = Roots;
  for (const std::string &Root : Roots)
    for (const Function *Each : Reach(*IR.getFunction(Root)).Functions)
      if (Each->hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true))
        Kept.push_back(Each->getName().str());
  return Kept;
}

} // namespace

std::optional<Marker> markerOf(const Value &Call) {
  const auto *Made = dyn_cast<CallBase>(&Call);
  const Function *Callee = Made ? Made->getCalledFunction() : nullptr;
  return Callee ? markerNamed(nameInModel(*Callee)) : std::nullopt;
}

std::string layoutOf(const CallBase &Marked) {
  return StringRef(nameInModel(*Marked.getCalledFunction())).split('<').second.drop_back().str();
}

Model::Model(const Unit &Parsed, ArrayRef<std::string> Roots)
    : Job(Parsed.job()),
      IR(inlinedModule(Parsed, withIndirectCallees(Parsed.module(), Roots), switchToModel)) {
  normalize(/*KeepsLoads=*/true);
}

void Model::normalize(bool KeepsLoads) {
  // A simpler function may have more locals that can be values, and the other way round.
  for (bool Changed = true; std::exchange(Changed, false);) {
    runPasses(*IR, Job, "function(sroa<preserve-cfg>)");
    for (Function &Each : *IR)
      Changed |= !Each.isDeclaration() && bringToNormalForm(Each, KeepsLoads);
  }
}

void Model::mergeRepeats() { runPasses(*IR, Job, "function(early-cse)"); }

void Model::dropStrideMarkers() {
  bool HasAny = false;
  for (Function &Each : *IR)
    if (std::optional<Marker> Is = markerNamed(nameInModel(Each));
        Is == Marker::Dealt || Is == Marker::Visit) {
      HasAny = true;
      replaceCalls(Each, firstArgument);
    }
  if (HasAny)
    normalize(/*KeepsLoads=*/true);
}

void Model::dropMarkers() {
  for (Function &Each : *IR)
    if (markerNamed(nameInModel(Each)))
      replaceCalls(Each, firstArgument);
  normalize(/*KeepsLoads=*/false);
}

} // namespace warpfit
