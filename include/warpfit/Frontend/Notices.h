// What a parse has to tell the user, whatever the passes find.
#pragma once

#include "warpfit/Frontend/Unit.h"

namespace warpfit {

/// On the functions that only nvcc can compile, and on annotations that apply to nothing.
std::vector<Notice> noticesOn(const Unit &Parsed);

} // namespace warpfit
