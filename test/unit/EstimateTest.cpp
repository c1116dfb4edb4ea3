// The estimate against kernels of public programs, each timed with and without a layout on an H200.
#include "warpfit/Gpu/Architecture.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

#include <fstream>

using namespace warpfit;

static const Multiprocessor &hopper() { return *Multiprocessor::of({90}); }

/// By how much the estimate misses the time of each pair that it was not fitted with, least first.
static std::vector<double> heldOutErrors() {
  std::ifstream Table(SOURCE_ROOT "/test/unit/layout-times.csv");
  std::string Row;
  std::getline(Table, Row);
  std::vector<double> Errors;
  while (std::getline(Table, Row)) {
    auto Cells = llvm::map_to_vector(llvm::split(Row, ','),
                                     [](llvm::StringRef Cell) { return std::stod(Cell.str()); });
    auto SlotsFrom = [&](size_t First) {
      return hopper().slotsFor({.Instructions = Cells[First],
                                .Wavefronts = Cells[First + 1],
                                .GlobalBytes = Cells[2],
                                .Barriers = Cells[3],
                                .Warps = unsigned(Cells[1]),
                                .ResidentBlocks = unsigned(Cells[First + 2])});
    };
    double Ratio = SlotsFrom(7) / SlotsFrom(4) / (Cells[10] / 1000);
    if (Cells[0] != 0)
      Errors.push_back(std::max(Ratio, 1 / Ratio) - 1);
  }
  llvm::sort(Errors);
  return Errors;
}

TEST(Estimate, HasTheErrorThatALayoutMustExceed) {
  std::vector<double> Errors = heldOutErrors();
  ASSERT_EQ(Errors.size(), 70U);
  EXPECT_NEAR((Errors[34] + Errors[35]) / 2, hopper().Costs.Error, 0.005);
}

TEST(Estimate, LetsASecondBlockHideBarriers) {
  BlockWork Two{.Instructions = 20000, .Barriers = 5000, .Warps = 32, .ResidentBlocks = 2};
  BlockWork One = Two;
  One.ResidentBlocks = 1;
  EXPECT_GT(hopper().slotsFor(One), 1.3 * hopper().slotsFor(Two));
}
