// The variants of a kernel that follow a plan.
#pragma once

#include "overlap.h"
#include "readers.h"

extern "C++" {
namespace warpfit {
namespace detail {

__device__ __forceinline__ uint3 unflatten(unsigned Number, dim3 Shape) {
  if (Shape.y == 1 && Shape.z == 1)
    return make_uint3(Number, 0, 0);
  return make_uint3(Number % Shape.x, Number / Shape.x % Shape.y, Number / Shape.x / Shape.y);
}

__device__ __forceinline__ char *stagingArea() {
  extern __shared__ uint4 WarpfitStaged[];
  return reinterpret_cast<char *>(WarpfitStaged);
}

__device__ __forceinline__ void startStaging(uint4 *To, const uint4 *From) {
#if defined(WARPFIT_NVCC_DEVICE) && __CUDA_ARCH__ >= 800
  asm volatile(
      "cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(unsigned(__cvta_generic_to_shared(To))),
      "l"(From)
      : "memory");
#else
  *To = *From;
#endif
}

__device__ __forceinline__ void finishStaging() {
#if defined(WARPFIT_NVCC_DEVICE) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

/// Brings the vectors of one copy that this block reads into shared memory.
__device__ __forceinline__ void stage(const protocol::PlannedSite &Site) {
  const uint32_t *Picks = Site.Picks + (size_t(flatten(blockIdx, gridDim)) * Site.PickCount);
  uint4 *To = reinterpret_cast<uint4 *>(stagingArea() + Site.SharedOffset);
  const uint4 *From = static_cast<const uint4 *>(Site.Copy);
  // To unroll, nvcc would first divide by the block's size.
#pragma unroll 1
  for (unsigned At = flatten(threadIdx, blockDim); At < Site.PickCount;
       At += 2 * threadsInBlock()) {
    unsigned Next = At + threadsInBlock();
    uint32_t Pick = __ldg(Picks + At);
    uint32_t NextPick = Next < Site.PickCount ? __ldg(Picks + Next) : protocol::Gap;
    if (Pick != protocol::Gap)
      startStaging(To + At, From + Pick);
    if (NextPick != protocol::Gap)
      startStaging(To + Next, From + NextPick);
  }
}

/// Each thread asks for one line of its block's slots, so that they arrive while the job is looked up.
__device__ __forceinline__ void prefetchSlots(const protocol::PlannedSite &Site) {
#ifdef WARPFIT_NVCC_DEVICE
  unsigned Ahead = flatten(threadIdx, blockDim) * 128;
  const char *Line = static_cast<const char *>(Site.Slots) +
                     (size_t(flatten(blockIdx, gridDim)) * Site.PrefetchBytes) + Ahead;
  asm volatile(
      "{ .reg .pred wanted; setp.lt.u32 wanted, %1, %2; @wanted prefetch.global.L2 [%0]; }" ::"l"(
          Line),
      "r"(Ahead), "r"(Site.PrefetchBytes));
#else
  (void)Site;
#endif
}

template <class Kernel, protocol::Variant Which> class PlannedReader : public PlainReader<Kernel> {
public:
  __device__ __forceinline__ PlannedReader(const protocol::PlannedSite *Sources, char *Staged)
      : Sources(Sources), Staged(Staged) {
    forEachSite<Kernel::Count>([&](unsigned Site) {
      Positions[Site] = firstPosition(Sources[Site].Layout, threadNumber());
    });
  }

  template <unsigned Site, class Item> WARPFIT_INLINE Item &gather(Item & /*Element*/) {
    size_t Position = advance<Site>();
    if (Which == protocol::Variant::Staged)
      return reinterpret_cast<Item *>(
          Staged + Sources[Site].SharedOffset)[slot<unsigned short>(Site, Position)];
    return static_cast<Item *>(
        Sources[Site]
            .Copy)[Which == protocol::Variant::Mapped ? slot<unsigned>(Site, Position) : Position];
  }

  template <unsigned Site, class Item> WARPFIT_INLINE Item &follow(Item &Element) {
    if (Which == protocol::Variant::Copied)
      return Element;
    Item *Own = static_cast<Item *>(Sources[Site].Copy) + advance<Site>();
    Item *Original = detail::addressOf(Element);
    return *(Sources[Site].Copy ? Own : Original);
  }

private:
  template <unsigned Site> WARPFIT_INLINE size_t advance() {
    size_t Position = Positions[Site];
    Positions[Site] += protocol::WarpLanes;
    return Position;
  }

  template <class Slot> WARPFIT_INLINE unsigned slot(unsigned Site, size_t Position) const {
    const Slot *At = static_cast<const Slot *>(Sources[Site].Slots) + Position;
#ifdef __CUDA_ARCH__
    return __ldg(At);
#else
    return *At;
#endif
  }

  const protocol::PlannedSite *Sources;
  char *Staged;
  size_t Positions[Kernel::Count];
};

} // namespace detail

/// The last parameter of a kernel that follows a plan.
template <class Kernel, protocol::Variant Which> struct Planned {
  protocol::PlanState State;
  protocol::PlannedSite Sites[Kernel::Count];

  template <class Body> __device__ __forceinline__ void run(Body Work) const {
    WARPFIT_MEANS(model::doJob<Kernel>(Work));
    unsigned Number = detail::threadNumber();
    bool Stages = Which == protocol::Variant::Staged;
    if (Which != protocol::Variant::Copied)
      detail::forEachSite<Kernel::Gathers>(
          [&](unsigned Site) { detail::prefetchSlots(Sites[Site]); });
    bool Moves = Which != protocol::Variant::Copied && State.Jobs;
    unsigned Job = Moves ? State.Jobs[Number] : 0;
    detail::awaitEarlierKernel();
    if (State.IsFollowed)
      detail::admitNextKernel();
    uint64_t Changed = *State.IndicesChanged;
    // Staging does no harm to a launch that turns out not to use it, so it need not wait for these.
    if (Stages) {
      detail::forEachSite<Kernel::Gathers>([&](unsigned Site) { detail::stage(Sites[Site]); });
      detail::finishStaging();
    }
    bool IsStale = Changed > State.Recorded;
    uint3 Thread = threadIdx, Block = blockIdx;
    if (Moves && !IsStale) {
      Thread = detail::unflatten(Job & ((1U << State.ThreadBits) - 1), blockDim);
      Block = detail::unflatten(Job >> State.ThreadBits, gridDim);
    }
    if (IsStale || (State.Unserved && State.Unserved[Number / State.ThreadsPerMark])) {
      detail::PlainReader<Kernel> Reader;
      return Work(Reader, Thread, Block);
    }

    detail::PlannedReader<Kernel, Which> Reader(Sites, Stages ? detail::stagingArea() : nullptr);
    Work(Reader, Thread, Block);
  }
};

template <class Kernel> struct Copied : Planned<Kernel, protocol::Variant::Copied> {};
template <class Kernel> struct Mapped : Planned<Kernel, protocol::Variant::Mapped> {};
template <class Kernel> struct Staged : Planned<Kernel, protocol::Variant::Staged> {};

} // namespace warpfit
}
