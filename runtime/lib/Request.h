// One launch, as the runtime works with it.
#pragma once

#include "Cuda.h"

#include "warpfit/protocol.h"

#include <cstring>
#include <string>

namespace warpfit::runtime {

class Request {
public:
  explicit Request(const protocol::Launch &Launch) : Launch(Launch) {}

  const protocol::Launch *operator->() const { return &Launch; }

  uint64_t pointer(unsigned Position) const {
    uint64_t Address = 0;
    std::memcpy(&Address, Launch.Arguments[Position].Address, sizeof(Address));
    return Address;
  }

  /// Throws for a grid whose threads a plan cannot number.
  unsigned threads() const;

  /// Launches with equal keys read the same elements, as long as the watched memory is the same.
  std::string key(uint64_t Context) const;

  /// Gives a variant the original's attributes. Throws if it cannot take this launch.
  void prepare(protocol::Variant Which) const;

  /// Throws if the launch fails, and leaves that error pending for the program.
  void enqueue(protocol::Variant Which, const void *State = nullptr);
  bool isEnqueued() const { return Enqueued; }
  bool wasPlanned() const { return Planned; }
  bool hasFailed() const { return Failed; }

private:
  const protocol::Launch &Launch;
  bool Enqueued = false;
  bool Planned = false;
  bool Failed = false;
};

} // namespace warpfit::runtime
