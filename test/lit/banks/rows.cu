// Where no access leaves its row, padding only makes the rows wider.
// RUN: %rewrite --any-gain -- %flags -std=c++14 -Werror all-warnings 2>&1 | not grep 'left alone'
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu %flags

#include "tiles.h"

#define KERNEL(name) __global__ void name(int *out, const int *in)

KERNEL(counterInSteps) {
  // CHECK: int stepped[32][32 + 1 /*
  __shared__ int stepped[32][32];
  for (int i = 0; i < 32; i += 8)
    stepped[threadIdx.y + i][threadIdx.x] = in[(threadIdx.y + i) * 32 + threadIdx.x];
  __syncthreads();
  for (unsigned i = 0; i < 32; i += blockDim.y)
    out[(threadIdx.y + i) * 32 + threadIdx.x] = stepped[threadIdx.x][threadIdx.y + i];
}

KERNEL(underConditions) {
  // CHECK: int guarded[32][32 + {{[0-9]+}} /*
  __shared__ int guarded[32][32];
  BY_ROWS(guarded[y][x] = in[y * 32 + x]);
  const int own = threadIdx.x;
  int sum = guarded[own][min(max(in[0], 0), 31)];
  for (int diagonal = 0; diagonal < 32; ++diagonal)
    if (own <= diagonal)
      sum += guarded[own][diagonal - own] + guarded[own][own + 31 - diagonal];
  const int next = in[1] - own + 1;
  if (next >= 1 && next <= 32)
    sum += guarded[own][next - 1];
  out[own] = sum;
}

__device__ int lastOf(const int *row) { return row[31]; }

KERNEL(rowPointers) {
  // CHECK: int shared[32][32 + 4 /*
  __shared__ __align__(16) int shared[32][32];
  BY_ROWS(shared[y][x] = in[y * 32 + x]);
  // CHECK: const int4 *quads = (const int4 *)shared[threadIdx.x];
  const int4 *quads = (const int4 *)shared[threadIdx.x];
  for (int at = 0; at < 8; ++at)
    reinterpret_cast<int4 *>(out)[at * 32 + threadIdx.x] = quads[at];
  // CHECK: = lastOf(shared[0]);
  out[1024 + threadIdx.x] = lastOf(shared[0]);
}

template <class T> __global__ void byShape(T *out, const T *in) {
  // CHECK: T shaped[32][(64) + (sizeof(T) == 2 && {{.*}} ? 2 : sizeof(T) == 4 && {{.*}} ? 1 : 0)];
  __shared__ T shaped[32][64];
  BY_ROWS(shaped[y][x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = shaped[y][x]);
}

KERNEL(spillsOver) {
  // CHECK: warpfit::Array<int[32][32], {{.*}}> spilled;
  __shared__ int spilled[32][32];
  BY_ROWS(spilled[y][x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = spilled[y % 31][x + 1]);
}

KERNEL(measured) {
  // CHECK: warpfit::Array<int[32][32], {{.*}}> sized;
  __shared__ int sized[32][32];
  BY_ROWS(sized[y][x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = sized[y][x] + sizeof(sized));
}

#define CELL(y, x) cells[(y) * 32 + (x)]

// Another source could launch this with a wider block, so a column that is a thread id is divided.
KERNEL(flat) {
  // CHECK: int cells[(1024) / 32 * (32 + [[#PAD:]])];
  __shared__ int cells[1024];
  // CHECK: BY_ROWS(cells[(false ? {{.*}} : warpfit::padded<32, [[#PAD]]>(int(y) * 1, int(x) * 1))] = in
  BY_ROWS(CELL(y, x) = in[y * 32 + x]);
  for (int x = 0; x < 32; ++x) {
    const int at = threadIdx.x * 32 + x;
    // CHECK: = cells[(false ? int(at) : (int(threadIdx.x) * 1) * {{3[36]}} + (int(x) * 1))] + cells[{{.*}} warpfit::padded
    out[x * 32 + threadIdx.x] = cells[at] + cells[1023 - in[x]];
  }
}

static KERNEL(flatInSight) {
  __shared__ int own[1024];
  // CHECK: BY_ROWS(own[(false ? int(y * 32 + x) : (int(y) * 1) * {{3[36]}} + (int(x) * 1))] = in
  BY_ROWS(own[y * 32 + x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = own[(y << 5) + x]);
}

// Row and column are each far outside the array.
KERNEL(farApart) {
  constexpr int Width = 32;
  __shared__ int far[32 * Width];
  BY_ROWS(far[y * Width + x] = in[y * 32 + x]);
  const int row = threadIdx.x + 100000, back = max(int(blockDim.x) * 100000, 0);
  // CHECK: = far[(false ? {{.*}} : warpfit::padded<
  out[threadIdx.x] = far[row * Width + 1 - back];
}

struct Narrow {
  virtual int threads() const { return 32; }
};
struct Broad : Narrow {
  int threads() const override { return 64; }
};

KERNEL(overridden) {
  // CHECK: warpfit::Array<int[32][32], {{.*}}> unsure;
  __shared__ int unsure[32][32];
  unsure[0][threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = unsure[threadIdx.x % 2][0];
}

int main() {
  const Narrow &shape = Broad();
  SHOW(int, overridden, shape.threads());
  SHOW(int, farApart, 32);
  SHOW(int, counterInSteps, dim3(32, 8));
  SHOW(int, underConditions, 32);
  SHOW(int, rowPointers, 32);
  SHOW(short, byShape<short>, 32);
  SHOW(int, byShape<int>, 32);
  SHOW(int, spillsOver, 32);
  SHOW(int, measured, 32);
  SHOW(int, flat, 32);
  SHOW(int, flatInSight, 32);
}
