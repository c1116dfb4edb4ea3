// Launches through the runtime. This is the header that rewritten code includes for gathers.
#pragma once

#include "callables.h"
#include "chevrons.h"
#include "packed.h"
#include "planned.h"
#include "recording.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#pragma GCC visibility push(hidden)
extern "C++" {
namespace warpfit {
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

template <class Callable> cudaError_t enqueue(const void *Closure, const protocol::Choice &Chosen) {
  return (*static_cast<const Callable *>(Closure))(Chosen);
}

/// The library is compiled once, so it must be told what stream 0 means in this file.
static inline cudaStream_t explicitStream(cudaStream_t Stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  return Stream ? Stream : cudaStreamPerThread;
#else
  return Stream ? Stream : cudaStreamLegacy;
#endif
}

/// Other attributes tie blocks to each other, or the kernel to its neighbours in the stream.
inline bool hasOnlyHints(const cudaLaunchConfig_t &Shape) {
  for (unsigned Each = 0; Each < Shape.numAttrs; ++Each) {
    cudaLaunchAttributeID Kind = Shape.attrs[Each].id;
    if (Kind != cudaLaunchAttributeIgnore && Kind != cudaLaunchAttributePriority &&
        Kind != cudaLaunchAttributeAccessPolicyWindow && Kind != cudaLaunchAttributeMemSyncDomain)
      return false;
  }
  return true;
}

template <class Variant> void takeState(Variant &Parameter, const void *State) {
  std::memcpy(&Parameter.State, State, sizeof(Parameter.State));
}

template <class Kernel> void takeState(Packed<Kernel> & /*Parameter*/, const void * /*State*/) {}

template <class Variant> Variant variantOf(const protocol::Choice &Chosen) {
  Variant Parameter;
  detail::takeState(Parameter, Chosen.State);
  std::memcpy(Parameter.Sites, Chosen.Sites, sizeof(Parameter.Sites));
  return Parameter;
}

template <class Kernel> constexpr protocol::Variant kindOf(const Packed<Kernel> * /*Variant*/) {
  return protocol::Variant::Packed;
}

template <class Kernel, class Reader>
constexpr protocol::Variant kindOf(const Recorder<Kernel, Reader> * /*Variant*/) {
  return protocol::Variant::Recording;
}

template <class Kernel, protocol::Variant Which>
constexpr protocol::Variant kindOf(const Planned<Kernel, Which> * /*Variant*/) {
  return Which;
}

} // namespace detail

/// Launches under the innermost `Chevrons`. `Pick` maps `Recorder` and each of `Variants` to the
/// generated kernel that takes it.
template <class Sites, template <class> class Recorder, template <class> class... Variants,
          class Kernel, class Picker, class... Values>
void launch(const char *Name, const char *Description, Kernel Original, Picker Pick,
            Values... Given) {
  Chevrons &Call = *Chevrons::innermost();
  if (!warpfitLaunch) {
    detail::noteMissingRuntime();
  } else if (detail::hasOnlyHints(Call.Shape)) {
    auto Enqueue = [&](const protocol::Choice &Chosen) {
      cudaLaunchConfig_t Shape = Call.Shape;
      Shape.dynamicSmemBytes += Chosen.SharedBytes;
      cudaLaunchAttribute Early = detail::earlyStart();
      if (Chosen.StartsEarly && Shape.numAttrs == 0) {
        Shape.attrs = &Early;
        Shape.numAttrs = 1;
      }
      auto Try = [&](auto *Sample) {
        using Variant = std::remove_pointer_t<decltype(Sample)>;
        if (Chosen.Which == detail::kindOf(Sample))
          Call.Status = cudaLaunchKernelEx(&Shape, Pick(Variant{}), Given...,
                                           detail::variantOf<Variant>(Chosen));
        return 0;
      };
      (void)std::initializer_list<int>{Try(static_cast<Recorder<Sites> *>(nullptr)),
                                       Try(static_cast<Variants<Sites> *>(nullptr))...};
      bool Rehearsed = Chosen.Which == protocol::Variant::Recording && Call.Status == cudaSuccess &&
                       std::is_same<Recorder<Sites>, Rehearsal<Sites>>::value;
      if (Chosen.Which == protocol::Variant::Original || Rehearsed)
        Call.Status = cudaLaunchKernelEx(&Shape, Original, Given...);
      return Call.Status;
    };
    static void *State = nullptr;
    const protocol::Argument List[] = {{static_cast<const void *>(&Given), sizeof(Values)}...};
    protocol::Launch Request = {Name,
                                Description,
                                {reinterpret_cast<const void *>(Original),
                                 reinterpret_cast<const void *>(Pick(Recorder<Sites>{}))},
                                Call.Shape.gridDim,
                                Call.Shape.blockDim,
                                Call.Shape.dynamicSmemBytes,
                                detail::explicitStream(Call.Shape.stream),
                                List,
                                sizeof...(Values),
                                &State,
                                detail::enqueue<decltype(Enqueue)>,
                                &Enqueue};
    (void)std::initializer_list<const void *>{
        Request.Functions[unsigned(detail::kindOf(static_cast<Variants<Sites> *>(nullptr)))] =
            reinterpret_cast<const void *>(Pick(Variants<Sites>{}))...};
    if (warpfitLaunch(&Request))
      return;
  }
  Call.Status = cudaLaunchKernelEx(&Call.Shape, Original, Given...);
}

/// For an overload or an instantiation that shares a launch with a rewritten kernel.
template <class Kernel, class... Values> void launchOriginal(Kernel Original, Values... Given) {
  Chevrons &Call = *Chevrons::innermost();
  Call.Status = cudaLaunchKernelEx(&Call.Shape, Original, Given...);
}

} // namespace warpfit
}
#pragma GCC visibility pop
