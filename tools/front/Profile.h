// `warpfit profile -o PROFILE -- COMMAND...`
#pragma once

#include <filesystem>
#include <span>

namespace warpfit {

/// `Words` follow `profile`, and a null follows them. Returns the command's status as `wait` gives
/// it. Throws for a fault of its own.
int profile(std::span<char *> Words, const std::filesystem::path &Installation);

} // namespace warpfit
