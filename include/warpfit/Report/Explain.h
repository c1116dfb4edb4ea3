// Shows which lane hits which bank, and why one layout won.
#pragma once

#include "warpfit/Report/Finding.h"

namespace warpfit {

/// Such as "1 wavefront" or "32 wavefronts".
std::string counted(uint64_t Number, llvm::StringRef Noun);

/// Such as "32-way conflict reading 'tile', none afterwards".
std::string describe(const Finding &Found, const AccessSite &Site);

/// Before and after side by side, with a column for each bank and a row for each wavefront.
std::string drawBankMap(const BankMap &Map, size_t MaxRows = WarpSize);
/// How to read that drawing.
std::string legendOf(const BankMap &Map);

/// Why the finding's layout, or one of its alternatives, was or was not applied.
std::string standingOf(const Finding &Found, const Remedy &Layout);
/// The finding's layout and then its alternatives.
std::vector<const Remedy *> layoutsOf(const Finding &Found);

/// Without its indentation. Empty if the file is gone, as it may be for a stored report.
std::string sourceLine(const Location &Where);

/// Explains the findings that are declared or accessed on `At`'s line. For line 0 it takes all in
/// `At`'s file that are not clean, and without a file all that are not clean.
llvm::Error printExplanations(llvm::ArrayRef<Finding> Findings, const Location &At,
                              llvm::raw_ostream &Out);

} // namespace warpfit
