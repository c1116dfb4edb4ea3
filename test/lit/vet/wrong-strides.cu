// Regrouped ids and widened loops are proved where they are sound, and rejected with each mistake.
// RUN: %rewrite --any-gain --passes strides -- %flags
// RUN: vet-text %s %t.cu %flags | not grep -v ': proved$'
// RUN: %mutate %t.cu > %t.wrong.cu
// RUN: vet-text %s %t.wrong.cu %flags | FileCheck %s --implicit-check-not=proved

// clang-format off
#define KERNEL(name) __global__ void name(int *out, const int *in, int n)
#define AT(k) (threadIdx.x * n + (k))

// CHECK: oldId: {{.*}} reads an id in the old order
KERNEL(oldId) {
  // MUTATE: threadIdx.y => ::threadIdx.y
  out[threadIdx.x * n + threadIdx.y] = n;
}

// CHECK: twoOrders: {{.*}} ids in two orders
KERNEL(twoOrders) {
  // MUTATE: threadIdx.y => warpfit::regrouped<2, 1>().y
  out[threadIdx.x * n + threadIdx.y] = n;
}

// CHECK: shuffled: {{.*}} a shuffle
KERNEL(shuffled) {
  // MUTATE: out[ => WARPFIT_REGROUP(8, 1); out[
  out[threadIdx.x * n + threadIdx.y] = __shfl_xor_sync(~0U, threadIdx.y + threadIdx.x, 1);
}

// CHECK: otherElement: {{.*}} a store differs
KERNEL(otherElement) {
  // MUTATE: &in[AT(k)] => &in[AT(k + 1)]
  for (int k = 0; k < n; ++k) out[AT(k)] = in[AT(k)];
}

// CHECK: otherCount: {{.*}} the control flow differs
KERNEL(otherCount) {
  // MUTATE: While::Less => While::AtMost
  for (int k = 0; k < n; ++k) out[AT(k)] = in[AT(k)];
}

// CHECK: otherWay: {{.*}} does not move evenly
KERNEL(otherWay) {
  // MUTATE: false, 1> => false, -1>
  for (int k = 0; k < n; ++k) out[AT(k)] = in[AT(k)];
}

// CHECK: lostStore: {{.*}} that its kind does not allow
KERNEL(lostStore) {
  // MUTATE: Row<true, true => Row<true, false
  for (int k = 0; k < n; ++k) out[AT(k)] += k;
}

// CHECK: hiddenRead: {{.*}} could meet a batch
KERNEL(hiddenRead) {
  // MUTATE: warpfitElement1_(in[AT(k)]) => in[AT(k)]
  // MUTATE: Row<true, false, 1> => Range<false>
  for (int k = 0; k < n; ++k) out[AT(k)] = in[AT(k)];
}

// CHECK: otherBump: {{.*}} does not move evenly
KERNEL(otherBump) {
  const int *from = in;
  // MUTATE: Bumped<2, => Bumped<1,
  for (int k = 0; k < n; ++k, from += 2) out[AT(k)] = *from;
}

// CHECK: extraBytes: {{.*}} bytes that the loop may leave alone
KERNEL(extraBytes) {
  // MUTATE: Range<true> => Row<false, true, 1>
  for (int k = 0; k < n; ++k) if (in[AT(k)] > 0) out[AT(k)] = 1;
}
