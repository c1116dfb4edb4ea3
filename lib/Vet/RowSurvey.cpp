#include "warpfit/Vet/RowSurvey.h"

#include "Proof/Model.h"
#include "Proof/NormalForm.h"
#include "Proof/Rows.h"

#include "warpfit/Frontend/DeviceIR.h"
#include "warpfit/Gpu/AddressFlow.h"

namespace warpfit {

RowSurvey::RowSurvey(const Unit &Parsed, llvm::ArrayRef<std::string> Kernels)
    : Parsed(Parsed), Code(std::make_unique<Model>(Parsed, Kernels)) {
  Code->dropStrideMarkers();
  for (const std::string &Each : Kernels)
    mergePureRepeats(Code->function(Each));
}

RowSurvey::~RowSurvey() = default;

std::set<Location> RowSurvey::straysOf(llvm::StringRef Kernel, llvm::StringRef Array,
                                       unsigned RowBytes) const {
  const llvm::Function &Own = Code->function(Kernel);
  const llvm::GlobalVariable *Variable = Own.getParent()->getNamedGlobal(Array);
  std::set<Location> Strays;
  if (!Variable)
    return Strays;
  RowFinder Finder(Own, *Variable, LaunchSizes::of(Parsed, Kernel));
  Locator Locate(Parsed);
  forEachFinalUse(*Variable, &Own, [&](const llvm::Use &Address) {
    if (Finder.rowOf(Address, {RowBytes, 0}))
      return;
    Strays.insert(Locate(*llvm::cast<llvm::Instruction>(Address.getUser())));
    for (const llvm::Value *From = Address;
         const auto *Step = llvm::dyn_cast<llvm::GetElementPtrInst>(From);
         From = Step->getPointerOperand())
      Strays.insert(Locate(*Step));
  });
  return Strays;
}

} // namespace warpfit
