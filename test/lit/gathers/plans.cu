// RUN: %rewrite -- %flags -std=c++14 -Werror all-warnings 2>&1 | not grep 'left alone'
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu --planned %flags
// RUN: warpfit rewrite %t.cu -o %t.again.cu -- %flags && cmp %t.cu %t.again.cu

#include "harness.h"

// CHECK: #include <warpfit/{{shared|launch}}.h>
constexpr int Count = 1000;

// CHECK-LABEL: void textbook(
// CHECK: out[i] = __LINE__ + table[keys[i]];
// CHECK: #line [[@LINE+3]]
// CHECK: warpfit::output<2>(warpfitReader, out[i]) = __LINE__ + warpfit::gather<0>(warpfitReader, table[warpfit::watch<1>(warpfitReader, keys[i])]);
// CHECK: "gather 1; index 2; output 0; writes 0; shaping 2 3; moves threads"
__global__ void textbook(int *out, const int *table, const int *keys, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    out[i] = __LINE__ + table[keys[i]];
}

namespace mesh {

struct Point {
  short x, y, z;
};

// The loop's bounds and the test of each index decide the reads, and a plan still needs them.
// CHECK: "gather 1; guard 2 2 3; output 0; writes 0; restrict 0 1; shaping 2 3; moves threads"
template <int Scale, class T>
static __global__ void __launch_bounds__(64)
    rows(T *__restrict__ out, const Point *__restrict__ points, const int *starts,
         const int *keys) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= Count)
    return;
  T sum = 0;
  for (int at = starts[i]; at < starts[i + 1]; ++at) {
    int key = keys[at];
    if (key % 7 != 0) {
      Point other = points[key];
      sum += Scale * other.x - other.z;
    }
  }
  out[i] = sum;
}

} // namespace mesh

// Fractions show which product is fused. The copy has the tile's new layout too.
// CHECK-LABEL: void staged(
// CHECK-COUNT-2: {{warpfit::Array<float.32..32.,|.32..32 \+ 1 }}
extern "C" __global__ void staged(float *out, const float *values, const int *keys) {
  __shared__ float tile[32][32];
  const int i = threadIdx.y * 32 + threadIdx.x;
  tile[threadIdx.y][threadIdx.x] = __ldg(values + keys[i]) * 0.3F + values[keys[i + 1024]] * 0.7F;
  __syncthreads();
  out[i] = tile[threadIdx.x][threadIdx.y];
}

int main() {
  int *out = deviceArray<int>(), *table = deviceArray<int>(), *keys = deviceArray<int>(Items, 2000);
  float *floats = deviceArray<float>(), *values = deviceArray<float>();
  std::vector<int> offsets(Count + 1);
  for (int row = 0; row < Count; ++row)
    offsets[row + 1] = offsets[row] + row % 9;
  int *starts = deviceArray<int>();
  require(cudaMemcpy(starts, offsets.data(), offsets.size() * sizeof(int), cudaMemcpyHostToDevice));
  const auto *points = reinterpret_cast<const mesh::Point *>(table);

  int evaluations = 0;
  for (int round = 0; round < 6; ++round) {
    randomize(table, Items, 5000, round / 2);
    // CHECK: (warpfit::Chevrons((++evaluations, 4), 256), textbook_warpfit(out, table, keys, Count));
    textbook<<<(++evaluations, 4), 256>>>(out, table, keys, Count);
    print("textbook", out);
    // CHECK: (warpfit::Chevrons(16, 64), mesh::rows_warpfit<2>(out, points, starts, keys));
    mesh::rows<2><<<16, 64>>>(out, points, starts, keys);
    mesh::rows<3><<<16, 64>>>(floats, points, starts, keys);
    print("rows", out);
    print("rows", floats);
    [&] { staged<<<1, dim3(32, 32)>>>(floats, values, keys); }();
    print("staged", floats);
  }
  std::printf("%d evaluations, line %d\n", evaluations, __LINE__);
}
