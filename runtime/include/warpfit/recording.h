// The variant of a kernel that does the real work, and notes what each thread reads and writes.
#pragma once

#include "bits.h"
#include "readers.h"

extern "C++" {
namespace warpfit {
namespace detail {

/// What one thread has done at one site. To nvcc's optimizer each step is one instruction and no branch.
struct Trail {
  unsigned long long Lowest, Highest;
  /// It stops at the largest int.
  int Count;
  /// The thread's room in the list, and its first position there.
  unsigned Rows, First;
  /// Of an element.
  unsigned Bytes, Alignment;

  WARPFIT_INLINE void cover(unsigned long long Address) {
#ifdef WARPFIT_NVCC_DEVICE
    asm("min.u64 %0, %0, %2; max.u64 %1, %1, %2;" : "+l"(Lowest), "+l"(Highest) : "l"(Address));
#else
    Lowest = Address < Lowest ? Address : Lowest;
    Highest = Address > Highest ? Address : Highest;
#endif
  }

  template <unsigned Shift>
  WARPFIT_INLINE void list(unsigned long long Address, const protocol::RecorderSite &Target) {
#ifdef WARPFIT_NVCC_DEVICE
    asm("{ .reg .pred fits; .reg .u64 at, name; min.u64 %0, %0, %3; max.u64 %1, %1, %3;"
        "  setp.lt.u32 fits, %2, %4; mad.wide.u32 at, %2, %8, %5; sub.u64 name, %3, %6;"
        "  shr.u64 name, name, %7; @fits st.global.u32 [at], name; add.sat.s32 %2, %2, 1; }"
        : "+l"(Lowest), "+l"(Highest), "+r"(Count)
        : "l"(Address), "r"(Rows), "l"(Target.Elements + First), "l"(Target.Origin), "n"(Shift),
          "n"(protocol::WarpLanes * unsigned(sizeof(uint32_t))));
#else
    cover(Address);
    if (unsigned(Count) < Rows)
      Target.Elements[First + (Count * protocol::WarpLanes)] = (Address - Target.Origin) >> Shift;
    Count += int(Count != INT32_MAX);
#endif
  }

  /// A site that is only watched counts as reached once.
  WARPFIT_INLINE unsigned count() const { return Count + int(Count == 0 && Highest != 0); }
};

/// Most threads add nothing new, and a look costs far less than an atomic.
template <class Number> __device__ __forceinline__ bool raiseTo(Number &Most, Number Own) {
  bool IsMore = Own > static_cast<volatile Number &>(Most);
  if (IsMore)
    atomicMax(&Most, Own);
  return IsMore;
}

/// Addresses often grow with the thread, so that the look alone would let every lane through.
__device__ __forceinline__ bool isOutdone(unsigned long long Highest) {
#ifdef WARPFIT_NVCC_DEVICE
  unsigned Lanes = __activemask();
  return __shfl_sync(Lanes, Highest, 31 - __clz(int(Lanes))) > Highest;
#else
  return Highest == 0;
#endif
}

template <class Kernel> class RecordingReader : public PlainReader<Kernel> {
public:
  __device__ __forceinline__ RecordingReader(const protocol::RecorderState &State,
                                             const protocol::RecorderSite *Targets)
      : Targets(Targets) {
    unsigned Block = flatten(blockIdx, gridDim);
    unsigned Thread = (Block / State.BlockStride * threadsInBlock()) + flatten(threadIdx, blockDim);
    IsListed = Block % State.BlockStride == State.BlockStride / 2 && Thread < State.ListedThreads;
    forEachSite<Kernel::Count>([&](unsigned Site) {
      bool Lists = IsListed && Targets[Site].Elements;
      const protocol::Rows &Layout = Targets[Site].Layout;
      Trails[Site] = {~0ULL,
                      0,
                      0,
                      Lists ? Layout.count(Thread / protocol::WarpLanes) : 0,
                      Lists ? firstPosition(Layout, Thread) : 0,
                      0,
                      0};
    });
  }

  template <unsigned Site, class Item> WARPFIT_INLINE Item &gather(Item &Element) {
    Trails[Site].template list<shiftOf(alignof(Item))>(numberOf(Element), Targets[Site]);
    return typed<Site>(Element);
  }

  template <unsigned Site, class Item> WARPFIT_INLINE Item &lookUp(Item &Element) {
    return gather<Site>(Element);
  }

  template <unsigned Site, class Item> WARPFIT_INLINE Item &follow(Item &Element) {
    return gather<Site>(Element);
  }

  template <unsigned Site, class Item> WARPFIT_INLINE Item &watch(Item &Element) {
    Trails[Site].cover(numberOf(Element));
    return typed<Site>(Element);
  }

  __device__ __forceinline__ void addTo(protocol::SiteSummary *Summaries) const {
    unsigned Warp = threadNumber() / protocol::WarpLanes;
    Summaries += Warp % protocol::SummaryCopies * Kernel::Count;
    forEachSite<Kernel::Count>([&](unsigned Site) {
      const Trail &Own = Trails[Site];
      protocol::SiteSummary &All = Summaries[Site];
      unsigned Count = Own.count();
      raiseTo(All.InvertedLowest, ~Own.Lowest);
      raiseTo(All.Highest, isOutdone(Own.Highest) ? 0 : Own.Highest);
      if (raiseTo(All.MostPerThread, Count)) {
        raiseTo(All.ElementBytes, Own.Bytes);
        raiseTo(All.ElementAlignment, Own.Alignment);
      }
      if (IsListed && Targets[Site].Elements && Count > Own.Rows)
        raiseTo(All.Overflowed, 1U);
      if (Count > 1 && Targets[Site].RowsNeeded)
        atomicMax(Targets[Site].RowsNeeded + Warp, Count);
    });
  }

private:
  template <unsigned Site, class Item> WARPFIT_INLINE Item &typed(Item &Element) {
    Trails[Site].Bytes = sizeof(Item);
    Trails[Site].Alignment = alignof(Item);
    return Element;
  }

  template <class Item> static WARPFIT_INLINE unsigned long long numberOf(Item &Element) {
    return reinterpret_cast<unsigned long long>(detail::addressOf(Element));
  }

  const protocol::RecorderSite *Targets;
  bool IsListed;
  Trail Trails[Kernel::Count];
};

/// With its stores gone, nvcc drops all of the kernel that does not lead to a site.
template <class Kernel> class RehearsingReader : public RecordingReader<Kernel> {
public:
  using RecordingReader<Kernel>::RecordingReader;

  template <class Item> WARPFIT_INLINE Item &targetOf(Item & /*Element*/) {
    static_assert(sizeof(Item) <= sizeof(Sink) && alignof(Item) <= 32, "an output is too large");
    return reinterpret_cast<Item &>(Sink);
  }

private:
  alignas(32) char Sink[256];
};

template <class Kernel, class Noting> struct Recorder {
  protocol::RecorderState State;
  protocol::RecorderSite Sites[Kernel::Count];

  template <class Body> __device__ __forceinline__ void run(Body Work) const {
    WARPFIT_MEANS(model::doJob<Kernel>(Work));
    Noting Reader(State, Sites);
    Work(Reader, threadIdx, blockIdx);
    Reader.addTo(State.Summaries);
  }
};

} // namespace detail

/// The last parameter of the kernel that records.
template <class Kernel>
struct Recording : detail::Recorder<Kernel, detail::RecordingReader<Kernel>> {};

/// The same where recording would change a rounding. The original kernel runs after this one.
template <class Kernel>
struct Rehearsal : detail::Recorder<Kernel, detail::RehearsingReader<Kernel>> {};

} // namespace warpfit
}
