// A layout for tables that threads have to themselves, and read at places that their data decides.
#pragma once

#include "warpfit/Layout/Form.h"

namespace warpfit {

/// Takes an array for `Rows` rows of `Row` bytes. First come the first `Granule` bytes of all rows,
/// then the next of all rows, and so on.
struct Interleaving {
  unsigned Row = 0;
  unsigned Rows = 0;
  unsigned Granule = 0;

  static const FormTraits Traits;
  static std::optional<Interleaving> read(const FormText &Text);
  static void offer(Ranking &Search);

  FormText text() const { return {"Interleave", {Row, Rows, Granule}}; }
  bool isValid() const;
  uint32_t place(uint32_t Offset) const {
    return (Offset / Row * Granule) + (Offset % Row / Granule * Rows * Granule) +
           (Offset % Granule);
  }
  /// 0 for an array that is longer than its rows.
  uint32_t storage(uint32_t Bytes) const { return Bytes <= Row * Rows ? Row * Rows : 0; }
  bool keepsWhole(unsigned Bytes, unsigned /*Alignment*/) const { return Granule % Bytes == 0; }
  static std::optional<unsigned> pitch(unsigned /*RowBytes*/) { return std::nullopt; }
  static Expense expense() { return {.GivesUpWideLoads = true, .Operations = 3}; }
  static unsigned family(unsigned /*Widest*/) { return 1; }
  bool operator==(const Interleaving &) const = default;
};

} // namespace warpfit
