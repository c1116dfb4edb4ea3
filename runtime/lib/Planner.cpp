#include "Planner.h"

#include <utility>

namespace warpfit::runtime {

using protocol::Variant;

Planner::Planner() : Device(sizeof(SharedState)) {}

void Planner::runRecorder(Request &Launch, protocol::RecorderState &State) {
  Host->Found = {};
  check(cudaMemcpyAsync(&device()->Found, &Host->Found, sizeof(protocol::Survey),
                        cudaMemcpyHostToDevice, Launch->Stream));
  State.Found = &device()->Found;
  State.Threads = Launch.threads();
  Surveyed = Footprint::pointersOf(Launch);
  Launch.prepare(Variant::Recording);
  Launch.enqueue(Variant::Recording, &State);
  check(cudaMemcpyAsync(&Host->Found, State.Found, sizeof(protocol::Survey), cudaMemcpyDeviceToHost,
                        Launch->Stream));
}

void Planner::survey(Request &Launch) {
  check(cudaMemsetAsync(device(), 0, sizeof(SharedState), Launch->Stream));
  protocol::RecorderState State{};
  for (protocol::RecorderState::Site &Site : State.Sites)
    Site.Elements = &device()->SpareWord;
  runRecorder(Launch, State);
}

const Footprint &Planner::footprint(const Request &Launch) {
  if (!Covered)
    Covered.emplace(Host->Found, Launch, Surveyed);
  return *Covered;
}

void Planner::hash(const Request &Launch) {
  const Footprint &Memory = footprint(Launch);
  Memory.checkOwned(Launch);
  ++Now;
  ValuesMoved = false;
  auto Update = [&](std::map<unsigned, Digest> &Digests, unsigned Argument, const Reach &Range,
                    uint64_t ChangeFlags::*Which) {
    const Digest &Hashes = Digests.try_emplace(Argument, Range.Bytes, Launch->Stream).first->second;
    Hashes.update(Range.from(Launch.pointer(Argument)).Begin,
                  {&(device()->Flags.*Which), &(Host->Flags.*Which)}, Now, Launch->Stream);
  };
  for (const auto &[Argument, Range] : Memory.Indices)
    Update(IndexDigests, Argument, Range, &ChangeFlags::Indices);
  for (const auto &[Argument, Range] : Memory.Values) {
    ValuesMoved |=
        std::exchange(HashedValues[Argument], Launch.pointer(Argument)) != Launch.pointer(Argument);
    Update(ValueDigests, Argument, Range, &ChangeFlags::Values);
  }
}

void Planner::watch(Request &Launch) {
  hash(Launch);
  Launch.enqueue(Variant::Original);
}

void Planner::record(Request &Launch) {
  hash(Launch);
  Recorded = Now;
  protocol::RecorderState State{};
  for (const Footprint::Site &Site : footprint(Launch).Sites) {
    size_t Count = size_t(Site.MostPerThread) * Launch.threads();
    Buffer Offsets((Count + 1) * sizeof(uint32_t));
    check(cudaMemsetAsync(Offsets.as<void>(), 0xff, Offsets.bytes(), Launch->Stream));
    State.Sites[Reads.size()] = {Offsets.as<uint32_t>(),
                                 Site.Covered.from(Launch.pointer(Site.Argument)).Begin,
                                 Site.MostPerThread};
    Reads.push_back({std::move(Offsets), Count, Site.ElementBytes, Site.ElementAlignment});
  }
  runRecorder(Launch, State);
}

void Planner::build(const Strategy &Chosen, const Request &Launch) {
  if (!(Footprint(Host->Found, Launch, Surveyed) == footprint(Launch)))
    throw std::runtime_error("the indices changed while the plan was made");
  Launch.prepare(Variant::Planned);
  Current = Chosen.Build(std::move(Reads), Launch->Stream);
}

void Planner::serve(Request &Launch) {
  hash(Launch);
  protocol::PlanState State{
      &device()->Flags.Indices, Recorded, Launch.threads(), Current.Order.as<uint32_t>(), {}};
  const uint64_t *When = IsFilled && !ValuesMoved ? &device()->Flags.Values : nullptr;
  for (size_t Number = 0; Number < Current.Sites.size(); ++Number) {
    const SitePlan &Site = Current.Sites[Number];
    const Footprint::Site &Source = footprint(Launch).Sites[Number];
    Site.refresh(Source.Covered.from(Launch.pointer(Source.Argument)).Begin, When, Now,
                 Launch->Stream);
    State.Sites[Number] = {Site.Copy.as<void>(), Site.Slots.as<uint32_t>()};
  }
  IsFilled = true;
  Launch.enqueue(Variant::Planned, &State);
}

} // namespace warpfit::runtime
