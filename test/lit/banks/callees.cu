// RUN: %rewrite -- %flags -Werror all-warnings 2>&1 | not grep 'left alone'
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu %flags

#include "tiles.h"

// The original stays for global memory, and one copy serves both shared arrays.
// CHECK: static __device__ int hashRow(const int *table, int width) {
// CHECK: template <class LayoutOfArgument1> static __device__ int hashRow_warpfit(warpfit::Ptr<const int, LayoutOfArgument1> table, int width) {
// CHECK-NOT: int hashRow_warpfit
static __device__ int hashRow(const int *table, int width) {
  int hash = __LINE__;
#pragma unroll 1
  for (int x = 0; x < width; ++x)
    hash = (hash * 3 + table[threadIdx.x * width + x]) % 10007;
  return hash;
}

// CHECK-LABEL: void threeCallers(
__global__ void threeCallers(int *out, const int *in) {
  __shared__ int wide[1024];
  __shared__ int narrow[512];
  BY_ROWS(wide[y * 32 + x] = narrow[y % 16 * 32 + x] = in[y * 32 + x]);
  // CHECK: hashRow_warpfit(wide.begin(), 32) + hashRow_warpfit(narrow.begin(), 16) + hashRow(in, 4)
  out[threadIdx.x] = hashRow(wide, 32) + hashRow(narrow, 16) + hashRow(in, 4) + __LINE__;
}

__device__ void fillLater(int (*rows)[32], const int *in);

template <int Width, class T> __device__ T pick(const T (&rows)[32][Width], int y, int x) {
  return rows[y][x];
}

struct Reader {
  int scale;
  __device__ int at(const int *row, int x) const { return scale * row[x]; }
};

__device__ void order(int &low, int &high) {
  int least = min(low, high);
  high = max(low, high);
  low = least;
}

// CHECK-LABEL: void otherForms(
__global__ void otherForms(int *out, const int *in) {
  __shared__ int tile[32][32];
  // CHECK: fillLater_warpfit(tile.begin(), in);
  fillLater(tile, in);
  // CHECK: order(tile[y][x], tile[y][31 - x])
  BY_COLUMNS(order(tile[y][x], tile[y][31 - x]));
  // CHECK: [](warpfit::Ptr<const int, {{.*}}> row, int x)
  auto twice = [](const int *row, int x) { return 2 * row[x]; };
  // CHECK: Reader{3}.at_warpfit(tile[y], x) + twice(tile[y], x)
  BY_COLUMNS(out[x * 32 + y] = Reader{3}.at(tile[y], x) + twice(tile[y], x));
  // CHECK: pick_warpfit<32>(tile.begin(), y, x)
  BY_COLUMNS(out[x * 32 + y] += pick<32>(tile, y, x));
}

__device__ void fillRow(int row[], const int *in) { row[threadIdx.x] = in[threadIdx.x]; }

__device__ void fillLater(int (*rows)[32], const int *in) {
  for (int y = 0; y < 32; ++y)
    fillRow(rows[y], in + y * 32);
  __syncthreads();
}

int main() {
  SHOW(int, threeCallers, 32);
  SHOW(int, otherForms, 32);
}
