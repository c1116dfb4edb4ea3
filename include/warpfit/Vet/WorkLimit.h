#pragma once

#include <cstdint>

namespace warpfit {

/// For the trials of one pass. A trial counts the instructions of the source, and a fixed part.
constexpr uint64_t DefaultWorkLimit = 1'000'000;

} // namespace warpfit
