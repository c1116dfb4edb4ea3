// The layouts that a rewritten shared array can have. docs/banks.md draws them.
//
// A layout maps a byte offset, which it gets in parts: the whole lines and the rest of a pointer's
// moves, and `Step`, the last subscript. Keeping them apart lets the compiler fold constants into
// the instructions, move most of the work out of loops, and see which accesses are neighbours.
#pragma once

#include "bits.h"

#include <type_traits>

extern "C++" {
namespace warpfit {

/// How far a pointer is from its array's start: `Row + Column` bytes, modulo 2^32.
struct Offset {
  /// The bytes of whole lines.
  unsigned Row;
  /// The number of those lines, or as much of it as the layout looks at.
  unsigned Lines;
  unsigned Column;
  /// Pointer arithmetic may leave the array by any distance, and a subscript come back.
  bool MayBeFar;
};

/// An offset in two steps. `Within` is often a constant, which lets ptxas merge neighbouring loads.
struct Place {
  unsigned Granule;
  unsigned Within;
};

/// Splits `Column + Step` at a multiple of `Bytes`. If the column is aligned and the step constant,
/// neighbouring steps get the very same granule.
template <unsigned Bytes> WARPFIT_INLINE Place granuleOf(unsigned Column, unsigned Step) {
  unsigned Within = (Column % Bytes) + (Step % Bytes);
  return {(Column & ~(Bytes - 1)) + (Step & ~(Bytes - 1)) + (Within & ~(Bytes - 1)),
          Within % Bytes};
}

/// The array as declared.
struct Plain {
  static constexpr WARPFIT_INLINE unsigned storage(unsigned Bytes) { return Bytes; }
  static constexpr WARPFIT_INLINE unsigned pitch(unsigned RowBytes) { return RowBytes; }
  static constexpr WARPFIT_INLINE bool keepsWhole(unsigned /*Bytes*/, unsigned /*Alignment*/) {
    return true;
  }
  static WARPFIT_INLINE Offset moved(Offset From, unsigned Bytes) {
    return {0, 0, From.Column + Bytes, true};
  }
  template <unsigned RowBytes> static WARPFIT_INLINE Offset byRows(Offset From, int Rows) {
    return moved(From, unsigned(Rows) * RowBytes);
  }
  static WARPFIT_INLINE Place place(Offset From, unsigned Step) { return {From.Column + Step, 0}; }
};

/// What `Xor` and `Mirror` have in common.
template <bool Mirrors, unsigned To, unsigned From, unsigned Bits, unsigned To2, unsigned From2,
          unsigned Bits2>
struct Flipped {
  static constexpr unsigned GranuleBits = To < To2 ? To : To2;
  static constexpr unsigned SpanBits = To + Bits > To2 + Bits2 ? To + Bits : To2 + Bits2;
  static constexpr unsigned LineBits = From < From2 ? From : From2;
  static constexpr unsigned LineBytes = 1U << LineBits;
  /// The flips repeat after so many lines.
  static constexpr unsigned Period =
      Mirrors ? 2 : 1U << ((From + Bits > From2 + Bits2 ? From + Bits : From2 + Bits2) - LineBits);
  static_assert(SpanBits <= LineBits, "a swizzle must not flip the bits that it reads");

  static constexpr WARPFIT_INLINE unsigned storage(unsigned Bytes) {
    return (Bytes + (1U << SpanBits) - 1) >> SpanBits << SpanBits;
  }

  static constexpr WARPFIT_INLINE bool keepsWhole(unsigned Bytes, unsigned /*Alignment*/) {
    return (1U << GranuleBits) % Bytes == 0;
  }

  static WARPFIT_INLINE Offset moved(Offset Start, unsigned Bytes) {
    return {Start.Row + (Bytes & ~(LineBytes - 1)), Start.Lines + (Bytes / LineBytes % Period),
            Start.Column + (Bytes % LineBytes), true};
  }

  /// Taking an offset apart costs nothing only where rows and lines are in step.
  template <unsigned RowBytes> static WARPFIT_INLINE Offset byRows(Offset Start, int Rows) {
    unsigned Bytes = unsigned(Rows) * RowBytes;
    return RowBytes % LineBytes == 0 || LineBytes % RowBytes == 0
               ? moved(Start, Bytes)
               : Offset{Start.Row, Start.Lines, Start.Column + Bytes, true};
  }

  /// Bytes in a line that reaches past `Limit` stay where they are, and so do bits outside `Mask`.
  static WARPFIT_INLINE Place place(Offset Start, unsigned Step, unsigned Limit = ~0U,
                                    unsigned Mask = ~0U) {
    Place At = granuleOf<1U << GranuleBits>(Start.Column, Step);
    unsigned Row = Start.Row, Line = Start.Lines + (At.Granule >> LineBits);
    unsigned Key = Mirrors ? 0 - (Line & 1) : Line >> (From - LineBits);
    unsigned Flips = (Key & ((1U << Bits) - 1)) << To ^
                     (Line >> (From2 - LineBits) & ((1U << Bits2) - 1)) << To2;
    if (Limit != ~0U)
      Flips = Row + At.Granule < Limit >> LineBits << LineBits ? Flips : 0;
    return {Row + (At.Granule ^ (Flips & Mask)), At.Within};
  }
};

/// Flips `Bits` bits of the offset, starting at bit `To`, by those that start at bit `From`.
/// A second field does the same with other bits.
template <unsigned To, unsigned From, unsigned Bits, unsigned To2 = To, unsigned From2 = From,
          unsigned Bits2 = 0>
struct Xor : Flipped<false, To, From, Bits, To2, From2, Bits2> {};

/// Flips all of those `Bits` bits by the one bit at `From`.
template <unsigned To, unsigned From, unsigned Bits>
struct Mirror : Flipped<true, To, From, Bits, To, From, 0> {};

/// Padding is only for static shared memory, which has this size.
constexpr unsigned MaxPaddedBytes = 48 * 1024;

/// Leaves `By` bytes free after every `Every` bytes.
template <unsigned Every, unsigned By> struct Pad {
  static constexpr WARPFIT_INLINE unsigned storage(unsigned Bytes) {
    return Bytes + ((Bytes - 1) / Every * By);
  }

  static constexpr WARPFIT_INLINE bool keepsWhole(unsigned Bytes, unsigned Alignment) {
    return Every % Bytes == 0 && By % Alignment == 0;
  }

  /// The distance between rows that are `RowBytes` apart as declared, or 0 if it varies.
  static constexpr WARPFIT_INLINE unsigned pitch(unsigned RowBytes) {
    return RowBytes % Every == 0 ? RowBytes / Every * (Every + By) : 0;
  }

  /// Lines cannot be counted modulo 2^32 bytes, so a move of any length stays in the column.
  static WARPFIT_INLINE Offset moved(Offset From, unsigned Bytes) {
    return {From.Row, From.Lines, From.Column + Bytes, true};
  }

  /// Counting rows saves a division at each access.
  template <unsigned RowBytes> static WARPFIT_INLINE Offset byRows(Offset From, int Rows) {
    unsigned Bytes = unsigned(Rows) * RowBytes;
    constexpr bool IsInStep = RowBytes % Every == 0 || (Shifts && Every % RowBytes == 0);
    if (From.MayBeFar || !IsInStep)
      return {From.Row, From.Lines, From.Column + Bytes, From.MayBeFar};
    unsigned Rest = RowBytes % Every == 0 ? 0 : Bytes % Every;
    int Lines = RowBytes % Every == 0 ? Rows * int(RowBytes / Every) : linesIn(Bytes);
    return {From.Row + (Bytes - Rest), From.Lines + unsigned(Lines), From.Column + Rest, false};
  }

  static WARPFIT_INLINE Place place(Offset From, unsigned Step) {
    Place At = granuleOf<(Every | By) % 16 == 0 ? 16 : 1>(From.Column, Step);
    return {(From.Lines * (Every + By)) + unsigned(linesIn(At.Granule) * int(By)) + At.Granule,
            At.Within};
  }

private:
  static constexpr bool Shifts = (Every & (Every - 1)) == 0;

  /// A subscript may run past either end of its row, so `Bytes` has a sign, and this rounds down.
  static WARPFIT_INLINE int linesIn(unsigned Bytes) {
    if (Shifts)
      return int(Bytes & ~(Every - 1)) / int(Every);
    if (Every % 4 != 0) {
      constexpr unsigned Bias = (MaxPaddedBytes / Every) + 1;
      return int(((Bytes + (Bias * Every)) / Every) - Bias);
    }
    // One multiplication in 32 bits. Within an array it errs by less than half a word.
    constexpr unsigned Shift = detail::shiftOf((Every < MaxPaddedBytes ? Every : MaxPaddedBytes) *
                                               (0x7fffffffU / (MaxPaddedBytes + 4)));
    constexpr unsigned Factor = ((1U << Shift) + (Every / 2)) / Every;
    return int(((Bytes & ~3U) + 2) * Factor) >> Shift;
  }
};

/// Takes the array for `Rows` rows of `Row` bytes, and lays the rows side by side in pieces of `Granule`
/// bytes. A lane that has a row to itself then has a bank to itself, whichever piece it asks for.
template <unsigned Row, unsigned Rows, unsigned Granule> struct Interleave : Plain {
  /// It has no place for more bytes.
  static constexpr WARPFIT_INLINE unsigned storage(unsigned Bytes) {
    return Bytes <= Row * Rows ? Row * Rows : 0;
  }
  static constexpr WARPFIT_INLINE unsigned pitch(unsigned /*RowBytes*/) { return 0; }
  static constexpr WARPFIT_INLINE bool keepsWhole(unsigned Bytes, unsigned /*Alignment*/) {
    return Granule % Bytes == 0;
  }

  static WARPFIT_INLINE Offset moved(Offset From, unsigned Bytes) {
    return {From.Row, From.Lines, From.Column + Bytes, true};
  }

  template <unsigned RowBytes> static WARPFIT_INLINE Offset byRows(Offset From, int Count) {
    unsigned Bytes = unsigned(Count) * RowBytes;
    if (From.MayBeFar || RowBytes % Row != 0)
      return {From.Row, From.Lines, From.Column + Bytes, From.MayBeFar};
    return {From.Row + Bytes, From.Lines + (unsigned(Count) * (RowBytes / Row)), From.Column,
            false};
  }

  /// The test folds away where the compiler sees that a subscript stays in its row.
  static WARPFIT_INLINE Place place(Offset From, unsigned Step) {
    unsigned Line = From.Lines, Bytes = From.Column + Step;
    if (Bytes >= Row) {
      Line = (From.Row + Bytes) / Row;
      Bytes = (From.Row + Bytes) % Row;
    }
    return {(Line * Granule) + (Bytes / Granule * (Rows * Granule)), Bytes % Granule};
  }
};

namespace detail {

WARPFIT_INLINE unsigned dynamicBytes() {
  unsigned Bytes = 0;
#ifdef __CUDA_ARCH__
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(Bytes));
#endif
  return Bytes;
}

} // namespace detail

/// A layout for dynamic shared memory, which stays inside whatever size the launch asked for.
template <class Layout> struct Dynamic : Layout {
  static WARPFIT_INLINE Place place(Offset From, unsigned Step) {
    // The mask tells the compiler that this is never the "no limit" value.
    Place At = Layout::place(From, Step, detail::dynamicBytes() & 0xffffffU);
#ifdef WARPFIT_NVCC_DEVICE
    // Behind the limit, nvcc loses track of a granule's alignment and merges no loads. It keeps a
    // mask only if it cannot see where the number comes from.
    if (Layout::keepsWhole(8, 8)) {
      asm("" : "+r"(At.Granule));
      At.Granule &= Layout::keepsWhole(16, 16) ? ~15U : ~7U;
    }
#endif
    return At;
  }
};

/// Marks a layout for dynamic memory whose size is expected to be a whole number of lines.
template <class Layout> struct Whole : Layout {};

/// At any other size, nothing moves. That needs no test of each address.
template <class Layout> struct Dynamic<Whole<Layout>> : Layout {
  static WARPFIT_INLINE Place place(Offset From, unsigned Step) {
    return Layout::place(From, Step, ~0U,
                         detail::dynamicBytes() % (1U << Layout::SpanBits) == 0 ? ~0U : 0);
  }
};

/// One case of `ByShape`: the layout for arrays with these sizes, in bytes.
template <unsigned Element, unsigned Row, unsigned Total, class Layout> struct When {};
/// A case that a condition on the template's own parameters picks.
template <bool Holds, class Layout> struct If {};

namespace detail {

template <class Item> struct BytesOf : std::integral_constant<unsigned, sizeof(Item)> {};
template <class Item> struct BytesOf<Item[]> : std::integral_constant<unsigned, 0> {};

template <class Layout> struct IsPadding : std::false_type {};
template <unsigned Every, unsigned By> struct IsPadding<Pad<Every, By>> : std::true_type {};

template <class Array, class... Cases> struct Choose {
  using Type = Plain;
};

template <class Array, unsigned Element, unsigned Row, unsigned Total, class Layout, class... Rest>
struct Choose<Array, When<Element, Row, Total, Layout>, Rest...> {
  static constexpr bool Matches = sizeof(std::remove_all_extents_t<Array>) == Element &&
                                  sizeof(std::remove_extent_t<Array>) == Row &&
                                  BytesOf<Array>::value == Total;
  using Type = std::conditional_t<Matches, Layout, typename Choose<Array, Rest...>::Type>;
};

template <class Array, bool Holds, class Layout, class... Rest>
struct Choose<Array, If<Holds, Layout>, Rest...> {
  using Type = std::conditional_t<Holds, Layout, typename Choose<Array, Rest...>::Type>;
};

} // namespace detail

/// A layout for each instantiation of a template. A shape that no case names stays as declared.
template <class... Cases> struct ByShape {};

namespace detail {

template <class Array, class Layout> struct LayoutFor {
  using Type = Layout;
};
template <class Array, class... Cases>
struct LayoutFor<Array, ByShape<Cases...>> : Choose<Array, Cases...> {};

} // namespace detail
} // namespace warpfit
}
