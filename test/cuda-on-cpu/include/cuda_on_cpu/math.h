// The device functions that the C library does not have.
#pragma once

#include <cmath>
#include <cstdlib>

using std::abs;

template <class Left, class Right> auto min(Left A, Right B) -> decltype(A + B) {
  using Common = decltype(A + B);
  return Common(B) < Common(A) ? Common(B) : Common(A);
}

template <class Left, class Right> auto max(Left A, Right B) -> decltype(A + B) {
  using Common = decltype(A + B);
  return Common(A) < Common(B) ? Common(B) : Common(A);
}

template <class Item> Item __ldg(const Item *At) { return *At; }

inline float rsqrtf(float Value) { return 1 / std::sqrt(Value); }
inline double rsqrt(double Value) { return 1 / std::sqrt(Value); }
inline float __fdividef(float A, float B) { return A / B; }
inline int __mul24(int A, int B) { return A * B; }
inline unsigned __umul24(unsigned A, unsigned B) { return A * B; }
inline int __popc(unsigned Bits) { return __builtin_popcount(Bits); }
inline int __ffs(int Bits) { return __builtin_ffs(Bits); }
inline int __clz(int Bits) { return Bits == 0 ? 32 : __builtin_clz(unsigned(Bits)); }
inline unsigned __brev(unsigned Bits) { return __builtin_bitreverse32(Bits); }
inline int __float_as_int(float Value) { return __builtin_bit_cast(int, Value); }
inline float __int_as_float(int Bits) { return __builtin_bit_cast(float, Bits); }
inline unsigned __float_as_uint(float Value) { return __builtin_bit_cast(unsigned, Value); }
inline float __uint_as_float(unsigned Bits) { return __builtin_bit_cast(float, Bits); }
