// The places in global memory that a widened loop visits, and the registers that stand in for them.
#pragma once

#include "model.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <type_traits>

#ifdef __CUDA_ARCH__
#define WARPFIT_UNROLL(Times) _Pragma(Times)
#else
#define WARPFIT_UNROLL(Times)
#endif

extern "C++" {
namespace warpfit {

/// One element for each round of a loop. `At` gives its address from the loop's counter.
template <class Kind, class Locate> struct Stream {
  Locate At;
};

/// Neighbouring elements, upwards for a `Step` of 1 and downwards for -1. They are moved in batches.
template <bool Reads, bool Writes, int Step> struct Row {};
/// The element that stream number `Leader`, a written row, had in the round before. It is only read.
template <unsigned Leader, int Step> struct Trail {};
/// One element for all rounds, which a register holds meanwhile.
struct Cell {};
/// Elements at any even distance. They stay in memory, and are named so that overlaps are seen.
template <bool Writes> struct Range {};

/// A stream of any kind whose address comes from a variable that each round moves by `Elements`, as
/// in `*p++`. Its `At` ignores the counter, and so gives only the current element.
template <int Elements, class Kind> struct Bumped {};

template <class Kind, class Locate> WARPFIT_INLINE Stream<Kind, Locate> stream(Locate At) {
  return {At};
}

namespace walking {

constexpr unsigned VectorBytes = 16;

template <class Value> struct alignas(VectorBytes) Vector {
  Value Parts[VectorBytes / sizeof(Value)];
};

template <class Value> WARPFIT_INLINE void storeVector(Value *To, const Value *From) {
  *reinterpret_cast<Vector<Value> *>(To) = *reinterpret_cast<const Vector<Value> *>(From);
}

template <class Value> WARPFIT_INLINE void loadVector(Value *To, const Value *From) {
#if defined(WARPFIT_NVCC_DEVICE) && __CUDA_ARCH__ >= 750
  // Without the hint, DRAM serves each row in pieces too small to use its bandwidth.
  unsigned Words[4];
  asm volatile("ld.global.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(Words[0]), "=r"(Words[1]), "=r"(Words[2]), "=r"(Words[3])
               : "l"(__cvta_generic_to_global(From))
               : "memory");
  memcpy(To, Words, VectorBytes);
#else
  storeVector(To, From);
#endif
}

/// What the loop's body calls to get a stream's element. The argument is the subscript as it was
/// written, which is not read.
template <class Element> struct Current {
  Element *Address;
  template <class Written> WARPFIT_INLINE Element &operator()(const Written & /*Subscript*/) const {
    return *Address;
  }
};

template <class Kind, class Element> WARPFIT_INLINE Current<Element> inMemory(Element *Address) {
  WARPFIT_MEANS({static_cast<Element *>(model::visit<Kind, sizeof(Element)>(Address))});
  return {Address};
}

/// The bytes that a stream visits in a whole loop.
struct Extent {
  uintptr_t First, Last;
  ptrdiff_t Distance;
  unsigned Bytes;
  /// False if an index wraps around on the way, or the distance is not that of the stream's kind.
  bool IsEven;
  bool Writes;
  /// Whether its accesses happen at other times than in the original.
  bool Moves;
  /// The number of the stream that it trails, or -1.
  int Leader;

  WARPFIT_INLINE uintptr_t begin() const { return Distance < 0 ? Last : First; }
  WARPFIT_INLINE uintptr_t end() const { return (Distance < 0 ? First : Last) + Bytes; }

  /// Whether it reads each element before the other stream gets there.
  WARPFIT_INLINE bool readsAheadOf(const Extent &Other) const {
    return !Writes && Distance == Other.Distance && Distance != 0 &&
           (Distance > 0 ? First >= Other.First + Other.Bytes : First + Bytes <= Other.First);
  }

  WARPFIT_INLINE bool clashesWith(const Extent &Other) const {
    return (Writes || Other.Writes) && (Moves || Other.Moves) && begin() < Other.end() &&
           Other.begin() < end() && !readsAheadOf(Other) && !Other.readsAheadOf(*this);
  }

  WARPFIT_INLINE bool trails(const Extent &Other) const {
    return Distance == Other.Distance && First + Distance == Other.First;
  }
};

/// What a window does unless it says otherwise. A batch is loaded, run round by round, and stored.
struct Passive {
  static constexpr unsigned PerVector = 0;
  static constexpr int Leader = -1;

  WARPFIT_INLINE static unsigned roundsToAlign() { return 0; }
  template <unsigned Rounds> WARPFIT_INLINE void load() {}
  template <class... Windows> WARPFIT_INLINE void link(Windows &.../*All*/) {}
  template <unsigned Rounds> WARPFIT_INLINE void store() {}
  WARPFIT_INLINE void close() {}
};

template <class Kind, class Element, unsigned Depth> class Window;

template <class Element>
constexpr bool FitsVectors = VectorBytes % sizeof(Element) == 0 &&
                             std::is_default_constructible<std::remove_const_t<Element>>::value;

/// One text serves all instantiations. Where an element does not suit vectors, it stays in memory.
template <class Kind, bool Fits> struct Served {
  using As = Kind;
};
template <int Elements, class Kind, bool Fits>
struct Served<Bumped<Elements, Kind>, Fits> : Served<Kind, Fits> {};
template <bool Reads, bool Writes, int Step> struct Served<Row<Reads, Writes, Step>, false> {
  using As = Range<Writes>;
};
template <unsigned Leader, int Step> struct Served<Trail<Leader, Step>, false> {
  using As = Range<false>;
};

template <class Element, unsigned Depth, bool IsWritten>
class Window<Range<IsWritten>, Element, Depth> : public Passive {
public:
  static constexpr bool Writes = IsWritten, Moves = false;

  WARPFIT_INLINE Window(Element *First, ptrdiff_t Gap) : Next(First), Distance(Gap) {}
  WARPFIT_INLINE static bool suits(ptrdiff_t /*Distance*/) { return true; }
  template <unsigned Rounds> WARPFIT_INLINE Current<Element> at(unsigned Round) {
    return {after(Round)};
  }
  template <unsigned Rounds> WARPFIT_INLINE void store() { Next = after(Rounds); }

private:
  using Byte = std::conditional_t<std::is_const<Element>::value, const char, char>;

  WARPFIT_INLINE Element *after(unsigned Rounds) const {
    return reinterpret_cast<Element *>(reinterpret_cast<Byte *>(Next) + (Distance * Rounds));
  }

  Element *Next;
  ptrdiff_t Distance;
};

template <class Element, unsigned Depth> class Window<Cell, Element, Depth> : public Passive {
public:
  static constexpr bool Writes = true, Moves = true;

  WARPFIT_INLINE Window(Element *First, ptrdiff_t /*Distance*/) : Home(First), Value(*First) {}
  WARPFIT_INLINE static bool suits(ptrdiff_t Distance) { return Distance == 0; }
  template <unsigned Rounds> WARPFIT_INLINE Current<Element> at(unsigned /*Round*/) {
    return {&Value};
  }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): windows are chosen at compile time.
  WARPFIT_INLINE void close() { *Home = Value; }

private:
  Element *Home;
  Element Value;
};

template <class Element, unsigned Depth, bool IsRead, bool IsWritten, int Step>
class Window<Row<IsRead, IsWritten, Step>, Element, Depth> : public Passive {
public:
  static constexpr bool Writes = IsWritten, Moves = true;
  static constexpr unsigned PerVector = VectorBytes / sizeof(Element);

  WARPFIT_INLINE Window(Element *First, ptrdiff_t /*Distance*/) : Next(First) {}
  WARPFIT_INLINE static bool suits(ptrdiff_t Distance) {
    return Distance == Step * ptrdiff_t(sizeof(Element));
  }
  WARPFIT_INLINE unsigned roundsToAlign() const {
    return (Step > 0 ? 0 - edge() : edge()) % VectorBytes / unsigned(sizeof(Element));
  }

  template <unsigned Rounds> WARPFIT_INLINE void load() {
    if (IsRead)
      move<Rounds>(Values, lowest<Rounds>(), loadVector<Value>);
  }
  template <unsigned Rounds> WARPFIT_INLINE Current<Element> at(unsigned Round) {
    return {&Values[Step > 0 ? Round : Rounds - 1 - Round]};
  }
  template <unsigned Rounds> WARPFIT_INLINE void store() {
    if (IsWritten)
      move<Rounds>(const_cast<Value *>(lowest<Rounds>()), Values, storeVector<Value>);
    Next += Step * int(Rounds);
  }

private:
  using Value = std::remove_const_t<Element>;

  /// The address between the elements that are done and the others.
  WARPFIT_INLINE unsigned edge() const {
    return unsigned(reinterpret_cast<uintptr_t>(Step > 0 ? Next : Next + 1));
  }

  template <unsigned Rounds> WARPFIT_INLINE Element *lowest() const {
    return Step > 0 ? Next : Next - (Rounds - 1);
  }

  /// Rows need not be aligned alike, so each has its own test.
  template <unsigned Rounds, class Mover>
  WARPFIT_INLINE void move(Value *To, const Value *From, Mover Vector) const {
    if (Rounds % PerVector == 0 && edge() % VectorBytes == 0) {
      WARPFIT_UNROLL("unroll")
      for (unsigned Each = 0; Each < Rounds; Each += PerVector)
        Vector(To + Each, From + Each);
    } else {
      WARPFIT_UNROLL("unroll")
      for (unsigned Each = 0; Each < Rounds; ++Each)
        To[Each] = From[Each];
    }
  }

  Element *Next;
  alignas(VectorBytes) Value Values[Depth];
};

template <unsigned Number> struct Nth {
  template <class First, class... Others>
  WARPFIT_INLINE static auto &of(First & /*Skipped*/, Others &...Rest) {
    return Nth<Number - 1>::of(Rest...);
  }
};
template <> struct Nth<0> {
  template <class First, class... Others>
  WARPFIT_INLINE static First &of(First &Wanted, Others &.../*Rest*/) {
    return Wanted;
  }
};

template <class Element, unsigned Depth, unsigned Number, int Step>
class Window<Trail<Number, Step>, Element, Depth> : public Passive {
public:
  static constexpr bool Writes = false, Moves = true;
  static constexpr int Leader = Number;

  WARPFIT_INLINE Window(Element *First, ptrdiff_t /*Distance*/) : Previous(*First) {}
  WARPFIT_INLINE static bool suits(ptrdiff_t Distance) {
    return Distance == Step * ptrdiff_t(sizeof(Element));
  }
  template <class... Windows> WARPFIT_INLINE void link(Windows &...All) {
    follow(Nth<Number>::of(All...));
  }
  template <unsigned Rounds> WARPFIT_INLINE Current<Element> at(unsigned Round) {
    return {Round == 0 ? &Previous : Batch + (Step > 0 ? Round - 1 : Rounds - Round)};
  }
  template <unsigned Rounds> WARPFIT_INLINE void store() {
    Previous = Batch[Step > 0 ? Rounds - 1 : 0];
  }

private:
  using Value = std::remove_const_t<Element>;

  template <bool IsRead>
  WARPFIT_INLINE void follow(Window<Row<IsRead, true, Step>, Value, Depth> &Written) {
    Batch = Written.template at<1>(0).Address;
  }

  Value Previous;
  Element *Batch = nullptr;
};

} // namespace walking
} // namespace warpfit
}
