// A shared array with a layout, for source that people go on editing. It hands out values, and never
// a reference or an address, so a use either goes through the layout or does not compile.
#pragma once

#include "shared.h"

extern "C++" {
namespace warpfit {
namespace detail {

/// An element that can only be changed. Each operator gives the value that the built-in one would.
template <class Item> class Assignable {
public:
  WARPFIT_INLINE explicit Assignable(Item &Element) : Element(&Element) {}
  Assignable(const Assignable &) = default;
  void operator&() const = delete;
  void operator=(const Assignable &) = delete;

#define WARPFIT_ASSIGNMENT(OPERATOR)                                                               \
  template <class Given> WARPFIT_INLINE Item operator OPERATOR(Given Value) && {                   \
    return *Element OPERATOR Value;                                                                \
  }
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): a reference would give the address away.
  WARPFIT_ASSIGNMENT(=)
  WARPFIT_ASSIGNMENT(+=)
  WARPFIT_ASSIGNMENT(-=)
  WARPFIT_ASSIGNMENT(*=)
  WARPFIT_ASSIGNMENT(/=)
  WARPFIT_ASSIGNMENT(%=)
  WARPFIT_ASSIGNMENT(&=)
  WARPFIT_ASSIGNMENT(|=)
  WARPFIT_ASSIGNMENT(^=)
  WARPFIT_ASSIGNMENT(<<=)
  WARPFIT_ASSIGNMENT(>>=)
#undef WARPFIT_ASSIGNMENT

  WARPFIT_INLINE Item operator++() && { return ++*Element; }
  WARPFIT_INLINE Item operator--() && { return --*Element; }
  WARPFIT_INLINE Item operator++(int) && { return (*Element)++; }
  WARPFIT_INLINE Item operator--(int) && { return (*Element)--; }

private:
  Item *Element;
};

template <class Declared, class Layout, bool Writes> class Slice;

/// What subscript `At` gives in the array of `Item`s that is number `Number` of its size.
template <class Item, unsigned Length, class Layout, bool Writes> struct Subscript {
  template <class Index>
  static WARPFIT_INLINE std::conditional_t<Writes, Assignable<Item>, Item>
  of(char *Base, int Number, Index At) {
    using Result = std::conditional_t<Writes, Assignable<Item>, Item>;
    return Result(Ptr<Item[Length], Layout>({Base, {}})[Number][At]);
  }
};

template <class Item, decltype(sizeof(0)) Inner, unsigned Length, class Layout, bool Writes>
struct Subscript<Item[Inner], Length, Layout, Writes> {
  template <class Index, class = IfIndex<Index>>
  static WARPFIT_INLINE Slice<Item[Inner], Layout, Writes> of(char *Base, int Number, Index At) {
    return {Base, (Number * int(Length)) + int(At)};
  }
};

template <class Declared, class Layout, bool Writes>
using SubscriptOf =
    Subscript<std::remove_extent_t<Declared>, std::extent<Declared>::value, Layout, Writes>;

#pragma pack(push, 1)
/// A row or a plane. It is as large as the one that it stands for, so that `sizeof` is right.
template <class Declared, class Layout, bool Writes> class Slice {
public:
  WARPFIT_INLINE Slice(char *Base, int Number) : Base(Base), Number(Number) {}
  void operator&() const = delete;

  template <class Index> WARPFIT_INLINE decltype(auto) operator[](Index At) const {
    return SubscriptOf<Declared, Layout, Writes>::of(Base, Number, At);
  }

private:
  static constexpr unsigned Used = sizeof(char *) + sizeof(int);
  static_assert(sizeof(Declared) > Used, "these rows are too short: run 'warpfit restore'");

  char *Base;
  int Number;
  char Unused[sizeof(Declared) > Used ? sizeof(Declared) - Used : 1];
};
#pragma pack(pop)

template <class Declared, class Layout> class Writer {
public:
  WARPFIT_INLINE explicit Writer(char *Base) : Base(Base) {}

  template <class Index> WARPFIT_INLINE decltype(auto) operator[](Index At) && {
    return SubscriptOf<Declared, Layout, true>::of(Base, 0, At);
  }

private:
  char *Base;
};

} // namespace detail

/// Stands in for an array of type `Declared`. Read it as `tile[y][x]`, and change it as
/// `tile.write()[y][x] = value`. At a size that `Swizzle` does not suit, it lies as declared.
template <class Declared, class Swizzle> class Swizzled {
  // nvcc only warns where code takes the address of a temporary struct.
  static_assert(std::is_scalar<std::remove_all_extents_t<Declared>>::value,
                "the elements are no longer plain numbers: run 'warpfit restore'");
  static constexpr unsigned ElementBytes = sizeof(std::remove_all_extents_t<Declared>);
  static constexpr bool Suits = Swizzle::keepsWhole(ElementBytes, ElementBytes) &&
                                Swizzle::storage(sizeof(Declared)) == sizeof(Declared) &&
                                sizeof(Declared) % 16 == 0;

public:
  using Layout = std::conditional_t<Suits, Swizzle, Plain>;

  Swizzled() = default;
  Swizzled(const Swizzled &) = delete;
  void operator=(const Swizzled &) = delete;
  void operator&() const = delete;

  template <class Index> WARPFIT_INLINE decltype(auto) operator[](Index At) {
    return detail::SubscriptOf<Declared, Layout, false>::of(Cells.begin().Base, 0, At);
  }
  WARPFIT_INLINE detail::Writer<Declared, Layout> write() {
    return detail::Writer<Declared, Layout>(Cells.begin().Base);
  }

private:
  Array<Declared, Layout> Cells;
};

} // namespace warpfit
}
