// The shapes that real gathers have. Each description says what a plan may do with the kernel.
// RUN: %rewrite -- %flags -std=c++14 -Werror all-warnings 2>&1 | FileCheck %s --check-prefix=REPORT
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu --planned %flags
// RUN: warpfit rewrite %t.cu -o %t.again.cu -- %flags && cmp %t.cu %t.again.cu

#include "harness.h"

constexpr int Count = 900;

__device__ int threadNumber();

struct Table {
  short scale;
  const float3 *values;

  __device__ float3 at(int key) const { return values[key]; }
};

struct Mesh {
  int count;
  Table table;
  const unsigned short *keys;
};

// REPORT-DAG: irregular access to 'mesh.table.values' in 'members'
// CHECK: "members", "gather 1.16.8; index 1.24.8; output 0; writes 0; shaping 1.0.4 1.24.8; moves threads"
__global__ void members(float3 *out, Mesh mesh) {
  if (threadNumber() < mesh.count)
    out[threadNumber()] = mesh.table.at(mesh.keys[threadNumber()]);
}

__device__ int threadNumber() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T> __device__ T fetch(const T *from, const int *by, int at) { return from[by[at]]; }

// CHECK: "twoArrays", "gather 1 2; index 3 3; companion 4; output 0; writes 0; shaping 3; moves threads"
__global__ void twoArrays(float *out, const float *left, const char *right, const int *keys,
                          const float *weights) {
  const int i = threadNumber();
  out[i] = weights[i] / 7 * fetch(left, keys, i) + float(fetch(right, keys, i + Count));
}

// CHECK: "plane", "gather 1; index 3 2; reach 0; writes 0; shaping 2 3; placing 4; moves threads"
__global__ void plane(int *out, const int (*cells)[3], const long *keys, const int *width,
                      int layer) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int columns = *width;
  if (x < columns)
    out[layer * 4000 + y * columns + x] += cells[keys[y * columns + x]][x % 3];
}

// CHECK: "warpPerRow", "gather 1; index 2 2 3; reach 0; writes 0; shaping 2 3; moves warps"
__global__ void warpPerRow(int *out, const int *values, const int *starts, const int *keys) {
  const int row = threadNumber() / 32, lane = threadIdx.x % 32;
  int sum = 0;
  for (const int *key = keys + starts[row] + lane; key < keys + starts[row + 1]; key += 32)
    sum += values[*key];
  for (int by = 16; by > 0; by /= 2)
    sum += __shfl_down_sync(~0U, sum, by);
  if (lane == 0)
    out[row] = sum;
}

// CHECK: "reversed", "gather 1; index 2; reach 0; writes 0; shaping 2; moves blocks"
__global__ void reversed(int *out, const int *values, const int *keys) {
  extern __shared__ int found[];
  found[threadIdx.x] = values[keys[threadNumber()]];
  __syncthreads();
  out[threadNumber()] = found[blockDim.x - 1 - threadIdx.x];
}

struct Counter {
  int number = ::blockIdx.x * blockDim.x + ::threadIdx.x;
};

// CHECK: "ownIds", "gather 1; index 2; reach 0; writes 0; shaping 2; moves nothing"
namespace {
__global__ void ownIds(int *out, const int *values, const int *keys) {
  out[Counter().number] = values[keys[threadNumber()]];
}
} // namespace

// CHECK: "tickets", "gather 1; index 2; reach 0; writes 0; shaping 2; moves nothing"
__global__ void tickets(float *out, const float *values, const int *keys) {
  atomicAdd(&out[threadNumber() / 8], values[keys[threadNumber()]]);
}

// CHECK: "totals", "gather 1; index 2; reach 0; writes 0; shaping 2; moves threads"
__global__ void totals(int *out, const int *values, const int *keys) {
  atomicAdd(&out[threadNumber() / 8], values[keys[threadNumber()]]);
}

// CHECK: "optional", "gather 1; index 2; output 0;
template <int Taps> __global__ void optional(int *out, const int *values, const int *keys) {
  const auto number = [&] { return blockIdx.x * blockDim.x + threadIdx.x; };
  int sum = 1;
  if (Taps > 0)
    for (int tap = 0; tap < Taps; ++tap)
      sum += values[keys[number() * Taps + tap]];
  out[number()] = sum;
}

__device__ float pull(float2 own, float2 other, const float *weights) {
  float distance = (other.x - own.x) / 3;
  if (distance * distance >= 400)
    return 0;
  return distance * weights[int(other.y)];
}

// REPORT-DAG: the read depends on values gathered from 'points', {{.*}} [unchecked-input]
// CHECK: warpfit::launch<rehearsed_warpfit_sites, warpfit::Rehearsal, warpfit::Copied
__global__ void rehearsed(float *out, const float2 *points, const int *keys, const float *weights) {
  const int i = threadNumber();
  float sum = 0;
  for (int k = 0; k < 8; ++k)
    sum += pull(points[i], points[keys[k * Count + i]], weights);
  out[i] = sum;
}

int main() {
  int *out = deviceArray<int>(), *values = deviceArray<int>(),
      *keys = deviceArray<int>(Items, 2000);
  float *floats = deviceArray<float>(), *fractions = deviceArray<float>();
  const long *longKeys = deviceArray<long>(Items, 2000);
  const char *bytes = deviceArray<char>();
  int *starts = deviceArray<int>(), *width = deviceArray<int>();
  std::vector<int> offsets = {45};
  require(cudaMemcpy(width, offsets.data(), sizeof(int), cudaMemcpyHostToDevice));
  for (int row = 0; row < 40; ++row)
    offsets.push_back(offsets.back() + row * 7 % 90);
  require(cudaMemcpy(starts, offsets.data(), offsets.size() * sizeof(int), cudaMemcpyHostToDevice));
  const Mesh mesh = {
      Count, {1, reinterpret_cast<float3 *>(fractions)}, deviceArray<unsigned short>(Items, 2000)};
  const int raised = 60 * 1024;
  require(cudaFuncSetAttribute(reinterpret_cast<void *>(reversed),
                               cudaFuncAttributeMaxDynamicSharedMemorySize, raised));

  for (int round = 0; round < 5; ++round) {
    randomize(values, Items, 5000, round);
    randomize(fractions, Items, 100, round);
    members<<<10, 100>>>(reinterpret_cast<float3 *>(floats), mesh);
    print("members", floats);
    twoArrays<<<7, 128>>>(floats, fractions, bytes, keys, fractions + 9);
    print("twoArrays", floats);
    plane<<<dim3(3, 4), dim3(16, 6)>>>(out, reinterpret_cast<int (*)[3]>(values), longKeys, width,
                                       round % 2);
    print("plane", out);
    warpPerRow<<<10, 128>>>(out, values, starts, keys);
    print("warpPerRow", out);
    reversed<<<9, 80, raised>>>(out, values, keys);
    print("reversed", out);
    ownIds<<<9, 64>>>(out, values, keys);
    totals<<<9, 64>>>(out, values, keys);
    print("totals", out);
    require(cudaMemset(floats, 0, Items * sizeof(float)));
    tickets<<<9, 64>>>(floats, fractions, keys);
    print("tickets", floats);
    optional<3><<<9, 64>>>(out, values, keys);
    // warpfit: off
    optional<0><<<2, 64>>>(out, values, keys);
    print("optional", out);
    rehearsed<<<9, 100>>>(floats, reinterpret_cast<float2 *>(fractions), keys, fractions);
    print("rehearsed", floats);
  }
}
