// Runs a counted loop with its rows moved in wide batches. docs/strides.md describes it.
#pragma once

#include "streams.h"

extern "C++" {
namespace warpfit {

/// A loop's test. It counts up for the first three, and down for the others.
enum class While : uint8_t { Less, AtMost, Unequal, Greater, AtLeast };

/// A short loop of a constant length is unrolled, so that arrays which it indexes stay in registers.
enum class Length : uint8_t { Any, Constant };

namespace walking {

template <While Test> constexpr int StepOf = Test < While::Greater ? 1 : -1;

template <While Test, class Number> WARPFIT_INLINE bool holds(Number Counter, Number Bound) {
  return Test == While::Less      ? Counter < Bound
         : Test == While::AtMost  ? Counter <= Bound
         : Test == While::Unequal ? Counter != Bound
         : Test == While::Greater ? Counter > Bound
                                  : Counter >= Bound;
}

template <While Test, class Counter> WARPFIT_INLINE Counter after(Counter Now, unsigned Rounds) {
  using Distance = std::conditional_t<sizeof(Counter) <= sizeof(int), int, ptrdiff_t>;
  return Counter(StepOf<Test> > 0 ? Now + Distance(Rounds) : Now - Distance(Rounds));
}

/// 0 for a loop too long to count in an `int`, which then runs as it was written.
template <While Test, class Number> WARPFIT_INLINE unsigned roundsOf(Number Counter, Number Bound) {
  using Count = std::conditional_t<sizeof(Number) <= sizeof(unsigned), unsigned, uintptr_t>;
  constexpr Count Unit = std::is_pointer<Number>::value ? sizeof(std::remove_pointer_t<Number>) : 1;
  Count Gap = (StepOf<Test> > 0 ? Count(Bound) - Count(Counter) : Count(Counter) - Count(Bound));
  if (!holds<Test>(Counter, Bound) || Gap >= INT32_MAX)
    return 0;
  return unsigned(Gap / Unit) + (Test == While::AtMost || Test == While::AtLeast ? 1 : 0);
}

template <unsigned Depth, class Kind, class Locate, class Counter,
          class Element =
              std::remove_pointer_t<decltype(std::declval<Locate>()(std::declval<Counter>()))>>
using WindowOn = Window<typename Served<Kind, FitsVectors<Element>>::As, Element, Depth>;

template <While Test, class Kind, class Locate, class Counter>
WARPFIT_INLINE uintptr_t addressAfter(const Stream<Kind, Locate> &Visited, Counter Now,
                                      unsigned Rounds) {
  return uintptr_t(Visited.At(after<Test>(Now, Rounds)));
}

template <While Test, int Elements, class Kind, class Locate, class Counter>
WARPFIT_INLINE uintptr_t addressAfter(const Stream<Bumped<Elements, Kind>, Locate> &Visited,
                                      Counter Now, unsigned Rounds) {
  return uintptr_t(Visited.At(Now) + (ptrdiff_t(Elements) * Rounds));
}

template <While Test, class Kind, class Locate, class Counter>
WARPFIT_INLINE ptrdiff_t distanceAt(const Stream<Kind, Locate> &Visited, Counter Now) {
  return ptrdiff_t(addressAfter<Test>(Visited, Now, 1) - uintptr_t(Visited.At(Now)));
}

template <While Test, class Kind, class Locate, class Counter>
WARPFIT_INLINE Extent extentOf(const Stream<Kind, Locate> &Visited, Counter Now, unsigned Rounds) {
  using Own = WindowOn<1, Kind, Locate, Counter>;
  uintptr_t First = uintptr_t(Visited.At(Now)), Last = addressAfter<Test>(Visited, Now, Rounds - 1);
  ptrdiff_t Distance = distanceAt<Test>(Visited, Now);
  bool IsEven = Own::suits(Distance) && Last - First == uintptr_t(Distance) * (Rounds - 1);
  return {First,  Last,        Distance,   sizeof(*Visited.At(Now)),
          IsEven, Own::Writes, Own::Moves, Own::Leader};
}

template <class... Values> WARPFIT_INLINE void inAnyOrder(Values... /*Ignored*/) {}

template <class... Extents> WARPFIT_INLINE bool allowBatches(Extents... Given) {
  constexpr int Count = sizeof...(Given);
  const Extent All[] = {Given...};
  bool Allow = true;
  WARPFIT_UNROLL("unroll")
  for (int Own = 0; Own < Count; ++Own) {
    Allow = Allow && All[Own].IsEven && All[Own].Leader < Own;
    WARPFIT_UNROLL("unroll")
    for (int Other = 0; Other < Own; ++Other)
      Allow = Allow && (All[Own].Leader == Other ? All[Own].trails(All[Other])
                                                 : !All[Own].clashesWith(All[Other]));
  }
  return Allow;
}

template <While Test, unsigned Rounds, class Counter, class Body, class... Windows>
WARPFIT_INLINE void runBatch(Counter &Now, const Body &Round, Windows &...All) {
  inAnyOrder((All.template load<Rounds>(), 0)...);
  WARPFIT_UNROLL("unroll")
  for (unsigned Each = 0; Each < Rounds; ++Each, Now = after<Test>(Now, 1))
    Round(Now, All.template at<Rounds>(Each)...);
  inAnyOrder((All.template store<Rounds>(), 0)...);
}

template <unsigned... Numbers> struct Largest {
  static constexpr unsigned Value = 0;
};
template <unsigned First, unsigned... Others> struct Largest<First, Others...> {
  static constexpr unsigned Rest = Largest<Others...>::Value, Value = First > Rest ? First : Rest;
};

/// The rounds in the least and in the largest batch of a loop.
template <unsigned Bytes, class... Windows> struct Batches {
  static constexpr unsigned MaxRounds = 32;
  static constexpr unsigned PerVector = Largest<Windows::PerVector...>::Value;
  static constexpr unsigned Least = PerVector != 0 ? PerVector : 4;
  static constexpr unsigned Wanted = Least * (Bytes / VectorBytes);
  static constexpr unsigned Most = Wanted < MaxRounds ? Wanted : MaxRounds;
  static constexpr bool Writes = Largest<Windows::Writes...>::Value != 0;

  /// In a shorter loop the tests cost more than batches save. Loads of rows with an odd length
  /// seldom meet in a bank of the cache, so they have less to gain.
  WARPFIT_INLINE static bool repay(unsigned Rounds) {
    return Rounds >= (Writes ? 2 : 4) * Least && (Writes || Rounds % Least == 0 || Rounds >= 64);
  }
};

template <While Test, Length Is, class Sizes, class Counter, class Body, class Leader,
          class... Windows>
WARPFIT_INLINE void runBatches(Counter &Now, unsigned Left, const Body &Round, Leader First,
                               Windows... Others) {
  inAnyOrder((Others.link(First, Others...), 0)...);
  if (Is == Length::Constant) {
    WARPFIT_UNROLL("unroll")
    for (; Left >= Sizes::Most; Left -= Sizes::Most)
      runBatch<Test, Sizes::Most>(Now, Round, First, Others...);
    WARPFIT_UNROLL("unroll")
    for (; Left >= Sizes::Least; Left -= Sizes::Least)
      runBatch<Test, Sizes::Least>(Now, Round, First, Others...);
    WARPFIT_UNROLL("unroll")
    for (; Left > 0; --Left)
      runBatch<Test, 1>(Now, Round, First, Others...);
  } else {
    WARPFIT_UNROLL("unroll 1")
    for (unsigned Head = First.roundsToAlign(); Head > 0; --Head, --Left)
      runBatch<Test, 1>(Now, Round, First, Others...);
    WARPFIT_UNROLL("unroll 1")
    for (; Left >= Sizes::Most; Left -= Sizes::Most)
      runBatch<Test, Sizes::Most>(Now, Round, First, Others...);
    WARPFIT_UNROLL("unroll 1")
    for (; Sizes::Least < Sizes::Most && Left >= Sizes::Least; Left -= Sizes::Least)
      runBatch<Test, Sizes::Least>(Now, Round, First, Others...);
    WARPFIT_UNROLL("unroll 1")
    for (; Left > 0; --Left)
      runBatch<Test, 1>(Now, Round, First, Others...);
  }
  inAnyOrder((First.close(), 0), (Others.close(), 0)...);
}

template <While Test, class Counter, class Limit, class Body, class... Kinds, class... Locates>
WARPFIT_INLINE bool runAsWritten(Counter &Now, const Limit &Bound, const Body &Round,
                                 const Stream<Kinds, Locates> &...All) {
  using Number = std::common_type_t<decltype(+Now), decltype(+Bound())>;
  // Batches call the lambdas less often. A second call here shows the proof any side effect.
  for (Counter Own = Now; Bound(), holds<Test, Number>(Own, Bound());
       Now = StepOf<Test> > 0 ? ++Own : --Own)
    Round(Own, inMemory<Kinds>((All.At(Own), All.At(Own)))...);
  return false;
}

} // namespace walking

/// Does all that `for (; Now < Bound(); ++Now) Round(Now, elements...)` does, and returns false, so
/// that it can be the condition of the loop that it replaces.
///
/// Where no stream's bytes are written through another, it moves up to `Bytes` of each row at a
/// time. Single rounds first bring the first stream to a 16-byte boundary.
template <While Test, unsigned Bytes, Length Is = Length::Any, class Counter, class Limit,
          class Body, class... Kinds, class... Locates>
WARPFIT_INLINE bool walk(Counter &Now, Limit Bound, Body Round, Stream<Kinds, Locates>... All) {
  using namespace walking;
  WARPFIT_MEANS(runAsWritten<Test>(Now, Bound, Round, All...));
  using Number = std::common_type_t<decltype(+Now), decltype(+Bound())>;
  using Sizes = Batches<Bytes, WindowOn<1, Kinds, Locates, Counter>...>;
  unsigned Rounds = roundsOf<Test, Number>(Now, Bound());
  if (!(Is == Length::Constant ? Rounds >= Sizes::Least : Sizes::repay(Rounds)) ||
      !allowBatches(extentOf<Test>(All, Now, Rounds)...))
    return runAsWritten<Test>(Now, Bound, Round, All...);
  runBatches<Test, Is, Sizes>(
      Now, Rounds, Round,
      WindowOn<Sizes::Most, Kinds, Locates, Counter>(All.At(Now), distanceAt<Test>(All, Now))...);
  return false;
}

} // namespace warpfit
}

/// The parameter through which a lambda gets its own value of a loop's counter.
#define WARPFIT_ROUND(Counter) __attribute__((unused)) decltype(Counter) Counter
