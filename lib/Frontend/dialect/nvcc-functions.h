// The functions that nvcc declares by itself and Clang does not, or only for the device.
// test/lit/cli/functions.test compares the two sets. One without a body is opaque to the analysis.
#pragma clang system_header

// Loads and stores with cache hints. Clang has a part of this header, which must not come twice.
namespace __warpfit_toolkit {
#undef __SM_32_INTRINSICS_H__
#undef __SM_32_INTRINSICS_HPP__
#include <sm_32_intrinsics.h>
} // namespace __warpfit_toolkit
using __warpfit_toolkit::__ldca;
using __warpfit_toolkit::__ldlu;
using __warpfit_toolkit::__stcg;
using __warpfit_toolkit::__stcs;
using __warpfit_toolkit::__stwb;

static __device__ inline unsigned long __ldcg(const unsigned long *Place) {
  return __warpfit_toolkit::__ldcg(Place);
}
static __device__ inline unsigned long __ldcs(const unsigned long *Place) {
  return __warpfit_toolkit::__ldcs(Place);
}
static __device__ inline unsigned long __ldcv(const unsigned long *Place) {
  return __warpfit_toolkit::__ldcv(Place);
}
static __device__ inline void __stwt(long *Place, long Value) {
  __warpfit_toolkit::__stwt(Place, Value);
}
static __device__ inline void __stwt(unsigned long *Place, unsigned long Value) {
  __warpfit_toolkit::__stwt(Place, Value);
}

// Arithmetic. The analysis knows from the prefix of a symbol that it touches no memory.
#define WARPFIT_PURE(Result, Name, ...) __device__ Result Name(__VA_ARGS__) __asm__("__nv_" #Name);
#define WARPFIT_ROUNDED(Name, ...)                                                                 \
  WARPFIT_PURE(float2, Name##_rd, __VA_ARGS__)                                                     \
  WARPFIT_PURE(float2, Name##_rn, __VA_ARGS__)                                                     \
  WARPFIT_PURE(float2, Name##_ru, __VA_ARGS__)                                                     \
  WARPFIT_PURE(float2, Name##_rz, __VA_ARGS__)
WARPFIT_ROUNDED(__fadd2, float2, float2)
WARPFIT_ROUNDED(__fmul2, float2, float2)
WARPFIT_ROUNDED(__ffma2, float2, float2, float2)
extern "C" {
WARPFIT_PURE(float, __tanhf, float)
WARPFIT_PURE(int, __signbit, double)
WARPFIT_PURE(int, __signbitl, long double)
WARPFIT_PURE(int, __finitel, long double)
WARPFIT_PURE(int, __isinfl, long double)
WARPFIT_PURE(int, __isnanl, long double)
}
#undef WARPFIT_ROUNDED
#undef WARPFIT_PURE

#define WARPFIT_CLASSIFY(Name)                                                                     \
  static __device__ inline bool Name(long double Value) { return Name(double(Value)); }            \
  template <class T> __host__ auto Name(T Value) -> decltype(bool(double(Value)));
WARPFIT_CLASSIFY(isfinite)
WARPFIT_CLASSIFY(isinf)
WARPFIT_CLASSIFY(isnan)
WARPFIT_CLASSIFY(signbit)
#undef WARPFIT_CLASSIFY

__device__ void *__nv_aligned_device_malloc(size_t, size_t);

#define WARPFIT_WIDE_ATOMICS(Scope)                                                                \
  template <class T, char (*)[sizeof(T) == 16] = nullptr>                                          \
  __device__ T atomicCAS##Scope(T *, T, T);                                                        \
  template <class T, char (*)[sizeof(T) == 16] = nullptr> __device__ T atomicExch##Scope(T *, T);
WARPFIT_WIDE_ATOMICS()
WARPFIT_WIDE_ATOMICS(_block)
WARPFIT_WIDE_ATOMICS(_system)
#undef WARPFIT_WIDE_ATOMICS

// These are built into nvcc.
enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
#define WARPFIT_ATOMIC(Result, Name)                                                               \
  template <class T, class... Rest> __device__ Result __nv_atomic_##Name(T *, Rest...)
#define WARPFIT_UPDATE(Name)                                                                       \
  WARPFIT_ATOMIC(T, fetch_##Name);                                                                 \
  WARPFIT_ATOMIC(void, Name)
WARPFIT_UPDATE(add);
WARPFIT_UPDATE(sub);
WARPFIT_UPDATE(and);
WARPFIT_UPDATE(or);
WARPFIT_UPDATE(xor);
WARPFIT_UPDATE(min);
WARPFIT_UPDATE(max);
WARPFIT_ATOMIC(T, load_n);
WARPFIT_ATOMIC(void, load);
WARPFIT_ATOMIC(void, store_n);
WARPFIT_ATOMIC(void, store);
WARPFIT_ATOMIC(T, exchange_n);
WARPFIT_ATOMIC(void, exchange);
WARPFIT_ATOMIC(bool, compare_exchange_n);
WARPFIT_ATOMIC(bool, compare_exchange);
#undef WARPFIT_UPDATE
#undef WARPFIT_ATOMIC
__device__ void __nv_atomic_thread_fence(int, int = __NV_THREAD_SCOPE_SYSTEM);

// Host code is never emitted, so only the types matter.
template <class A, class B>
__host__ auto min(A First, B Second) -> decltype(+(First < Second ? First : Second));
template <class A, class B>
__host__ auto max(A First, B Second) -> decltype(+(First < Second ? First : Second));
__host__ unsigned umin(unsigned, unsigned);
__host__ unsigned umax(unsigned, unsigned);
__host__ long long llmin(long long, long long);
__host__ long long llmax(long long, long long);
__host__ unsigned long long ullmin(unsigned long long, unsigned long long);
__host__ unsigned long long ullmax(unsigned long long, unsigned long long);
template <class = void> __host__ float modf(float, float *);
template <class = void> __host__ void sincos(float, float *, float *);

#define WARPFIT_ON_HOST(Name) template <class T, class... Rest> __host__ T Name(T, Rest...);
#define WARPFIT_SIGNED(Name)                                                                       \
  WARPFIT_ON_HOST(Name##_s32)                                                                      \
  WARPFIT_ON_HOST(Name##_s32_relu) WARPFIT_ON_HOST(Name##_s16x2) WARPFIT_ON_HOST(Name##_s16x2_relu)
#define WARPFIT_WIDTHS(Name)                                                                       \
  WARPFIT_SIGNED(Name) WARPFIT_ON_HOST(Name##_u32) WARPFIT_ON_HOST(Name##_u16x2)
WARPFIT_ON_HOST(__nv_bswap16)
WARPFIT_ON_HOST(__nv_bswap32)
WARPFIT_ON_HOST(__nv_bswap64)
WARPFIT_SIGNED(__vimax)
WARPFIT_SIGNED(__vimin)
WARPFIT_WIDTHS(__vimax3)
WARPFIT_WIDTHS(__vimin3)
WARPFIT_WIDTHS(__vibmax)
WARPFIT_WIDTHS(__vibmin)
WARPFIT_WIDTHS(__viaddmax)
WARPFIT_WIDTHS(__viaddmin)
#undef WARPFIT_WIDTHS
#undef WARPFIT_SIGNED
#undef WARPFIT_ON_HOST
