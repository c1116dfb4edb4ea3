#include "warpfit/Layout/Layout.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {

bool Padding::keepsWhole(unsigned Bytes, unsigned Alignment) const {
  return Every % Bytes == 0 && By % Alignment == 0;
}

std::string Padding::spelling() const { return llvm::formatv("warpfit::Pad<{0}, {1}>", Every, By); }

std::string Padding::annotation() const {
  return llvm::formatv("layout(pad, {0}, {1})", Every, By);
}

} // namespace warpfit
