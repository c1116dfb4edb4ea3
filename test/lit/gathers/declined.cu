// RUN: %rewrite --passes gathers -- %flags 2>&1 | FileCheck %s --implicit-check-not=affine
// RUN: cmp %s %t.cu

#include <cstdio>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void affine(int *out, const int *regular, const int *shift) {
  out[THREAD] = regular[2 * THREAD + shift[0]];
}

__global__ void affineRows(int *out, const int *values, const int *starts) {
  for (int at = starts[THREAD]; at < starts[THREAD + 1]; ++at)
    out[THREAD] += values[at];
}

__global__ void scatters(int *table, const int *keys) {
  // CHECK: [[@LINE+1]]:{{.*}} the kernel writes 'table' at irregular places, and a plan serves only reads [scatter]
  table[keys[THREAD]] += 1;
}

__device__ int stored[1024];

__global__ void readsAGlobal(int *out, const int *keys) {
  // CHECK: [[@LINE+1]]:{{.*}} 'stored' is not a parameter of the kernel [global-array]
  out[THREAD] = stored[keys[THREAD]];
}

__global__ void readsATexture(int *out, cudaTextureObject_t image, const int *keys) {
  // CHECK: [[@LINE+1]]:{{.*}} 'image' is read as a texture, which a plan cannot copy [texture]
  out[THREAD] = tex1Dfetch<int>(image, keys[THREAD]);
}

__global__ void writesTheTable(int *table, const int *keys) {
  // CHECK: [[@LINE+1]]:{{.*}} the kernel also writes 'table' [written]
  table[THREAD] = table[keys[THREAD]];
}

__global__ void writesThroughAPointer(int *const *outs, const int *table, const int *keys) {
  // CHECK: [[@LINE+1]]:{{.*}} a store derives from no pointer parameter [unknown-effect]
  outs[0][THREAD] = table[keys[THREAD]];
}

__global__ void chases(int *out, const int *next) {
  int node = THREAD;
  for (int step = 0; step < 8; ++step)
    // CHECK: [[@LINE+1]]:{{.*}} the address depends on values read from 'next' itself [pointer-chasing]
    node = next[node];
  out[THREAD] = node;
}

__constant__ int limit;

__global__ void readsAConstant(int *out, const int *table, const int *keys) {
  // CHECK: [[@LINE+1]]:{{.*}} memory that no pointer parameter leads to, which a plan cannot check [unchecked-input]
  if (THREAD < limit)
    out[THREAD] = table[keys[THREAD]];
}

__global__ void readsInALambda(int *out, const int *table, const int *keys) {
  // CHECK: a read of 'table' has no subscript that a copy of the kernel can replace [unplaced-read]
  auto lookUp = [=](int key) { return table[key]; };
  out[THREAD] = lookUp(keys[THREAD]);
}

// CHECK: 'elsewhere' is launched only from another file, or by the driver API, which cannot go through the runtime [no-launch]
__global__ void elsewhere(int *out, const int *table, const int *keys) {
  out[THREAD] = table[keys[THREAD]];
}

// CHECK: instantiations or expansions of 'sometimes' need different edits [conflicting-edits]
template <class Mode> __global__ void sometimes(int *out, const int *table, const int *keys) {
  const int *from = Mode::Swaps ? keys : table, *by = Mode::Swaps ? table : keys;
  out[THREAD] = from[by[THREAD]];
}

#define TIMED(kernel, data) (printf(#kernel), kernel<<<1, 32>>>(data, data, data))

// CHECK: 'indirect' is launched through a function pointer, {{.*}} [no-launch]
__global__ void indirect(int *out, const int *table, const int *keys) {
  out[THREAD] = table[keys[THREAD]];
}

// CHECK: 'together' is launched cooperatively, {{.*}} [no-launch]
__global__ void together(int *out, const int *table, const int *keys) {
  out[THREAD] = table[keys[THREAD]];
}

// CHECK: the edit to the launch would fall inside a macro [macro]
__global__ void printed(int *out, const int *table, const int *keys) {
  out[THREAD] = table[keys[THREAD]];
}

template <bool Value> struct Choice {
  static constexpr bool Swaps = Value;
};

void launchLater(void (*kernel)(int *, const int *, const int *));

void launchAll(int *data, void **arguments) {
  sometimes<Choice<true>><<<1, 32>>>(data, data, data);
  sometimes<Choice<false>><<<1, 32>>>(data, data, data);
  launchLater(indirect);
  cudaLaunchCooperativeKernel(together, 1, 32, arguments);
  TIMED(printed, data);
}
