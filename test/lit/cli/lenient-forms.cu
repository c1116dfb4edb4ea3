// nvcc lets each of these forms pass. None costs an array its fix, or gets a message.
// RUN: %rewrite -- %flags 2>&1 | grep -v 'note: .* cuts its' | FileCheck %s --implicit-check-not=:
// RUN: nvcc %flags -w -I%build/include -c %t.cu -o %t.o

#include "tiles.h"

#ifdef __NVCC__
#include <cuda_fp16.h>

#define TRANSPOSE(Value)                                                                           \
  BY_ROWS(tile[y][x] = Value(in[y * 32 + x]));                                                     \
  BY_COLUMNS(out[x * 32 + y] = int(tile[y][x]))

struct Score {
  int value;
  __device__ Score() : value(-1) {}
  __device__ explicit Score(int given) : value(given) {}
  __device__ explicit operator int() const { return value; }
};

__global__ void constructed(int *out, const int *in) {
  __shared__ Score tile[32][32];
  // CHECK: {{.*}} warning: {{.*}} 'tile' in 'constructed'
  TRANSPOSE(Score);
}

struct Traits {
  using Index = int;
  template <int Width> __device__ int plus(int value) const { return Width + value; }
  template <int Width> static __device__ int times(int value) { return Width * value; }
};

template <class T, class U> __global__ void dependent(int *out, const int *in) {
  __shared__ int tile[32][32];
  out += T::Index(blockIdx.x) + U::Index(0) + T::times<32>(0) + T().plus<0>(0);
  // CHECK: {{.*}} warning: {{.*}} 'tile' in 'dependent<Traits, Traits>'
  TRANSPOSE(int);
}

struct Scale {
  __device__ int of(int value) const;
  friend int operator*(Scale, int value);
};
int Scale::of(int value) const { return value; }
__device__ int operator*(Scale scale, int value) { return scale.of(value); }
int twice(int value);
__host__ __device__ int twice(int value) { return 2 * value; }
__device__ int thrice(int value);
int thrice(int value) { return 3 * value; }

template <class T> __device__ T same(T value) { return value; }
template <> int same<int>(int value) { return value; }
struct Shape {
  __device__ virtual int sides() { return 0; }
};
struct Square : Shape {
  __device__ int sides() override;
};
int Square::sides() { return 4; }

__managed__ int launches;
extern __shared__ Traits::Index pitch;

__global__ void spaces(int *out, const int *in, half2 *pairs) {
  __shared__ int tile[32][32];
  pitch = thrice(Scale() * twice(same(launches))) + Square().sides();
  pairs[threadIdx.x] = {};
  __stcs(out + 1024, __ldlu(in));
  // CHECK: {{.*}} warning: {{.*}} 'tile' in 'spaces'
  TRANSPOSE(int);
}

bool launch(int *data, float factor) {
  constructed<<<1, 32>>>(data, data);
  dependent<Traits, Traits><<<1, 32>>>(data, data);
  spaces<<<1, 32>>>(data, data, nullptr);
  return isfinite(factor);
}
#endif
