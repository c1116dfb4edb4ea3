// The language server protocol, on standard input and output.
#pragma once

#include "Commands.h"

namespace warpfit {

/// Returns the exit code once the client has gone.
int serve(Settings Given);

} // namespace warpfit
