// One kernel instantiation, as the steps that choose its sites see it.
#pragma once

#include "Dependence.h"
#include "Scatter.h"
#include "Signature.h"

#include "llvm/Analysis/ValueTracking.h"

namespace warpfit {

struct FlatKernel {
  FlatKernel(const PassInput &Input, const EditSet &Earlier, const Kernel &Subject,
             llvm::Function &Flattened)
      : Parsed(Input.Parsed), Subject(Subject), Code(Flattened), Flow(Flattened),
        Memory(Parsed, Flattened), Paths(Input, Earlier, *Subject.Declaration),
        Spread(Parsed, Subject, Flattened) {
    for (const Access &Each : Memory.All)
      Subscripts[Each.Pointer] = subscriptOf(Parsed, Paths, Each);
  }

  /// Null for an access that no wrapper can hold.
  const Subscript *subscriptAt(const llvm::Use &Pointer) const {
    auto Found = Subscripts.find(&Pointer);
    return Found != Subscripts.end() && Found->second ? &*Found->second : nullptr;
  }

  Slice inputsOf(const Subscript &Of) const { return Flow.allOf(*Of.Address, *Of.Anchor); }

  const Unit &Parsed;
  const Kernel &Subject;
  const llvm::Function &Code;
  Dependences Flow;
  Accesses Memory;
  Routes Paths;
  Scatter Spread;

private:
  std::map<const llvm::Use *, std::optional<Subscript>> Subscripts;
};

/// The parameters among a site's inputs. A plan follows the site's own pointer when it moves.
inline std::set<Field> valuesIn(const Slice &Inputs, const Field &Own) {
  std::set<Field> Values;
  for (const llvm::Value *Each : Inputs.Parameters)
    if (std::optional<Field> Given = fieldOf(*Each);
        Given && (Given != Own || !isOnlyOffset(*Each)))
      Values.insert(*Given);
  return Values;
}

/// Whether a load gives the same value in every launch.
inline bool readsConstant(const llvm::LoadInst &Load) {
  const auto *Table =
      llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(Load.getPointerOperand(), 0));
  return Table && Table->isConstant() && !Table->isExternallyInitialized();
}

} // namespace warpfit
