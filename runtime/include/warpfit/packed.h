// The variant of a kernel that reads arrays with a common index from one array of records.
#pragma once

#include "readers.h"

extern "C++" {
namespace warpfit {
namespace detail {

/// It translates whatever address the kernel asks for, so no index has to be checked.
template <class Kernel> class PackedReader : public PlainReader<Kernel> {
public:
  __device__ __forceinline__ explicit PackedReader(const protocol::PackedSite *Sources)
      : Sources(Sources) {}

  template <unsigned Site, class Item> WARPFIT_INLINE Item &gather(Item &Element) {
    if ((Kernel::Packable >> Site & 1) == 0)
      return Element;
    const protocol::PackedSite &Source = Sources[Site];
    Item *Original = detail::addressOf(Element);
    uint64_t Distance = reinterpret_cast<uint64_t>(Original) - Source.Begin;
    auto *Own =
        reinterpret_cast<Item *>(Source.Copy + (size_t(unsigned(Distance)) * Source.Spread));
    return *(Distance < Source.Bytes ? Own : Original);
  }

  template <unsigned Site, class Item> WARPFIT_INLINE Item &lookUp(Item &Element) {
    return gather<Site>(Element);
  }
  template <unsigned Site, class Item> WARPFIT_INLINE Item &follow(Item &Element) {
    return gather<Site>(Element);
  }
  template <unsigned Site, class Item> WARPFIT_INLINE Item &watch(Item &Element) {
    return gather<Site>(Element);
  }

private:
  const protocol::PackedSite *Sources;
};

} // namespace detail

/// The last parameter of that kernel.
template <class Kernel> struct Packed {
  protocol::PackedSite Sites[Kernel::Count];

  template <class Body> __device__ __forceinline__ void run(Body Work) const {
    WARPFIT_MEANS(model::doJob<Kernel>(Work));
    detail::PackedReader<Kernel> Reader(Sites);
    Work(Reader, threadIdx, blockIdx);
  }
};

} // namespace warpfit
}
