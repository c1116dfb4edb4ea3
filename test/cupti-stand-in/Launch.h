#pragma once

#include <string>

/// `Description` is `SYMBOL NANOSECONDS THREADS [SERVED]`. A launch that serves another kernel starts
/// 500 ns before the one before it ends.
void launch(void *Timer, const std::string &Description);
