// What there is to say about a subgroup, for each kernel that uses it.
#pragma once

#include "Choose/Decisions.h"

namespace warpfit {

Finding findingOf(const PassInput &Input, const Shortlist &List, const Decision &Made,
                  const Instance &Seen);

} // namespace warpfit
