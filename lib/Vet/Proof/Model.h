// Device code as runtime/include/warpfit/model.h defines its meaning, in a normal form: callees are
// inlined, locals are values, and a choice without effects is a `select`.
#pragma once

#include "warpfit/Frontend/DeviceIR.h"

namespace warpfit {

enum class Marker : uint8_t { Start, Place, Id, Dealt, Visit };

/// Which of the model's markers a value is a call of.
std::optional<Marker> markerOf(const llvm::Value &Call);

/// A marker's template arguments, such as the C++ type of its layout.
std::string layoutOf(const llvm::CallBase &Marked);

class Model {
public:
  /// Loads that nothing needs stay for now, since they show how a wide access is aligned.
  Model(const Unit &Parsed, llvm::ArrayRef<std::string> Roots);

  /// One of the roots.
  llvm::Function &function(llvm::StringRef Symbol) const { return *IR->getFunction(Symbol); }

  /// Leaves ids and loops as they would be without the strides pass.
  void dropStrideMarkers();
  /// Gives equal computations one value.
  void mergeRepeats();
  /// Leaves the code as it would be without layouts and plans.
  void dropMarkers();

private:
  void normalize(bool KeepsLoads);

  const Compilation &Job;
  std::unique_ptr<llvm::Module> IR;
};

} // namespace warpfit
