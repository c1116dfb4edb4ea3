// One launch, as the runtime works with it.
#pragma once

#include "Description.h"
#include "device/Cuda.h"

#include "warpfit/protocol.h"

#include <string>

namespace warpfit::runtime {

using protocol::Variant;

class Request {
public:
  Request(const protocol::Launch &Launch, const Description &Kernel)
      : Kernel(Kernel), Launch(Launch) {}

  const protocol::Launch *operator->() const { return &Launch; }

  /// Throws if the description, which all instantiations share, does not fit these arguments.
  void checkFields() const;

  /// The value of one of the description's pointers.
  uint64_t pointer(unsigned Number) const;

  /// Throws for a grid whose threads a plan cannot number.
  unsigned threads() const;
  unsigned blockThreads() const { return Launch.Block.x * Launch.Block.y * Launch.Block.z; }

  /// Launches with equal keys read the same elements, as long as the indices are the same.
  std::string key() const;
  /// If this is equal too, they also write the same elements.
  std::string placing() const;

  bool has(Variant Which) const { return function(Which) != nullptr; }
  bool canStartEarly(Variant Which) const { return runtime::canStartEarly(function(Which)); }
  /// Gives a variant the original's attributes, and returns the shared memory that a block of it
  /// can still have. Throws if it cannot take this launch.
  size_t prepare(Variant Which) const;

  /// Throws if the launch fails, and leaves that error pending for the program.
  void enqueue(const protocol::Choice &Chosen = {Variant::Original});
  bool isEnqueued() const { return Enqueued; }
  /// After a throw: clears the pending error, unless it is the launch's and so the program's to see.
  void clearOwnError() const;

  const Description &Kernel;

private:
  const void *function(Variant Which) const { return Launch.Functions[size_t(Which)]; }
  void appendFields(const std::vector<Field> &Fields, std::string &Bytes) const;

  const protocol::Launch &Launch;
  bool Enqueued = false;
  bool Failed = false;
};

/// A copy of a launch that outlives the call. It cannot be enqueued.
class SavedRequest {
public:
  explicit SavedRequest(const Request &Original);
  SavedRequest(const SavedRequest &) = delete;
  SavedRequest &operator=(const SavedRequest &) = delete;

  const Request &operator*() const { return View; }
  const Request *operator->() const { return &View; }

private:
  std::vector<std::string> Values;
  std::vector<protocol::Argument> Arguments;
  protocol::Launch Launch;
  Request View;
};

} // namespace warpfit::runtime
