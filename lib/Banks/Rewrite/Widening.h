// Padding as a person writes it: the array stays plain, and its rows get wider. That costs no
// instruction, and is right where no access leaves its row.
#pragma once

#include "Rewrite.h"

namespace warpfit {

/// The lengths in bytes that the rows of an array can be taken to have: that of its last bound or,
/// in a flat array that is only subscripted, the constants that its subscripts multiply by.
std::set<unsigned> rowsOf(const Unit &Parsed, const SharedArray &Array);

/// All arrays of the assignment share their declaration, and each layout is plain or pads a row.
llvm::Error addWidening(const Unit &Parsed, const Assignment &Assigned, EditSet &Edits);

/// The subscripts of a flat array, for rows of `Width` elements and `Pad` more.
llvm::Error widenSubscripts(const Unit &Parsed, const SharedArray &Array, unsigned Width,
                            unsigned Pad, const std::set<Location> &Strays, EditSet &Edits);
/// The constants, in elements, that the subscripts of a flat array multiply by. None if it has
/// other uses.
std::set<unsigned> factorsOf(const Unit &Parsed, const SharedArray &Array);

} // namespace warpfit
