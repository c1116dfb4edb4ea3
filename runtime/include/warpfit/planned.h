// The variants of a kernel that follow a plan.
#pragma once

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

template <class Word>
__device__ __forceinline__ void stageWords(const protocol::PlannedSite &Site) {
  unsigned Block = flatten(blockIdx, gridDim), Begin = Site.Starts[Block];
  unsigned Count = Site.Starts[Block + 1] - Begin;
  for (unsigned Part = 0; Part < Site.Words; ++Part) {
    Word *To = reinterpret_cast<Word *>(stagingArea() + Site.SharedOffset) + Part;
    const Word *From = static_cast<const Word *>(Site.Copy) + Part;
#pragma unroll 4
    for (unsigned At = flatten(threadIdx, blockDim); At < Count; At += threadsInBlock())
      To[At * Site.Words] = __ldg(From + (size_t(__ldg(Site.Picks + Begin + At)) * Site.Words));
  }
}

/// Loads the distinct elements that this block reads through one copy into shared memory.
__device__ __forceinline__ void stage(const protocol::PlannedSite &Site) {
  if (Site.WordBytes == sizeof(uint4))
    stageWords<uint4>(Site);
  else if (Site.WordBytes == sizeof(uint2))
    stageWords<uint2>(Site);
  else if (Site.WordBytes == sizeof(unsigned))
    stageWords<unsigned>(Site);
  else
    stageWords<unsigned char>(Site);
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
    auto *Original = reinterpret_cast<Item *>(
        &const_cast<char &>(reinterpret_cast<const volatile char &>(Element)));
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
    bool Moves = Which != protocol::Variant::Copied && State.Order;
    unsigned Job = Moves ? State.Order[Number] : 0;
    bool IsStale = *State.IndicesChanged > State.Recorded;
    uint3 Thread = threadIdx, Block = blockIdx;
    if (Moves && !IsStale) {
      Thread = detail::unflatten(Job % detail::threadsInBlock(), blockDim);
      Block = detail::unflatten(Job / detail::threadsInBlock(), gridDim);
    }
    if (IsStale || (State.Unserved && State.Unserved[Number / State.ThreadsPerMark])) {
      detail::PlainReader<Kernel> Reader;
      return Work(Reader, Thread, Block);
    }

    bool Stages = Which == protocol::Variant::Staged;
    if (Stages) {
#pragma unroll
      for (unsigned Site = 0; Site < Kernel::Gathers; ++Site)
        if (Sites[Site].Starts)
          detail::stage(Sites[Site]);
      __syncthreads();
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
