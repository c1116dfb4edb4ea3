// sccache never runs its compiler's command. It asks for the steps with --dryrun, and runs and caches
// those. So a source that may change gets a listing of one step, which is the wrapper's own build.
#pragma once

#include "warpfit/Support/Child.h"

namespace warpfit {

bool isStartedBySccache();

/// The command that sccache wants the steps of, if it is asking for them.
std::optional<Words> commandToList(const Words &Arguments);

/// In a form that sccache runs as it is, and does not cache.
std::string listingOfOneStep(const Words &Arguments);
/// The arguments that were listed, if this is that step.
std::optional<Words> argumentsOfStep(const Words &Arguments);

} // namespace warpfit
