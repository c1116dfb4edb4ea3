#include "Watcher.h"

#include <utility>

namespace warpfit::runtime {

Watcher::Watcher(Background &Own)
    : OwnStream(Own.stream()), Host(Own.flags()),
      Device(Buffer<uint64_t>::filled(Host.size(), 0, OwnStream)) {
  Host = {};
}

void Watcher::prepare(unsigned Number, const Array &Of, bool IsStable, bool Changes) {
  if (Number + 1 >= Host.size())
    throw std::runtime_error("the kernel has too many arrays");
  Watched &Own = Arrays[Number];
  Own.IsStable = IsStable;
  if (Of.Does != Role::Index && (IsStable || Changes))
    Own.Hashes.reset();
  else if (!Own.Hashes)
    Own.Hashes.emplace(Of.Bytes, OwnStream);
}

void Watcher::advance() {
  ++Now;
  Commons &All = commons();
  if (SeenInvalidations == All.Invalidations)
    return;
  std::scoped_lock Lock(All.Mutex);
  uint64_t First = std::exchange(SeenInvalidations, All.Invalidations);
  for (auto &[Number, Each] : Arrays) {
    Each.IsTrusted &= SeenInvalidations - First <= Commons::KeptInvalidations;
    for (uint64_t Call = First; Each.IsTrusted && Call < SeenInvalidations; ++Call)
      Each.IsTrusted = !Each.Range.overlaps(All.Invalidated[Call % Commons::KeptInvalidations]);
  }
}

void Watcher::check(unsigned Number, const Array &Of, const Request &Launch, Queue Into) {
  Watched &Own = Arrays.at(Number);
  Extent Range = Of.in(Launch);
  bool IsIndex = Of.Does == Role::Index, IsSuspect = !Own.IsStable || !Own.IsTrusted;
  if (!IsIndex && (Range.Begin != Own.Range.Begin || (IsSuspect && !Own.Hashes)))
    Own.KnownChange = Now;
  Own.Range = Range;
  Own.IsTrusted = true;
  if (size_t Flag = IsIndex ? 0 : Number + 1; IsSuspect && Own.Hashes)
    Own.Hashes->update(Range.Begin, {Device.data() + Flag, &Host[Flag]}, Now, Stale, Into);
}

std::optional<IfChanged> Watcher::valuesAfter(unsigned Number, uint64_t Since) const {
  const Watched &Own = Arrays.at(Number);
  if (Since == 0 || Own.KnownChange > Since)
    return IfChanged();
  if (Own.Hashes)
    return IfChanged{Device.data() + Number + 1, Since};
  return std::nullopt;
}

uint64_t Watcher::valuesChanged(unsigned Number) const {
  auto Own = Arrays.find(Number);
  return Own == Arrays.end() ? 0 : std::max(Own->second.KnownChange, heard(Number + 1));
}

} // namespace warpfit::runtime
