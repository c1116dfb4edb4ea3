// Finds the point at which a parse pauses, and swaps the text that follows it.
#pragma once

#include "Disguises.h"

#include "warpfit/Frontend/Parse.h"

#include "clang/Lex/Preprocessor.h"

namespace warpfit {

/// A file's size is fixed once Clang has opened it, so blanks at its end leave room to type.
constexpr size_t RoomToType = 1 << 16;

/// Takes `Paused.Resume` away when it calls it, since a later parse must not pause again.
void pauseAfterIncludes(clang::Preprocessor &Lexing, Disguises &Files, Pause &Paused);

} // namespace warpfit
