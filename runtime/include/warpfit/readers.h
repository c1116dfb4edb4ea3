// A generated kernel is its original's body with a reader at each site. Readers only choose an
// address, and never branch on the way to it: a branch could change which products nvcc fuses.
#pragma once

#include "model.h"
#include "protocol.h"

#include <initializer_list>
#include <utility>

extern "C++" {
namespace warpfit {

/// Each generated kernel has a type of its own that derives from this. Gathers are numbered first.
template <unsigned All, unsigned Gathering, unsigned Together = 0> struct Sites {
  static constexpr unsigned Count = All;
  static constexpr unsigned Gathers = Gathering;
  /// A bit for each site that reads at the same index as one of another array.
  static constexpr unsigned Packable = Together;
};

/// An irregular read, or another read of an array that has one.
template <unsigned Site, class Reader, class Item>
WARPFIT_INLINE Item &gather(Reader &From, Item &Element) {
  return From.template gather<Site>(Element);
}

/// An irregular read that a plan for fixed indices leaves as it is.
template <unsigned Site, class Reader, class Item>
WARPFIT_INLINE Item &lookUp(Reader &From, Item &Element) {
  return From.template lookUp<Site>(Element);
}

/// A read that can follow its thread when a plan regroups the threads.
template <unsigned Site, class Reader, class Item>
WARPFIT_INLINE Item &follow(Reader &From, Item &Element) {
  return From.template follow<Site>(Element);
}

/// A store or an update of a whole element that can do the same.
template <unsigned Site, class Reader, class Item>
WARPFIT_INLINE Item &output(Reader &From, Item &Element) {
  return From.targetOf(From.template follow<Site>(Element));
}

/// An access of which only the extent matters, such as an index that a plan makes needless.
template <unsigned Site, class Reader, class Item>
WARPFIT_INLINE Item &watch(Reader &From, Item &Element) {
  return From.template watch<Site>(Element);
}

/// A product that nvcc must not fuse into a sum, because the original kernel has fused the other one.
template <class Number> WARPFIT_INLINE Number rounded(Number Product) { return Product; }

#ifdef WARPFIT_NVCC_DEVICE
WARPFIT_INLINE float rounded(float Product) {
  asm("" : "+f"(Product));
  return Product;
}

WARPFIT_INLINE double rounded(double Product) {
  asm("" : "+d"(Product));
  return Product;
}
#endif

namespace detail {

__device__ __forceinline__ unsigned threadsInBlock() {
  return blockDim.x * blockDim.y * blockDim.z;
}

__device__ __forceinline__ unsigned flatten(uint3 At, dim3 Shape) {
  return (((At.z * Shape.y) + At.y) * Shape.x) + At.x;
}

__device__ __forceinline__ unsigned threadNumber() {
  return (flatten(blockIdx, gridDim) * threadsInBlock()) + flatten(threadIdx, blockDim);
}

WARPFIT_INLINE unsigned firstPosition(const protocol::Rows &Layout, unsigned Thread) {
  return (Layout.first(Thread / protocol::WarpLanes) * protocol::WarpLanes) +
         (Thread % protocol::WarpLanes);
}

/// The element's class may overload `&`.
template <class Item> WARPFIT_INLINE Item *addressOf(Item &Element) {
  return reinterpret_cast<Item *>(
      &const_cast<char &>(reinterpret_cast<const volatile char &>(Element)));
}

template <class Visitor, unsigned... Each>
__device__ __forceinline__ void visitSites(Visitor Visit,
                                           std::integer_sequence<unsigned, Each...> /*All*/) {
  (void)std::initializer_list<int>{(Visit(Each), 0)...};
}

/// With no loop over its sites, a reader is in registers from the start.
template <unsigned Count, class Visitor>
__device__ __forceinline__ void forEachSite(Visitor Visit) {
  visitSites(Visit, std::make_integer_sequence<unsigned, Count>());
}

/// Reads what the original kernel reads.
template <class Kernel> struct PlainReader {
  template <unsigned Site, class Item> WARPFIT_INLINE Item &gather(Item &Element) {
    return Element;
  }
  template <unsigned Site, class Item> WARPFIT_INLINE Item &lookUp(Item &Element) {
    return Element;
  }
  template <unsigned Site, class Item> WARPFIT_INLINE Item &follow(Item &Element) {
    return Element;
  }
  template <unsigned Site, class Item> WARPFIT_INLINE Item &watch(Item &Element) { return Element; }
  template <class Item> WARPFIT_INLINE Item &targetOf(Item &Element) { return Element; }
};

} // namespace detail

#ifdef WARPFIT_PARSING
namespace model {

__device__ __forceinline__ uint3 ids(uint3 Own) { return {id(Own.x), id(Own.y), id(Own.z)}; }

/// What every variant of a kernel does: some thread's job, with that thread's values.
template <class Kernel, class Body> __device__ __forceinline__ void doJob(Body &Work) {
  detail::PlainReader<Kernel> Reader;
  Work(Reader, ids(threadIdx), ids(blockIdx));
}

} // namespace model
#endif

} // namespace warpfit
}
