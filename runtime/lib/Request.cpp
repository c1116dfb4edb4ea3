#include "Request.h"

namespace warpfit::runtime {

unsigned Request::threads() const {
  uint64_t Count = 1;
  for (dim3 Shape : {Launch.Grid, Launch.Block})
    for (unsigned Length : {Shape.x, Shape.y, Shape.z})
      if (Count *= Length; Count >= protocol::NoElement)
        throw std::runtime_error("the grid has too many threads for a plan");
  return Count;
}

std::string Request::key(uint64_t Context) const {
  unsigned long long StreamId = 0;
  check(cudaStreamGetId(Launch.Stream, &StreamId));
  std::string Key;
  auto Add = [&](const void *Bytes, size_t Count) {
    Key.append(static_cast<const char *>(Bytes), Count);
  };
  Add(&Context, sizeof(Context));
  Add(&StreamId, sizeof(StreamId));
  Add(&Launch.Grid, sizeof(dim3));
  Add(&Launch.Block, sizeof(dim3));
  Add(&Launch.DynamicBytes, sizeof(size_t));
  for (const protocol::Positions &List : {Launch.Watched, Launch.Shaping})
    for (unsigned Each = 0; Each < List.Count; ++Each)
      Add(Launch.Arguments[List.First[Each]].Address, Launch.Arguments[List.First[Each]].Bytes);
  return Key;
}

void Request::prepare(protocol::Variant Which) const {
  const void *Function = Launch.Functions[static_cast<size_t>(Which)];
  cudaFuncAttributes Original{}, Own{};
  check(cudaFuncGetAttributes(&Original, Launch.Functions[0]));
  check(cudaFuncGetAttributes(&Own, Function));
  if (uint64_t(Launch.Block.x) * Launch.Block.y * Launch.Block.z > uint64_t(Own.maxThreadsPerBlock))
    throw std::runtime_error("the generated kernel needs too many registers for this block");
  if (Original.requiredClusterWidth != Own.requiredClusterWidth ||
      Original.requiredClusterHeight != Own.requiredClusterHeight ||
      Original.requiredClusterDepth != Own.requiredClusterDepth)
    throw std::runtime_error("the kernel was given a cluster shape at run time");
  if (Launch.DynamicBytes > size_t(Original.maxDynamicSharedSizeBytes))
    throw std::runtime_error("the launch asks for more shared memory than the kernel may have");
  if (Launch.DynamicBytes > size_t(Own.maxDynamicSharedSizeBytes))
    check(cudaFuncSetAttribute(Function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               int(Launch.DynamicBytes)));
  if (Original.preferredShmemCarveout != Own.preferredShmemCarveout)
    check(cudaFuncSetAttribute(Function, cudaFuncAttributePreferredSharedMemoryCarveout,
                               Original.preferredShmemCarveout));
}

void Request::enqueue(protocol::Variant Which, const void *State) {
  Enqueued = true;
  Launch.Enqueue(Launch.Closure, Which, State);
  Failed = cudaPeekAtLastError() != cudaSuccess;
  if (Failed)
    throw std::runtime_error("the launch failed");
  Planned = Which == protocol::Variant::Planned;
}

} // namespace warpfit::runtime
