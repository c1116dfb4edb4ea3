// Deals a block's ids to its lanes in another order. docs/strides.md describes it.
#pragma once

#include "dealing.h"
#include "model.h"

extern "C++" {
namespace warpfit {

/// The id of the thread whose job this one does. A warp first runs down `Rows` values of y and
/// `Planes` values of z. An order that `Adapts` takes fewer in a block that has fewer.
template <unsigned Rows, unsigned Planes, bool Adapts = false> WARPFIT_INLINE uint3 regrouped() {
  uint3 Id = {};
#if defined(__CUDA_ARCH__) || !defined(__CUDACC__)
  WARPFIT_MEANS(uint3{model::dealt<Rows, Planes, Adapts>(threadIdx.x),
                      model::dealt<Rows, Planes, Adapts>(threadIdx.y),
                      model::dealt<Rows, Planes, Adapts>(threadIdx.z)});
  Id = {threadIdx.x, threadIdx.y, threadIdx.z};
  runDown(Planes, Adapts, Id.x, Id.z, blockDim.x, blockDim.z);
  runDown(Rows, Adapts, Id.x, Id.y, blockDim.x, blockDim.y);
#endif
  return Id;
}

} // namespace warpfit
}

/// Hides CUDA's `threadIdx` for the rest of a function.
#define WARPFIT_REGROUP(...)                                                                       \
  __attribute__((unused)) const uint3 threadIdx = ::warpfit::regrouped<__VA_ARGS__>()
