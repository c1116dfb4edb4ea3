// Shared arrays with a layout. This is the header that rewritten code includes for them.
#pragma once

#include "pointer.h"

extern "C++" {
namespace warpfit {

/// Stands in for an array of type `Declared`, such as `float[32][32]`.
template <class Declared, class Layouts> class Array {
public:
  using Type = Declared;
  using Layout = typename detail::LayoutFor<Declared, Layouts>::Type;
  using Element = std::remove_all_extents_t<Declared>;
  using Pointer = Ptr<std::remove_extent_t<Declared>, Layout>;

  /// What the array would decay to.
  WARPFIT_INLINE Pointer begin() {
    WARPFIT_MEANS(Pointer({model::start<Layout>(Storage, sizeof(Declared)), {}}));
    return Pointer({Storage, {}});
  }

  template <class Index> WARPFIT_INLINE decltype(auto) operator[](Index At) { return begin()[At]; }
  template <class Index> WARPFIT_INLINE Pointer operator+(Index By) { return begin() + By; }

  template <class Index, class Field> WARPFIT_INLINE decltype(auto) member(Index At, Field Which) {
    return begin().member(At, Which);
  }

  /// For `sizeof` only.
  WARPFIT_INLINE Declared &declared();

private:
  static_assert(!detail::IsPadding<Layout>::value || sizeof(Declared) <= MaxPaddedBytes,
                "this array is too long for padding: run warpfit on the original source again");
  static_assert(Layout::storage(sizeof(Declared)) >= sizeof(Declared),
                "this array is too long for its layout: run warpfit on the original source again");
  /// Without a layout, more alignment would only make nvcc compile other code.
  static constexpr unsigned Granule = std::is_same<Layout, Plain>::value ? 1 : 16;
  alignas(alignof(Declared) > Granule ? alignof(Declared)
                                      : Granule) char Storage[Layout::storage(sizeof(Declared))];
};

namespace detail {

template <class Layout, unsigned Bytes, class Item>
WARPFIT_INLINE Ptr<Item, Layout> startOf(Item *Memory) {
  const volatile void *Address = Memory;
  char *Base = static_cast<char *>(const_cast<void *>(Address));
  WARPFIT_MEANS(Ptr<Item, Layout>({model::start<Layout>(Base, Bytes), {}}));
  return Ptr<Item, Layout>({Base, {}});
}

} // namespace detail

/// Applies a layout to an array that keeps its declaration, such as a member of a shared struct.
template <class Layouts, class Declared> WARPFIT_INLINE auto view(Declared &Memory) {
  using Layout = typename detail::LayoutFor<Declared, Layouts>::Type;
  static_assert(Layout::storage(sizeof(Declared)) == sizeof(Declared),
                "this layout would leave the array: run warpfit on the original source again");
  return detail::startOf<Layout, sizeof(Declared)>(Memory + 0);
}

/// The layout of pointers into dynamic memory that is declared as `Item[]`.
template <class Layouts, class Item = char,
          class Layout = typename detail::LayoutFor<Item[], Layouts>::Type>
using InDynamicMemory =
    std::conditional_t<std::is_same<Layout, Plain>::value, Plain, Dynamic<Layout>>;

/// Applies a layout to the block's dynamic shared memory, which starts at `Memory`.
template <class Layouts, class Item> WARPFIT_INLINE auto dynamic(Item *Memory) {
  return detail::startOf<InDynamicMemory<Layouts, Item>, 0>(Memory);
}

#ifdef __CUDACC__
/// The address in shared memory of the byte that `At` points to.
template <class Number, class Layout>
__device__ __forceinline__ Number number(Ptr<const char, Layout> At) {
  return Number(__cvta_generic_to_shared(&*At));
}
#endif

/// Takes the place of an array's name under `sizeof` and `decltype`. It has no definition.
template <class Typed> extern typename Typed::Type AsDeclared;

/// An element's index in a flat array that has `Pad` more elements after every `Width`. `Column` may
/// lie in another row, before or after.
template <unsigned Width, unsigned Pad> WARPFIT_INLINE int padded(int Row, int Column) {
  if ((Width & (Width - 1)) == 0) {
    constexpr unsigned Shift = detail::shiftOf(Width);
    return (Row * int(Width + Pad)) + (Column + (Column >> Shift) * int(Pad));
  }
  unsigned Index = (unsigned(Row) * Width) + unsigned(Column);
  return int(Index + (Index / Width * Pad));
}

/// The leading dimension of a tensor-core tile whose rows are `Elements` apart as declared.
template <class Tile, unsigned Elements> WARPFIT_INLINE unsigned pitch() {
  constexpr unsigned Size = sizeof(typename Tile::Element);
  constexpr unsigned Pitch = Tile::Layout::pitch(Elements * Size);
  static_assert(Pitch != 0 && Pitch % Size == 0,
                "the padding no longer follows the rows: run warpfit on the original source again");
  return Pitch / Size;
}

} // namespace warpfit
}
