#include "warpfit/Layout/Interleaving.h"

#include "Ranking.h"

namespace warpfit {

constexpr unsigned MaxBytes = 1 << 20;
constexpr llvm::StringRef Usage[] = {"layout(interleave, row, rows, granule)"};
const FormTraits Interleaving::Traits = {"interleaving", Usage, /*StaysInLine=*/false};

bool Interleaving::isValid() const {
  return Granule > 0 && Row > 0 && Rows > 0 && Row % Granule == 0 &&
         uint64_t(Row) * Rows <= MaxBytes;
}

std::optional<Interleaving> Interleaving::read(const FormText &Text) {
  if (!Text.Name.equals_insensitive("interleave") || Text.Numbers.size() != 3)
    return std::nullopt;
  return Interleaving{Text.Numbers[0], Text.Numbers[1], Text.Numbers[2]};
}

void Interleaving::offer(Ranking &Search) {
  const SearchSpace &Space = Search.space();
  if (!Space.HasDataAddresses)
    return;
  llvm::SmallVector<unsigned> Lengths = Space.Strides;
  for (unsigned Row = 2 * BankBytes; Row < Space.Bytes; Row *= 2)
    if (!llvm::is_contained(Lengths, Row))
      Lengths.push_back(Row);
  for (unsigned Row : Lengths)
    for (unsigned Granule = BankBytes; Granule <= WidestAccess && Granule < Row; Granule *= 2)
      if (Space.Bytes % Row == 0 && Space.Bytes / Row >= WarpSize)
        Search.consider(Interleaving{Row, Space.Bytes / Row, Granule});
}

} // namespace warpfit
