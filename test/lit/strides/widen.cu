// A thread's own row is moved in batches, for any element, start and length, and whatever overlaps.
// RUN: %rewrite --any-gain --passes strides -- %flags 2>&1 | grep 'left alone' | count 1
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu %flags
// RUN: nvcc -ptx %t.cu -o - %flags $(warpfit --cflags) -std=c++14 -Werror all-warnings | FileCheck %s --check-prefix=PTX
// RUN: nvcc -c %t.cu -o %t.o %flags $(warpfit --cflags) -std=c++14 -Xcompiler -Wall,-Wextra,-Werror

// PTX-DAG: ld.global.L2::128B.v4.u32
// PTX-DAG: st.global.v4

#include "harness.h"

#define KERNEL(name) template <class T> __global__ void name(T *out, const T *in, int width)
#define ROW (threadIdx.x * width)

// CHECK-LABEL: KERNEL(sum)
// CHECK: walk<warpfit::While::Less, 64>
// CHECK-NEXT: Row<true, false, 1>
KERNEL(sum) {
  T total = 0;
#pragma unroll 2
  for (int k = 0; k < width; ++k)
    total = __ldg(&in[ROW + k]) - total;
  out[threadIdx.x] = total;
}

// CHECK-LABEL: KERNEL(backwards)
// CHECK: While::AtLeast
// CHECK: Row<false, true, -1>{{.*}}Row<true, false, -1>{{.*}}int at = ROW + k;
KERNEL(backwards) {
  int k;
  for (k = width - 1; k >= 0; k--) {
    int at = ROW + k;
    out[at] = in[at] + 1;
  }
  out[ROW] += k;
}

// CHECK-LABEL: KERNEL(accumulate)
// CHECK: Row<true, false, 1>{{.*}}warpfit::Cell{{.*}}Range<false>
KERNEL(accumulate) {
  for (unsigned k = 0; k < unsigned(width); k += 1)
    out[threadIdx.x] += in[ROW + k] + in[0];
}

// CHECK-LABEL: KERNEL(recurrence)
// CHECK: Trail<0, 1>
KERNEL(recurrence) {
  for (int k = 1; k < width - 1; ++k)
    out[ROW + k] = out[ROW + k - 1] / 2 + out[ROW + k + 1] / 4 + in[ROW + k];
}

// CHECK-LABEL: KERNEL(skipping)
// CHECK: do {
// CHECK: while (false);{{.*}}Range<true>
KERNEL(skipping) {
  for (int k = 0; k != width; ++k) {
    if (in[ROW + k] < 50)
      continue;
    out[k * blockDim.x + threadIdx.x] = 1;
  }
}

// CHECK-LABEL: KERNEL(byPointer)
// CHECK: walk<
KERNEL(byPointer) {
  T most = 0;
  for (const T *at = in + ROW, *end = at + width; at < end; ++at)
    most = *at > most ? 1 : most + 1;
  out[threadIdx.x] = most;
}

// CHECK-LABEL: KERNEL(bumping)
// CHECK: ++to; }{{.*}}Bumped<1, warpfit::Row<false, true, 1>>{{.*}}return &in[from];
KERNEL(bumping) {
  T *to = out + ROW;
  int from = ROW;
  for (int k = 0; k < width; ++k, ++to)
    if (in[from++] > 40)
      *to = 1;
    else
      *to = T(k);
}

// CHECK-LABEL: KERNEL(intoRegisters)
// CHECK: Length::Constant
KERNEL(intoRegisters) {
  T held[16];
  for (int k = 0; k < 16; ++k)
    held[k] = width < 16 ? 0 : 1;
  if (width >= 16)
    for (int k = 0; k < 16; ++k)
      held[k] += in[ROW + k];
  out[threadIdx.x] = held[3] - held[14];
}

#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define AT(array, k) ((array)[ROW + (k)])

// CHECK-LABEL: KERNEL(throughMacros)
// CHECK: LARGER(most, warpfitElement0_(in[ROW + k]))
// CHECK: warpfitElement0_(AT(out, k))
// CHECK: decltype(at) at = ROW + k;
KERNEL(throughMacros) {
  T most = 0;
  int at = 0;
  for (short k = 0; k < short(width); k = k + 1)
    most = LARGER(most, in[ROW + k]);
  for (int k = 0; k < width; ++k) {
    at = ROW + k;
    AT(out, k) = most - in[at];
  }
  out[at] += 1;
}

// The instantiations differ in the rows that they use.
// CHECK-LABEL: void optional(
// CHECK: Row<false, true, 1>{{.*}}Row<true, false, 1>{{.*}}Range<false>
template <class T, bool Other>
__global__ void optional(T *out, const T *in, const T *other, int width) {
  for (int k = 0; k < width; ++k) {
    T value = in[ROW + k];
    if (Other)
      value.x += other[ROW + k].x + other[ROW + k].y;
    out[ROW + k] = value;
  }
}

struct Matrix {
  const float2 *cells;
  int pitch;
  __device__ const float2 &operator()(int row, int k) const { return cells[row * pitch + k]; }
};

// CHECK-LABEL: void pairs(
// CHECK: return &matrix(threadIdx.x, k);
__global__ void pairs(float *out, Matrix matrix) {
  float total = 0;
  for (int k = 0; k < matrix.pitch; ++k)
    total += matrix(threadIdx.x, k).x - matrix(threadIdx.x, k).y;
  out[threadIdx.x] = total;
}

#define RUN(kernel, T)                                                                             \
  for (int width : std::vector<int>{3, 16, 33, 64, 131}) {                                         \
    for (int start : {0, 1, 3}) {                                                                  \
      int count = start + 64 * width;                                                              \
      T *out = deviceArray<T>(count);                                                              \
      kernel<<<1, 64>>>(out + start, deviceArray<T>(count, 100, 2) + start, width);                \
      kernel<<<1, 64>>>(out, deviceArray<T>(count, 100, 3) + start, width);                        \
      print(#kernel, out, count);                                                                  \
    }                                                                                              \
    for (int gap : {-5, -1, 0, 1, 9}) {                                                            \
      T *all = deviceArray<T>(200);                                                                \
      kernel<<<1, 1>>>(all + 20 + gap, all + 20, width);                                           \
      print(#kernel, all, 200);                                                                    \
    }                                                                                              \
  }

int main() {
  RUN(sum, float);
  RUN(sum, char);
  RUN(bumping, short);
  RUN(backwards, short);
  RUN(backwards, double);
  RUN(accumulate, int);
  RUN(recurrence, int);
  RUN(skipping, int);
  RUN(byPointer, int);
  RUN(intoRegisters, float);
  RUN(throughMacros, int);
  float *out = deviceArray<float>();
  auto *points = reinterpret_cast<float2 *>(deviceArray<float>(Items, 100, 4));
  optional<float2, true><<<1, 64>>>(reinterpret_cast<float2 *>(out), points, points + 3, 67);
  print("optional", out);
  optional<float2, false><<<1, 64>>>(reinterpret_cast<float2 *>(out), points, nullptr, 67);
  print("optional", out);
  pairs<<<1, 64>>>(out, {reinterpret_cast<float2 *>(deviceArray<float>(2 * 64 * 67)), 67});
  print("pairs", out);
}
