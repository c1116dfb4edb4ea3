// Reads a table in which each row is one instruction, as Nsight Compute counted it.
#pragma once

#include "warpfit/Layout/Wavefronts.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <fstream>
#include <map>

struct MeasuredAccess {
  warpfit::WarpAccess Access;
  uint64_t Count;
  std::string Text;
};

/// `-` is an inactive lane.
inline std::vector<MeasuredAccess> readMeasuredAccesses(const char *Path) {
  using warpfit::AccessKind;
  const std::map<llvm::StringRef, AccessKind> Kinds = {{"load", AccessKind::Load},
                                                       {"store", AccessKind::Store},
                                                       {"atomic", AccessKind::Atomic},
                                                       {"ldmatrix", AccessKind::Matrix}};
  std::ifstream Table(Path);
  std::string Row;
  std::getline(Table, Row);
  std::vector<MeasuredAccess> Rows;
  while (std::getline(Table, Row)) {
    auto Cells = llvm::to_vector(llvm::split(Row, ','));
    warpfit::WarpAccess Access{.Kind = Kinds.at(Cells[0]),
                               .Bytes = unsigned(std::stoul(Cells[1].str()))};
    for (auto [Lane, Offset] : llvm::enumerate(llvm::to_vector(llvm::split(Cells[3].trim(), ' '))))
      if (llvm::to_integer(Offset, Access.Offsets.at(Lane), 10))
        Access.ActiveLanes |= 1U << Lane;
    Rows.push_back({Access, std::stoul(Cells[2].str()), Row});
  }
  return Rows;
}
