// Ids are dealt anew wherever a kernel reads them, and other kernels keep theirs.
// RUN: %rewrite --passes strides -- %flags 2>&1 | FileCheck %s --check-prefix=REPORT
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu %flags
// RUN: nvcc -c %t.cu -o %t.o %flags $(warpfit --cflags) -std=c++14 -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror
// RUN: warpfit rewrite %t.cu -o %t.again.cu -- %flags $(warpfit --cflags) && cmp %t.cu %t.again.cu

#include "harness.h"

#define ID(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)

// REPORT: strided write to 'out' in 'flip<float>': a warp takes 32 sectors where 4 would do
// REPORT-NEXT: a warp runs down 8 values of y cuts its sectors from 256 to 32
// REPORT-NEXT: it is not stored, since a later shuffle
// CHECK-LABEL: void flip(
// CHECK-SAME: WARPFIT_REGROUP(8, 1);
template <class T> __global__ void flip(T *out, const T *in, int n) {
  out[ID(x) * n + ID(y)] = in[ID(y) * n + ID(x)];
}

// CHECK-LABEL: int2 place() { return
// CHECK: int2 [[COPY:place_warpfit_copied_[0-9]+]]() { { WARPFIT_REGROUP(
__device__ int2 place() { return make_int2(ID(x), ID(y)); }

// CHECK-LABEL: void copied(
// CHECK-NEXT: = [[COPY]]();
__global__ void copied(int *out, int n) {
  int2 at = place();
  out[at.x * n + at.y] = at.x - at.y;
}

// CHECK-LABEL: void coalesced(int *out, int n) {{[{]$}}
// CHECK-NEXT: = place();
__global__ void coalesced(int *out, int n) {
  int2 at = place();
  out[at.y * n + at.x] = at.x - at.y;
}

struct Volume {
  int *cells, side;
  // CHECK-LABEL: int &own() const
  // CHECK-SAME: WARPFIT_REGROUP(1, 8);
  __device__ int &own() const { return cells[(ID(x) * side + ID(y)) * side + ID(z)]; }
};

// REPORT: strided read of 'volume.cells' in 'inMethod'
__global__ void inMethod(Volume volume) {
  volume.own() += [] { return int(threadIdx.x); }();
}

// REPORT: in 'gridStride'
// REPORT: assuming blocks of 16x16x1 or 32x8x1 or 32x32x1
// CHECK-LABEL: void gridStride(
// CHECK-SAME: WARPFIT_REGROUP({{[0-9]+}}, 1, true);
__global__ void gridStride(int *out, int rows, int columns) {
  for (int row = ID(x); row < rows; row += gridDim.x * blockDim.x)
    for (int column = ID(y); column < columns; column += gridDim.y * blockDim.y)
      out[row * columns + column] += row;
}

// Rows are updated in place from one that no thread writes, behind a guard that no sample passes.
// CHECK-LABEL: void eliminate(
// CHECK-SAME: WARPFIT_REGROUP
__global__ void eliminate(int *a, int n, int pivot) {
  int row = ID(x), column = ID(y);
  if (row > pivot && column > pivot)
    a[row * n + column] -= a[row * n + pivot] * a[pivot * n + column];
}

int main() {
  float *reals = deviceArray<float>();
  flip<<<dim3(4, 16), dim3(32, 8)>>>(reals, deviceArray<float>(Items, 100, 2), 128);
  print("flip", reals);
  int *out = deviceArray<int>();
  copied<<<dim3(4, 16), dim3(32, 8)>>>(out, 128);
  print("copied", out);
  coalesced<<<dim3(4, 16), dim3(32, 8)>>>(out, 128);
  print("coalesced", out);
  inMethod<<<dim3(3, 3, 3), dim3(8, 8, 8)>>>({out, 24});
  print("inMethod", out);
  for (const dim3 &block : std::vector<dim3>{{32, 8}, {7, 5}, {64, 1}, {1, 40}, {12, 20}}) {
    gridStride<<<dim3(2, 3), block>>>(out, 100, 131);
    print("gridStride", out);
  }
  eliminate<<<dim3(4, 16), dim3(32, 8)>>>(out, 128, int(std::vector<int>(3).size()));
  print("eliminate", out);
}
