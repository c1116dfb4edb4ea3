// How programs reach their tiles, beyond a name and its subscripts.
// RUN: %rewrite --any-gain --keep-rows -- %flags -std=c++17 2>&1 | not grep 'left alone'
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu %flags -std=c++17

#include "tiles.h"

#define KERNEL(name) __global__ void name(int *out, const int *in)

KERNEL(assignedLate) {
  extern __shared__ int pool[];
  // CHECK: warpfit::{{.*}} late
  int *late = nullptr;
  // CHECK: late = warpfit::dynamic<
  late = pool;
  BY_ROWS(late[y * 32 + x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = late[y * 32 + x]);
}

template <class T> __global__ void untyped(T *out, const T *in) {
  extern __shared__ __align__(8) char bytes[];
  // CHECK: warpfit::If<
  void *memory = &bytes;
  T *typed = static_cast<T *>(memory);
  BY_ROWS(typed[y * 32 + x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = typed[y * 32 + x]);
}

KERNEL(qualified) {
  // CHECK: warpfit::Array<int[32][32], {{.*}}> rows;
  __shared__ int rows[32][32];
  volatile int (*writer)[32] = rows;
  const int (*reader)[32] = rows;
  BY_ROWS(writer[y][x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = reader[y][x]);
}

__device__ void allocate(int **tile) {
  // CHECK: warpfit::Array<int[1024], {{.*}}> handed;
  __shared__ int handed[1024];
  *tile = handed;
}

KERNEL(handedOut) {
  int *tile = nullptr;
  allocate(&tile);
  BY_ROWS(tile[y * 32 + x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = tile[y * 32 + x]);
}

KERNEL(namedInTypes) {
  // CHECK: warpfit::Array<int[32][32], {{.*}}> sized;
  __shared__ int sized[32][32];
  static_assert(sizeof(sized) == 4096);
  int copy[sizeof(sized[0]) / sizeof(int)];
  decltype(+sized[0][0]) sum = sizeof copy;
  BY_ROWS(sized[y][x] = in[y * 32 + x]);
  BY_COLUMNS(sum += copy[x] = sized[y][x] * x);
  out[threadIdx.x] = sum + copy[threadIdx.x];
}

#ifdef BY_COLUMN
#define CELL(y, x) flagged[x][y]
#else
#define CELL(y, x) flagged[y][x]
#endif

// The flags of a build decide this branch for both compilers.
KERNEL(underFlag) {
  // CHECK: warpfit::Array<int[32][32], {{.*}}> flagged;
  __shared__ int flagged[32][32];
  BY_ROWS(CELL(y, x) = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = CELL(y, x));
}

int main() {
  SHOW(int, assignedLate, 32, 4096);
  SHOW(float, untyped<float>, 32, 4096);
  SHOW(double, untyped<double>, 32, 8192);
  SHOW(int, qualified, 32);
  SHOW(int, handedOut, 32);
  SHOW(int, namedInTypes, 32);
  SHOW(int, underFlag, 32);
}
