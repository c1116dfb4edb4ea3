// A generated kernel is its original's body with a reader at each site. Readers only choose an
// address, and never branch on the way to it: a branch could change which products nvcc fuses.
#pragma once

#include "protocol.h"

extern "C++" {
namespace warpfit {
namespace detail {

__device__ __forceinline__ unsigned threadsInBlock() {
  return blockDim.x * blockDim.y * blockDim.z;
}

__device__ __forceinline__ unsigned flatten(uint3 At, dim3 Shape) {
  return (((At.z * Shape.y) + At.y) * Shape.x) + At.x;
}

__device__ __forceinline__ uint3 unflatten(unsigned Number, dim3 Shape) {
  return make_uint3(Number % Shape.x, Number / Shape.x % Shape.y, Number / Shape.x / Shape.y);
}

__device__ __forceinline__ unsigned threadNumber() {
  return (flatten(blockIdx, gridDim) * threadsInBlock()) + flatten(threadIdx, blockDim);
}

/// Reads what the original kernel reads.
struct PlainReader {
  template <unsigned Site, class Item> __device__ __forceinline__ Item &gather(Item &Element) {
    return Element;
  }
  template <unsigned Read, class Item> __device__ __forceinline__ Item &watch(Item &Element) {
    return Element;
  }
};

/// Does the real work, and notes what each thread reads.
template <unsigned Sites, unsigned Watched> class RecordingReader {
public:
  __device__ explicit RecordingReader(const protocol::RecorderState &State) : State(State) {}

  template <unsigned Site, class Item> __device__ __forceinline__ Item &gather(Item &Element) {
    const protocol::RecorderState::Site &Target = State.Sites[Site];
    unsigned Earlier = Seen[Site].MostPerThread;
    unsigned long long Address = note(Seen[Site], Element);
    // A read that has no room goes to a spare word after the list.
    unsigned Position = Earlier < Target.Capacity ? (Earlier * State.Threads) + threadNumber()
                                                  : Target.Capacity * State.Threads;
    Target.Elements[Position] = uint32_t((Address - Target.Origin) / alignof(Item));
    return Element;
  }

  template <unsigned Read, class Item> __device__ __forceinline__ Item &watch(Item &Element) {
    note(Seen[Sites + Read], Element);
    return Element;
  }

  __device__ __forceinline__ void finish() const {
#pragma unroll
    for (unsigned Each = 0; Each < Sites + Watched; ++Each)
      add(Seen[Each], Each < Sites ? State.Found->Sites[Each] : State.Found->Watched[Each - Sites]);
  }

private:
  template <class Item>
  static __device__ __forceinline__ unsigned long long note(protocol::ReadSummary &Summary,
                                                            Item &Element) {
    auto Address =
        reinterpret_cast<unsigned long long>(&reinterpret_cast<const volatile char &>(Element));
    Summary.Begin = min(Summary.Begin, Address);
    Summary.End = max(Summary.End, Address + sizeof(Item));
    Summary.ElementBytes = sizeof(Item);
    Summary.ElementAlignment = alignof(Item);
    ++Summary.MostPerThread;
    return Address;
  }

  /// Most threads add nothing new, and a look costs far less than an atomic.
  static __device__ __forceinline__ void add(const protocol::ReadSummary &Own,
                                             protocol::ReadSummary &All) {
    if (Own.Begin < All.Begin)
      atomicMin(&All.Begin, Own.Begin);
    if (Own.End > All.End)
      atomicMax(&All.End, Own.End);
    if (Own.MostPerThread > All.MostPerThread) {
      atomicMax(&All.MostPerThread, Own.MostPerThread);
      atomicMax(&All.ElementBytes, Own.ElementBytes);
      atomicMax(&All.ElementAlignment, Own.ElementAlignment);
    }
  }

  const protocol::RecorderState &State;
  protocol::ReadSummary Seen[Sites + Watched];
};

/// Serves each site from its copy. Without `Mapped`, each read has the slot of its own position.
template <unsigned Sites, bool Mapped> class PlannedReader : public PlainReader {
public:
  __device__ explicit PlannedReader(const protocol::PlanState &State) : State(State) {
#pragma unroll
    for (unsigned &Position : Positions)
      Position = threadNumber();
  }

  template <unsigned Site, class Item> __device__ __forceinline__ Item &gather(Item & /*Element*/) {
    unsigned Position = Positions[Site];
    Positions[Site] += State.Threads;
    const protocol::PlanState::Site &Source = State.Sites[Site];
    return static_cast<Item *>(
        const_cast<void *>(Source.Copy))[Mapped ? Source.Slots[Position] : Position];
  }

private:
  const protocol::PlanState &State;
  unsigned Positions[Sites];
};

} // namespace detail

/// The last parameter of the kernel that records.
template <unsigned Sites, unsigned Watched> struct Recording {
  protocol::RecorderState State;

  template <class Body> __device__ __forceinline__ void run(Body Work) const {
    detail::RecordingReader<Sites, Watched> Reader(State);
    Work(Reader, threadIdx, blockIdx);
    Reader.finish();
  }
};

/// The last parameter of the kernel that follows a plan. With `Mapped`, the plan has slots and an
/// order, and each thread does the job of the one that the order names.
template <unsigned Sites, bool Mapped = false> struct Planned {
  protocol::PlanState State;

  template <class Body> __device__ __forceinline__ void run(Body Work) const {
    if (*State.IndicesChanged > State.Recorded) {
      detail::PlainReader Reader;
      return Work(Reader, threadIdx, blockIdx);
    }
    detail::PlannedReader<Sites, Mapped> Reader(State);
    if (!Mapped)
      return Work(Reader, threadIdx, blockIdx);
    unsigned Job = State.Order[detail::threadNumber()];
    Work(Reader, detail::unflatten(Job % detail::threadsInBlock(), blockDim),
         detail::unflatten(Job / detail::threadsInBlock(), gridDim));
  }
};

/// An irregular read.
template <unsigned Site, class Reader, class Item>
__device__ __forceinline__ Item &gather(Reader &From, Item &Element) {
  return From.template gather<Site>(Element);
}

/// A read that decides where, or whether, a site reads.
template <unsigned Read, class Reader, class Item>
__device__ __forceinline__ Item &watch(Reader &From, Item &Element) {
  return From.template watch<Read>(Element);
}

} // namespace warpfit
}
