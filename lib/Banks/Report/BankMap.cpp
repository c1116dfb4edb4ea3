// Bank maps as plain text.
#include "warpfit/Banks/BankDetail.h"
#include "warpfit/Report/Explain.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {

LaneGrid bankGridOf(const WarpAccess &Access) {
  Cost Taken = costOf(Access);
  return {wavefrontsOf(Access), "bank", 1, counted(Taken.Wavefronts, "wavefront"),
          Taken.excess() > 0};
}

static std::string tableOf(const WarpMap &Map, size_t MaxRows) {
  return sideBySide(bankGridOf(Map.Before),
                    Map.After ? std::optional(bankGridOf(*Map.After)) : std::nullopt, MaxRows);
}

static std::string legendOf(const WarpMap &Map) {
  std::string Text = "Each row is one wavefront of one warp. Lanes are 0-9 and a-v";
  if (llvm::StringRef(tableOf(Map, WarpSize)).contains('*'))
    Text += ", and * is several on one word";
  Text += ".";
  if (Map.After && Map.After->Bytes < Map.Before.Bytes)
    Text += llvm::formatv(" The layout splits {0} bytes into accesses of {1}; this is the first.",
                          Map.Before.Bytes, Map.After->Bytes);
  return Text;
}

Drawing drawBankMap(const WarpMap &Map, size_t MaxRows) {
  return {tableOf(Map, MaxRows), legendOf(Map)};
}

} // namespace warpfit
