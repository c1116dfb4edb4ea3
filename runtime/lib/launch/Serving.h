// Tells the timer of `warpfit profile` which kernel the runtime's launches are for.
#pragma once

#include "Request.h"

namespace warpfit::runtime {

/// Covers the launches of this thread. Without that timer, it does nothing.
class Serving {
public:
  explicit Serving(const Request &Launch);
  Serving(const Serving &) = delete;
  Serving &operator=(const Serving &) = delete;
  ~Serving();
};

} // namespace warpfit::runtime
