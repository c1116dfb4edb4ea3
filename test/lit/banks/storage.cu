// RUN: %rewrite --keep-rows -- %flags 2>&1 | not grep 'left alone'
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu %flags
// RUN: warpfit rewrite %t.cu -o %t.again.cu --keep-rows -- %flags && cmp %t.cu %t.again.cu

#include "tiles.h"

// CHECK: __shared__ warpfit::Array<int[32][32], warpfit::Xor<2, 7, 5>> common;
__shared__ int common[32][32];

__device__ void fillCommon(const int *in) { BY_ROWS(common[y][x] = in[y * 32 + x]); }

__global__ void firstUser(int *out, const int *in) {
  fillCommon(in);
  BY_COLUMNS(out[x * 32 + y] = common[y][x]);
}

__global__ void secondUser(int *out, const int *in) {
  fillCommon(in);
  BY_COLUMNS(out[x * 32 + y] = common[31 - y][x]);
}

// CHECK: warpfit::Array<T[32][Width], warpfit::ByShape<warpfit::When<4, 128, 4096, warpfit::Xor<2, 7, 5>>, warpfit::When<8, 256, 8192, warpfit::Xor<3, 8, 4>>>> tile;
template <class T, int Width> __global__ void instantiated(T *out, const T *in) {
  __shared__ T tile[32][Width];
  BY_ROWS(tile[y][x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = tile[y][x]);
}

// With an odd width it has no layout. In the first column, `x - 1` wraps.
template <unsigned Width> __global__ void wrapping(int *out, const int *in) {
  __shared__ int flat[33 * Width];
  for (unsigned at = threadIdx.x; at < 33 * Width; at += 32)
    flat[at] = in[at];
  __syncthreads();
  // CHECK: = flat[warpfit::terms((threadIdx.x + 1) * Width) + (x - 1)];
#pragma unroll 1
  for (unsigned x = 0; x < 32; ++x)
    out[x * 32 + threadIdx.x] = flat[(threadIdx.x + 1) * Width + (x - 1)];
}

struct Scratch {
  int scale[32];
  int tile[32][32];
};

// CHECK-LABEL: void member(
__global__ void member(int *out, const int *in) {
  __shared__ Scratch scratch;
  scratch.scale[threadIdx.x] = in[threadIdx.x];
  // CHECK: (warpfit::view<warpfit::Xor<2, 7, 5>>(scratch.tile))[y][x] = in
  BY_ROWS(scratch.tile[y][x] = in[y * 32 + x]);
  // CHECK: (scratch.tile))[y][x] * scratch.scale[x]
  BY_COLUMNS(out[x * 32 + y] = scratch.tile[y][x] * scratch.scale[x]);
}

struct Particle {
  int mass, charge, spin, colour, x, y, z, age;
};

// CHECK-LABEL: void structs(
__global__ void structs(int *out, const int *in) {
  __shared__ Particle particles[32]; // warpfit: layout(xor, 2, 7, 3)
  // CHECK: particles.member(threadIdx.x, &Particle::charge) = in
  particles[threadIdx.x].charge = in[threadIdx.x];
  __syncthreads();
  BY_COLUMNS(out[x * 32 + y] = (particles + (x + y) % 32)->charge);
}

__device__ int readBack(int at) {
  extern __shared__ int sameBytes[];
  // CHECK: warpfit::dynamic<[[POOL:warpfit::Xor<[0-9, ]+>]]>(sameBytes)[at]
  return sameBytes[at];
}

// CHECK-LABEL: void carved(
__global__ void carved(int *out, const int *in) {
  extern __shared__ int pool[];
  // CHECK: auto tail = warpfit::cast<short *>((warpfit::dynamic<[[POOL]]>(pool) + 1024));
  short *tail = reinterpret_cast<short *>(&pool[1024]);
  if (threadIdx.x < 11)
    tail[threadIdx.x] = short(threadIdx.x);
  BY_ROWS(pool[y * 32 + x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = readBack(y * 32 + x) + tail[x % 11]);
}

template <class T> struct Buffer {
  __device__ operator T *() {
    extern __shared__ int raw[];
    return reinterpret_cast<T *>(raw);
  }
};

template <> struct Buffer<double> {
  __device__ operator double *() {
    extern __shared__ double aligned[];
    return aligned;
  }
};

// CHECK-LABEL: void throughAccessor(
template <class T> __global__ void throughAccessor(T *out, const T *in) {
  // CHECK: auto tile = warpfit::dynamic<warpfit::ByShape<{{.*}}>, T>(Buffer<T>());
  T *tile = Buffer<T>();
  BY_ROWS(tile[y * 32 + x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = tile[y * 32 + x]);
}

// Two views of the same bytes need one layout, whatever their types.
// CHECK-LABEL: void twoViews(
__global__ void twoViews(int *out, const int *in) {
  // CHECK: auto words = warpfit::dynamic<[[BOTH:warpfit::Whole<warpfit::Xor<[0-9, ]+>>]], int>(Buffer<int>());
  int *words = Buffer<int>();
  // CHECK: auto halves = warpfit::dynamic<[[BOTH]], short>(Buffer<short>());
  short *halves = Buffer<short>();
  BY_ROWS(words[y * 32 + x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = halves[y * 64 + 2 * x]);
}

int main() {
  SHOW(int, wrapping<32>, 32);
  SHOW(int, wrapping<33>, 32);
  SHOW(int, firstUser, 32);
  SHOW(int, secondUser, 32);
  SHOW(float, (instantiated<float, 32>), 32);
  SHOW(float, (instantiated<float, 33>), 32);
  SHOW(double, (instantiated<double, 32>), 32);
  SHOW(int, member, 32);
  SHOW(int, structs, 32);
  SHOW(int, carved, 32, 4096 + 22);
  SHOW(float, throughAccessor<float>, 32, 4096);
  SHOW(double, throughAccessor<double>, 32, 8192);
  SHOW(int, twoViews, 32, 4096);
}
