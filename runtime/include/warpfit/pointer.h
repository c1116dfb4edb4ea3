// A pointer into a rewritten shared array. It moves through the array as declared, and applies the
// layout only when it is dereferenced. It never converts to a plain pointer, so code that would
// bypass the layout does not compile.
#pragma once

#include "layouts.h"
#include "model.h"
#include "terms.h"

extern "C++" {
namespace warpfit {

template <class Item, class Layout> struct Ptr;

namespace detail {

/// The one place where an offset becomes an address.
WARPFIT_INLINE char *locate(char *Base, unsigned Granule, unsigned Within) {
  return Base + Granule + Within;
}

template <class Layout> struct Position {
  char *Base;
  Offset Moves;

  WARPFIT_INLINE int offset() const { return int(Moves.Row + Moves.Column); }

  /// Without a layout, the compiler gets the very arithmetic that the original has.
  template <class Item, class Number> WARPFIT_INLINE Position plainly(Number Items) const {
    const volatile void *Moved = reinterpret_cast<Item *>(Base) + Items;
    return {static_cast<char *>(const_cast<void *>(Moved)), {}};
  }

  WARPFIT_INLINE Position byColumns(unsigned Bytes) const {
    WARPFIT_MEANS(plainly<char>(int(Bytes)));
    return {Base, {Moves.Row, Moves.Lines, Moves.Column + Bytes, Moves.MayBeFar}};
  }
  template <unsigned RowBytes> WARPFIT_INLINE Position byRows(int Rows) const {
    WARPFIT_MEANS(plainly<char>(int(unsigned(Rows) * RowBytes)));
    return {Base, Layout::template byRows<RowBytes>(Moves, Rows)};
  }
  WARPFIT_INLINE Position moved(unsigned Bytes) const {
    WARPFIT_MEANS(plainly<char>(int(Bytes)));
    return {Base, Layout::moved(Moves, Bytes)};
  }

  template <class Item> WARPFIT_INLINE Item &object(unsigned Step) const {
    static_assert(Layout::keepsWhole(sizeof(Item), alignof(Item)),
                  "this layout would split an element: run warpfit on the original source again");
    WARPFIT_MEANS(*reinterpret_cast<Item *>(model::place<Layout>(Base + int(Step), sizeof(Item))));
    Place Found = Layout::place(Moves, Step);
    return *reinterpret_cast<Item *>(locate(Base, Found.Granule, Found.Within));
  }

  WARPFIT_INLINE explicit operator bool() const { return Base != nullptr; }

  WARPFIT_INLINE long long distanceFrom(const Position &Other) const {
    WARPFIT_MEANS(Base - Other.Base);
    return (Base - Other.Base) + offset() - Other.offset();
  }

  WARPFIT_INLINE bool operator==(const Position &Other) const { return distanceFrom(Other) == 0; }
  WARPFIT_INLINE bool operator!=(const Position &Other) const { return distanceFrom(Other) != 0; }
  WARPFIT_INLINE bool operator<(const Position &Other) const { return distanceFrom(Other) < 0; }
  WARPFIT_INLINE bool operator>(const Position &Other) const { return distanceFrom(Other) > 0; }
  WARPFIT_INLINE bool operator<=(const Position &Other) const { return distanceFrom(Other) <= 0; }
  WARPFIT_INLINE bool operator>=(const Position &Other) const { return distanceFrom(Other) >= 0; }
};

/// What an lvalue of type Item becomes: a reference, or for an array a pointer to its first element.
template <class Item, class Layout> struct Referent {
  using Type = Item &;
  template <class Number>
  static WARPFIT_INLINE Type at(const Position<Layout> &From, Number Index) {
    if (std::is_same<Layout, Plain>::value)
      return reinterpret_cast<Item *>(From.Base)[Index];
    return From.template object<Item>(unsigned(Index) * unsigned(sizeof(Item)));
  }
};

template <class Item, decltype(sizeof(0)) Length, class Layout>
struct Referent<Item[Length], Layout> {
  using Type = Ptr<Item, Layout>;
  template <class Number>
  static WARPFIT_INLINE Type at(const Position<Layout> &From, Number Index) {
    if (std::is_same<Layout, Plain>::value)
      return Type(From.template plainly<Item[Length]>(Index));
    return Type(From.template byRows<sizeof(Item) * Length>(int(Index)));
  }
};

/// `Ptr<Item>` derives from `Ptr<volatile Item>` and that from `Ptr<const Item>`, so that adding a qualifier
/// works in template argument deduction too, as it does for plain pointers.
template <class Item, class Layout>
using PtrBase =
    std::conditional_t<std::is_const<Item>::value, Position<Layout>,
                       std::conditional_t<std::is_volatile<Item>::value,
                                          Ptr<const std::remove_volatile_t<Item>, Layout>,
                                          Ptr<volatile Item, Layout>>>;

template <class Index>
using IfIndex = std::enable_if_t<std::is_convertible<Index, long long>::value>;

template <class Owner, class Member>
using QualifiedLike =
    std::conditional_t<std::is_volatile<Owner>::value, volatile Member,
                       std::conditional_t<std::is_const<Owner>::value, const Member, Member>>;

} // namespace detail

template <class Item, class Layout> struct Ptr : detail::PtrBase<Item, Layout> {
  using Position = detail::Position<Layout>;

  Ptr() = default;
  WARPFIT_INLINE Ptr(decltype(nullptr)) : Ptr(Position{nullptr, {}}) {}
  WARPFIT_INLINE explicit Ptr(const Position &At) : detail::PtrBase<Item, Layout>(At) {}

  template <class Index, class = detail::IfIndex<Index>>
  WARPFIT_INLINE typename detail::Referent<Item, Layout>::Type operator[](Index At) const {
    return detail::Referent<Item, Layout>::at(*this, At);
  }
  template <class Number, class Others>
  WARPFIT_INLINE Item &operator[](const detail::Terms<Number, Others> &At) const {
    return std::is_same<Layout, Plain>::value ? (*this)[At.Sum]
                                              : At.Earlier.addedTo(*this)[At.Last];
  }
  WARPFIT_INLINE typename detail::Referent<Item, Layout>::Type operator*() const {
    return (*this)[0];
  }
  WARPFIT_INLINE Item *operator->() const { return &this->template object<Item>(0); }

  /// `(*this)[At].*Field`, for a layout that takes structs apart.
  template <class Index, class Member, class Owner>
  WARPFIT_INLINE detail::QualifiedLike<Item, Member> &member(Index At, Member Owner::*Field) const {
    if (std::is_same<Layout, Plain>::value)
      return reinterpret_cast<Item *>(this->Base)[At].*Field;
    const volatile Member &InFirst = reinterpret_cast<Item *>(this->Base)->*Field;
    auto Offset = unsigned(&reinterpret_cast<const volatile char &>(InFirst) - this->Base);
    return this->byColumns(unsigned(At) * unsigned(sizeof(Item)))
        .template object<detail::QualifiedLike<Item, Member>>(Offset);
  }

  template <class Index, class = detail::IfIndex<Index>>
  WARPFIT_INLINE Ptr operator+(Index By) const {
    if (std::is_same<Layout, Plain>::value)
      return Ptr(this->template plainly<Item>(By));
    return Ptr(this->moved(unsigned(By) * unsigned(sizeof(Item))));
  }
  template <class Index, class = detail::IfIndex<Index>>
  WARPFIT_INLINE Ptr operator-(Index By) const {
    return *this + -static_cast<long long>(By);
  }
  WARPFIT_INLINE long operator-(const Position &Other) const {
    return long(this->distanceFrom(Other) / static_cast<long long>(sizeof(Item)));
  }
  template <class Index> WARPFIT_INLINE Ptr &operator+=(Index By) { return *this = *this + By; }
  template <class Index> WARPFIT_INLINE Ptr &operator-=(Index By) { return *this = *this - By; }
  WARPFIT_INLINE Ptr &operator++() { return *this += 1; }
  WARPFIT_INLINE Ptr &operator--() { return *this -= 1; }
  WARPFIT_INLINE Ptr operator++(int) { return ++*this - 1; }
  WARPFIT_INLINE Ptr operator--(int) { return --*this + 1; }
};

template <class Index, class Item, class Layout, class = detail::IfIndex<Index>>
WARPFIT_INLINE Ptr<Item, Layout> operator+(Index By, const Ptr<Item, Layout> &From) {
  return From + By;
}

/// A cast between pointer types that keeps the layout. A `void *` points to bytes.
template <class Pointer, class Item, class Layout>
WARPFIT_INLINE auto cast(const Ptr<Item, Layout> &From) {
  using Named = std::remove_pointer_t<Pointer>;
  using Target =
      std::conditional_t<std::is_void<Named>::value, detail::QualifiedLike<Named, char>, Named>;
  return Ptr<Target, Layout>(static_cast<const detail::Position<Layout> &>(From));
}

/// Lets a macro that also serves other memory keep its meaning there.
template <class Pointer, class Item> WARPFIT_INLINE Pointer cast(Item *From) {
  return static_cast<Pointer>(const_cast<void *>(static_cast<const volatile void *>(From)));
}

} // namespace warpfit
}
