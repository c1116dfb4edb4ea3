// How the runtime puts its own loops on the device. In the tests they run on the CPU, in order.
#pragma once

#include "Cuda.h"
#include "Modules.h"

#include "warpfit/overlap.h"

#define WARPFIT_LAMBDA [=] __host__ __device__

namespace warpfit::runtime {

#ifdef __CUDACC__
static __global__ void standForModule() {}
// It comes before the program's initializers, which may launch.
__attribute__((init_priority(1000))) static const OwnModule
    ThisModule(reinterpret_cast<const void *>(standForModule));

constexpr unsigned LoopThreads = 256;

template <class Functor> static __global__ void runLoop(size_t Count, const Functor Work) {
  detail::awaitEarlierKernel();
  detail::admitNextKernel();
  if (size_t At = (size_t(blockIdx.x) * LoopThreads) + threadIdx.x; At < Count)
    Work(At);
}

template <class... Values>
void launchOwn(void (*Kernel)(Values...), size_t Blocks, unsigned Threads, size_t SharedBytes,
               Queue Into, const Values &...Given) {
  cudaLaunchAttribute Early = detail::earlyStart();
  cudaLaunchConfig_t Shape{unsigned(Blocks), Threads, SharedBytes,
                           Into.Stream,      &Early,  Into.StartsEarly ? 1U : 0U};
  if (Blocks != 0)
    check(cudaLaunchKernelEx(&Shape, Kernel, Given...));
}
#endif

/// Enqueues `Work(0)` to `Work(Count - 1)`, and does not wait for them.
template <class Functor>
void forEach([[maybe_unused]] Queue Into, size_t Count, const Functor &Work) {
#ifdef __CUDACC__
  launchOwn(runLoop<Functor>, (Count + LoopThreads - 1) / LoopThreads, LoopThreads, 0, Into, Count,
            Work);
#else
  for (size_t At = 0; At < Count; ++At)
    Work(At);
#endif
}

/// Each of these returns the old value.
#ifdef __CUDA_ARCH__
#define WARPFIT_UPDATE(Atomic, Plain) return Atomic
#else
#define WARPFIT_UPDATE(Atomic, Plain)                                                              \
  auto Old = *At;                                                                                  \
  *At = Plain;                                                                                     \
  return Old
#endif

template <class Number> WARPFIT_INLINE Number addTo(Number *At, Number Value) {
  WARPFIT_UPDATE(atomicAdd(At, Value), Old + Value);
}

template <class Number> WARPFIT_INLINE Number lowerTo(Number *At, Number Value) {
  WARPFIT_UPDATE(*At <= Value ? *At : atomicMin(At, Value), Old < Value ? Old : Value);
}

template <class Number> WARPFIT_INLINE Number raiseTo(Number *At, Number Value) {
  WARPFIT_UPDATE(*At >= Value ? *At : atomicMax(At, Value), Old > Value ? Old : Value);
}

/// Sets a word that is still `Empty`.
template <class Number> WARPFIT_INLINE Number claim(Number *At, Number Empty, Number Value) {
  WARPFIT_UPDATE(*At != Empty ? *At : atomicCAS(At, Empty, Value), Old == Empty ? Value : Old);
}

#undef WARPFIT_UPDATE

/// Writes a word that the host may be reading.
WARPFIT_INLINE void announce(uint64_t *OnHost, uint64_t Value) {
#ifdef __CUDA_ARCH__
  *OnHost = Value;
#else
  __atomic_store_n(OnHost, Value, __ATOMIC_RELAXED);
#endif
}

/// A bijection that makes neighbouring numbers look unrelated.
WARPFIT_INLINE uint32_t scramble(uint32_t Number) {
  Number = (Number ^ Number >> 16) * 0x9e3779b1U;
  Number = (Number ^ Number >> 15) * 0x85ebca77U;
  return Number ^ Number >> 16;
}

} // namespace warpfit::runtime
