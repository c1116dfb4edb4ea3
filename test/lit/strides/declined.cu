// What cannot be fixed gets its cost, its cause and advice, and stays as it is.
// RUN: %rewrite --passes strides -- %flags 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: cmp %s %t.cu

#define ID(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)
#define KERNEL(name) __global__ void name(float *out, const float *in, int n)
#define OWN (ID(x) * n + ID(y))

struct Particle {
  float mass, rest[15];
};

// CHECK: warning: strided read of 'all' in 'field': a warp takes 32 sectors where 4 would do
// CHECK-NEXT: its 256 sectors in a block could be 32; by hand, keep each field in an array
// CHECK: own record of 64 bytes [record-field]
__global__ void field(float *out, const Particle *all) { out[ID(x)] = all[ID(x)].mass; }

// CHECK: warning: {{.*}} in 'flat'
// CHECK-NEXT: from the remainder of the split
// CHECK: [flat-index]
KERNEL(flat) { out[ID(x) % n * n + ID(x) / n] = in[ID(x)]; }

// CHECK: warning: colliding atomics on 'out' in 'collide': a warp takes 32 sectors where 1 would do
// CHECK: 32 lanes of a warp update one address, and take turns [collisions]
KERNEL(collide) { atomicAdd(&out[blockIdx.x], in[ID(x)]); }

// CHECK: warning: {{.*}} in 'column'
// CHECK: since they lie in one row [no-order]
KERNEL(column) { out[ID(x)] = in[ID(x) * n]; }

// CHECK: warning: {{.*}} in 'shuffle'
// CHECK: because of a shuffle, a vote, a lane id or a warp barrier [pinned-lanes]
KERNEL(shuffle) { out[OWN] = __shfl_down_sync(~0U, 1.0F * threadIdx.x, 1); }

// CHECK: warning: {{.*}} in 'inStep'
// CHECK: because of a volatile access [pinned-lanes]
KERNEL(inStep) {
  __shared__ volatile float row[32][33];
  row[threadIdx.y][threadIdx.x] = in[OWN];
  out[ID(y) * n + ID(x)] = row[threadIdx.y][threadIdx.x ^ 1];
}

// CHECK: warning: {{.*}} in 'swapped'
// CHECK: threads that share data with no barrier between [pinned-lanes]
KERNEL(swapped) { out[OWN] = out[(ID(x) ^ 1) * n + ID(y)]; }

// CHECK: warning: {{.*}} in 'unseen'
// CHECK: threads that may share data with no barrier between [pinned-lanes]
KERNEL(unseen) {
  out[OWN] = 1.0F * ID(x);
  if (blockIdx.x == 3)
    out[OWN] += out[(ID(x) ^ 1) * n + ID(y)];
}

// CHECK: warning: {{.*}} in 'rotated'
// CHECK: threads that may share data with no barrier between [pinned-lanes]
KERNEL(rotated) {
  extern __shared__ float written[], read[];
  written[threadIdx.y * 32 + threadIdx.x] = threadIdx.x;
  out[OWN] = read[threadIdx.y * 32 + ((threadIdx.x + n) & 31)];
}

// CHECK: warning: {{.*}} in 'aliased'
// CHECK: threads that share data with no barrier between [pinned-lanes]
// CHECK: warning: {{.*}} in 'aliased'
KERNEL(aliased) { out[OWN] = in[(ID(x) ^ 1) * n + ID(y)]; }
void launchAliased(float *both) { aliased<<<1, dim3(32, 8)>>>(both, both, 1024); }

// CHECK: warning: {{.*}} in 'ordered'
// CHECK: an atomic whose order shows [pinned-lanes]
__global__ void ordered(int *out, int *next, int n) { out[OWN] = atomicAdd(next, 1); }

// CHECK: warning: {{.*}} in 'sometimes'
// CHECK: a barrier that not every thread reaches [pinned-lanes]
KERNEL(sometimes) {
  if (threadIdx.y < 4)
    __syncthreads();
  else
    __syncthreads_count(1);
  out[OWN] = 0;
}

// CHECK: warning: {{.*}} in 'search'
// CHECK-NEXT: store the rows as columns
// CHECK: the loop can end early [loop]
KERNEL(search) {
  for (int k = 0; k < n; ++k)
    if (in[ID(x) * n + k] < 0)
      return;
  out[ID(x)] = 1;
}

// CHECK: warning: {{.*}} in 'masked'
// CHECK: not every round uses the whole element [loop]
KERNEL(masked) {
  float sum = 0;
  for (int k = 0; k < n; ++k)
    if (in[k] > 0)
      sum += in[ID(x) * n + k];
  out[ID(x)] = sum;
}

// CHECK: warning: {{.*}} in 'rivals'
// CHECK: the other of two products into a sum [loop]
KERNEL(rivals) {
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += in[ID(x) * n + k] * in[0] + in[k] * in[1];
  out[ID(x)] = sum;
}

// CHECK: warning: {{.*}} in 'nested'
// CHECK: does not show that its rows are long [loop]
KERNEL(nested) {
  float most = 0;
  for (int other = 0; other < 8; ++other)
    for (int k = 0; k < n; ++k)
      most = fmaxf(most, in[ID(x) * n + k] - in[other * n + k]);
  out[ID(x)] = most;
}

// Unrolling decides which of these products are fused into the next round's sum.
// CHECK: warning: {{.*}} in 'decay'
// CHECK: [rounding]
KERNEL(decay) {
  float sum = 0, rate = in[0];
  for (int k = 0; k < n; ++k)
    sum = (sum + in[ID(x) * n + k]) * rate;
  out[ID(x)] = sum;
}

// CHECK: warning: {{.*}} in 'wished'
// CHECK: [off]
// warpfit: off
KERNEL(wished) { out[OWN] = 0; }

// None of these is a finding: a run that starts in a sector, the parts of a vector, small records
// that are used whole, an integer counter, a hash, a stride behind arithmetic, and a few lanes.
KERNEL(busy) {
  float value = 0;
  for (int k = 0; k < 40; ++k)
    value = sinf(value + ID(x));
  out[OWN] = value;
}
__global__ void hashed(float *out, const float *in) {
  out[ID(x)] = in[ID(x) * ID(x) * 2654435761U >> 12];
}
KERNEL(shifted) { out[ID(x)] = in[ID(x) + 1]; }
__global__ void parts(float *out, const float4 *in) {
  out[ID(x)] = in[ID(x)].x + in[ID(x)].y + in[ID(x)].z + in[ID(x)].w;
}
__global__ void whole(float *out, const float3 *in) {
  out[ID(x)] = in[ID(x)].x + in[ID(x)].y + in[ID(x)].z;
}
__global__ void counter(int *count) { atomicAdd(count, 1); }
KERNEL(leader) {
  if (threadIdx.x == n)
    out[ID(x) * n] = 0;
}
