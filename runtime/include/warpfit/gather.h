// Launches through the runtime. This is the header that rewritten code includes for gathers.
#pragma once

#include "readers.h"

#include <cstdio>
#include <cstdlib>

extern "C++" {
namespace warpfit {

/// `kernel<<<...>>>(arguments)` becomes `(Chevrons(...), kernel_warpfit(arguments))`, which
/// evaluates everything once and in the same order.
class Chevrons {
public:
  Chevrons(dim3 Grid, dim3 Block, size_t DynamicBytes = 0, cudaStream_t Stream = nullptr)
      : Grid(Grid), Block(Block), DynamicBytes(DynamicBytes), Stream(Stream), Outer(innermost()) {
    innermost() = this;
  }
  Chevrons(const Chevrons &) = delete;
  Chevrons &operator=(const Chevrons &) = delete;
  ~Chevrons() { innermost() = Outer; }

  static const Chevrons *&innermost() {
    static thread_local const Chevrons *Current = nullptr;
    return Current;
  }

  const dim3 Grid;
  const dim3 Block;
  const size_t DynamicBytes;
  const cudaStream_t Stream;

private:
  const Chevrons *Outer;
};

/// Positions in a kernel's parameter list. `protocol::Launch` says what each list means.
template <unsigned... Each> struct Arguments {
  static constexpr unsigned Count = sizeof...(Each);
  static protocol::Positions positions() {
    static const unsigned List[] = {Each..., 0};
    return {List, Count};
  }
};

template <unsigned... Each> using Gathered = Arguments<Each...>;
template <unsigned... Each> using Watched = Arguments<Each...>;
template <unsigned... Each> using Written = Arguments<Each...>;
template <unsigned... Each> using Shaping = Arguments<Each...>;

namespace detail {

inline void noteMissingRuntime() {
  static const bool Noted = [] {
    const char *Log = std::getenv("WARPFIT_LOG");
    return Log && *Log == '1' &&
           std::fputs("warpfit: the runtime is not linked, so the original kernels run\n",
                      stderr) >= 0;
  }();
  (void)Noted;
}

template <class Callable>
void enqueue(const void *Closure, protocol::Variant Which, const void *State) {
  (*static_cast<const Callable *>(Closure))(Which, State);
}

/// The library is compiled once, so it must be told what stream 0 means in this file.
static inline cudaStream_t explicitStream(cudaStream_t Stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  return Stream ? Stream : cudaStreamPerThread;
#else
  return Stream ? Stream : cudaStreamLegacy;
#endif
}

} // namespace detail

/// `Pick` maps a reader to the generated kernel that takes it.
template <class GatheredList, class WatchedList, class WrittenList, class ShapingList, class Kernel,
          class Picker, class... Values>
void launch(const char *Name, Kernel Original, Picker Pick, Values... Given) {
  using Recorder = Recording<GatheredList::Count, WatchedList::Count>;
  using Follower = Planned<GatheredList::Count>;
  auto Record = Pick(Recorder{});
  auto Follow = Pick(Follower{});
  const Chevrons &At = *Chevrons::innermost();
  auto Enqueue = [&](protocol::Variant Which, const void *State) {
    if (Which == protocol::Variant::Recording)
      Record<<<At.Grid, At.Block, At.DynamicBytes, At.Stream>>>(
          Given..., Recorder{*static_cast<const protocol::RecorderState *>(State)});
    else if (Which == protocol::Variant::Planned)
      Follow<<<At.Grid, At.Block, At.DynamicBytes, At.Stream>>>(
          Given..., Follower{*static_cast<const protocol::PlanState *>(State)});
    else
      Original<<<At.Grid, At.Block, At.DynamicBytes, At.Stream>>>(Given...);
  };
  if (!warpfitLaunch) {
    detail::noteMissingRuntime();
    return Enqueue(protocol::Variant::Original, nullptr);
  }

  const protocol::Argument List[] = {{&Given, sizeof(Values)}...};
  const protocol::Launch Request = {Name,
                                    {reinterpret_cast<const void *>(Original),
                                     reinterpret_cast<const void *>(Record),
                                     reinterpret_cast<const void *>(Follow)},
                                    At.Grid,
                                    At.Block,
                                    At.DynamicBytes,
                                    detail::explicitStream(At.Stream),
                                    List,
                                    GatheredList::positions(),
                                    WatchedList::positions(),
                                    WrittenList::positions(),
                                    ShapingList::positions(),
                                    detail::enqueue<decltype(Enqueue)>,
                                    &Enqueue};
  warpfitLaunch(&Request);
}

} // namespace warpfit
}
