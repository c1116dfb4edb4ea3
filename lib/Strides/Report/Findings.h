// The findings on one kernel's arrays.
#pragma once

#include "Choose/Plans.h"

namespace warpfit {

/// One for each named array with regular accesses, in each instantiation.
std::vector<Finding> findingsOn(const Family &Kernels);

} // namespace warpfit
