// Each kernel's real rewrite is proved. With one deliberate mistake in it, it is rejected.
// RUN: %rewrite --keep-rows -- %flags 2>&1 | not grep 'left alone'
// RUN: vet-text %s %t.cu %flags | not grep -v ': proved$'
// RUN: %mutate %t.cu > %t.wrong.cu
// RUN: vet-text %s %t.wrong.cu %flags | FileCheck %s --implicit-check-not=proved

#include "tiles.h"

#include <cuda_pipeline_primitives.h>
#include <mma.h>

#define KERNEL(name) __global__ void __launch_bounds__(32) name(int *out, const int *in)
#define FILL(element) BY_ROWS(element = in[y * 32 + x])
#define SHOW_ALL(element) BY_COLUMNS(out[x * 32 + y] = element)

// CHECK: wrongIndex: {{.*}} a store differs [different]
KERNEL(wrongIndex) {
  __shared__ int tile[32][32]; // warpfit: layout(xor, 2, 7, 5)
  // MUTATE: tile[y][x] => tile[x][y]
  FILL(tile[y][x]);
  SHOW_ALL(tile[y][x]);
}

// CHECK: wrongSplit: {{.*}} a store differs [different]
KERNEL(wrongSplit) {
  __shared__ int flat[1024]; // warpfit: layout(xor, 2, 7, 5)
  FILL(flat[y * 32 + x]);
  // MUTATE: [x - 1] => [x + 1]
  out[threadIdx.x] = [&](int y, int x) { return flat[y * 32 + x - 1]; }(threadIdx.x, 1);
}

// CHECK: twoLayouts: {{.*}} one array has two layouts [audit]
KERNEL(twoLayouts) {
  extern __shared__ int pool[]; // warpfit: layout(xor, 2, 7, 5)
  // MUTATE: Xor<2, 7, 5> => Xor<3, 7, 4>
  FILL(pool[y * 32 + x]);
  SHOW_ALL(pool[y * 32 + x]);
}

// CHECK: bypassed: {{.*}} an address bypasses the layout [audit]
KERNEL(bypassed) {
  extern __shared__ int pool[]; // warpfit: layout(xor, 2, 7, 5)
  // MUTATE: Xor<2, 7, 5> => Plain
  FILL(pool[y * 32 + x]);
  SHOW_ALL(pool[y * 32 + x]);
}

// CHECK: shiftedStart: {{.*}} a layout does not fit the memory that it is applied to [audit]
KERNEL(shiftedStart) {
  extern __shared__ int pool[]; // warpfit: layout(xor, 2, 7, 5)
  // MUTATE: (pool))[32] => (pool + 32))[0]
  SHOW_ALL(pool[32]);
}

// CHECK: neighbour: {{.*}} its granule [audit]
KERNEL(neighbour) {
  __shared__ int tile[32][32]; // warpfit: layout(xor, 4, 7, 3)
  FILL(tile[y][x]);
  // MUTATE: tile[y][x / 2 + 1] => (&tile[y][x / 2])[1]
  SHOW_ALL(tile[y][x / 2 + 1]);
}

// CHECK: splitCopy: {{.*}} may leave its granule [audit]
KERNEL(splitCopy) {
  // MUTATE: Xor<4, 7, 3> => Xor<3, 7, 3>
  __shared__ __align__(16) int tile[32][32]; // warpfit: layout(xor, 4, 7, 3)
  __pipeline_memcpy_async(&tile[threadIdx.x][4], in, 16);
  SHOW_ALL(tile[y][x]);
}

template <class Tile> __device__ void passThrough(int *out, Tile &part) {
  nvcuda::wmma::store_matrix_sync(out, part, 16, nvcuda::wmma::mem_row_major);
}

// CHECK: oldPitch: {{.*}} a call of 'llvm.nvvm.wmma{{.*}} differs [different]
KERNEL(oldPitch) {
  __shared__ __align__(32) int tile[32][32]; // warpfit: layout(pad, 128, 32)
  nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, int> part;
  // MUTATE: warpfit::pitch<decltype(tile), (32)>() => 48
  nvcuda::wmma::load_matrix_sync(part, &tile[16][0], 32, nvcuda::wmma::mem_row_major);
  passThrough(out, part);
}

// CHECK: declaredPitch: {{.*}} the rows of a wmma tile do not follow the layout [audit]
KERNEL(declaredPitch) {
  __shared__ __align__(32) int tile[32][32]; // warpfit: layout(pad, 128, 32)
  nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, int> part;
  // MUTATE: warpfit::pitch<decltype(tile), (32)>() => 32
  nvcuda::wmma::load_matrix_sync(part, &tile[0][16], 32, nvcuda::wmma::mem_row_major);
  passThrough(out, part);
}

__device__ int take(const int &cell) { return cell; }
__device__ int take(int &cell) { return ++cell; }

// CHECK: otherOverload: {{.*}} [different]
KERNEL(otherOverload) {
  __shared__ int tile[32][32]; // warpfit: layout(xor, 2, 7, 5)
  FILL(tile[y][x]);
  // MUTATE: warpfit::cast<const int *>(tile[threadIdx.x]) => tile[threadIdx.x]
  const int *row = tile[threadIdx.x];
  out[threadIdx.x] = take(row[3]);
}

// CHECK: otherSize: {{.*}} a store differs [different]
KERNEL(otherSize) {
  __shared__ int tile[32][32]; // warpfit: layout(pad, 128, 4)
  FILL(tile[y][x]);
  // MUTATE: tile.declared() => tile
  SHOW_ALL(tile[y][x] + sizeof(tile));
}

// CHECK: shorterArray: {{.*}} [different]
KERNEL(shorterArray) {
  // MUTATE: int[32][32] => int[16][32]
  __shared__ int tile[32][32]; // warpfit: layout(xor, 2, 7, 5)
  FILL(tile[y][x]);
  SHOW_ALL(tile[y][x]);
}

// CHECK: lostAlignment: {{.*}} [different]
KERNEL(lostAlignment) {
  // MUTATE: __align__(128) =>
  __shared__ __align__(128) int tile[32][32]; // warpfit: layout(xor, 2, 7, 5)
  FILL(tile[y][x]);
  SHOW_ALL(tile[y][x]);
}

// CHECK: otherArray: {{.*}} a store differs [different]
KERNEL(otherArray) {
  __shared__ int left[32][32], right[32][32]; // warpfit: layout(xor, 2, 7, 5)
  FILL(left[y][x] = right[y][x]);
  // MUTATE: right[y][x] => left[y][x]
  SHOW_ALL(right[y][x]);
}

// CHECK: lostBarrier: {{.*}} [different]
KERNEL(lostBarrier) {
  __shared__ int tile[32][32]; // warpfit: layout(xor, 2, 7, 5)
  tile[threadIdx.x][0] = in[threadIdx.x];
  // MUTATE: __syncthreads(); =>
  __syncthreads();
  out[threadIdx.x] = tile[31 - threadIdx.x][0];
}

// CHECK: readTooLate: {{.*}} a store differs [different]
KERNEL(readTooLate) {
  __shared__ int tile[32][32]; // warpfit: layout(xor, 2, 7, 5)
  // MUTATE: int before => int &before
  int before = tile[threadIdx.x][0];
  tile[threadIdx.x][0] = in[threadIdx.x];
  out[threadIdx.x] = before;
}

// CHECK: lostVolatile: {{.*}} [different]
KERNEL(lostVolatile) {
  // MUTATE: volatile int[ => int[
  __shared__ volatile int tile[32][32]; // warpfit: layout(xor, 2, 7, 5)
  FILL(tile[y][x]);
  SHOW_ALL(tile[y][x]);
}

// CHECK: lostAtomic: {{.*}} [different]
KERNEL(lostAtomic) {
  __shared__ int tile[32][32]; // warpfit: layout(xor, 2, 7, 5)
  // MUTATE: atomicAdd(&tile[y][0], x) => tile[y][0] += x
  SHOW_ALL(atomicAdd(&tile[y][0], x));
}

// CHECK: evaluatedTwice: {{.*}} [different]
KERNEL(evaluatedTwice) {
  __shared__ int tile[32][32]; // warpfit: layout(xor, 2, 7, 5)
  int next = in[0];
  // MUTATE: [next++] += 1 => [next++] = tile[threadIdx.x][next++] + 1
  tile[threadIdx.x][next++] += 1;
  out[threadIdx.x] = next;
}

// CHECK: otherStep: {{.*}} [different]
KERNEL(otherStep) {
  __shared__ int flat[1024]; // warpfit: layout(xor, 2, 7, 5)
  int *at = flat + threadIdx.x * 32;
  // MUTATE: at += round => at += round % 8
  for (int round = 0; round < in[0]; ++round, at += round)
    out[round] = *at;
}

// CHECK: swappedLater: {{.*}} [different]
KERNEL(swappedLater) {
  __shared__ int flat[1024]; // warpfit: layout(xor, 2, 7, 5)
  // The two counters start alike, and part only in the third round.
  for (int first = 0, second = 0, step = 0; first < in[0]; ++first, second += 1 + step / 2, ++step)
    // MUTATE: [first] => [second]
    out[second] = flat[threadIdx.x * 32 + first];
}

// CHECK: otherBranch: {{.*}} the control flow differs [different]
KERNEL(otherBranch) {
  __shared__ int flat[1024]; // warpfit: layout(xor, 2, 7, 5)
  const int *end = flat + in[0];
  // MUTATE: at < end => at <= end
  for (const int *at = flat + threadIdx.x * 32; at < end; ++at)
    out[threadIdx.x] += *at;
}

struct Cell {
  int north, east, south, west, up, down, in, out;
};

// CHECK: otherMember: {{.*}} a store differs [different]
KERNEL(otherMember) {
  __shared__ Cell cells[32]; // warpfit: layout(xor, 2, 7, 3)
  // MUTATE: &Cell::east => &Cell::west
  cells[threadIdx.x].east = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = cells[31 - threadIdx.x].east;
}

// CHECK: otherSum: {{.*}} a store differs [different]
KERNEL(otherSum) {
  __shared__ float tile[32][32]; // warpfit: layout(xor, 2, 7, 5)
  FILL(tile[y][x]);
  // MUTATE: tile[y][x] + tile[y][0] + 1 => tile[y][x] + (tile[y][0] + 1)
  SHOW_ALL(tile[y][x] + tile[y][0] + 1);
}

// CHECK: otherBounds: {{.*}} the parameters or the launch bounds differ [different]
// MUTATE: (64) => (32)
__global__ void __launch_bounds__(64) otherBounds(int *out) {
  __shared__ int tile[32][32]; // warpfit: layout(xor, 2, 7, 5)
  SHOW_ALL(tile[y][x]);
}

__device__ int countDown(int left) {
  return left < 2 ? left : countDown(left - 1) + countDown(left - 2);
}

__device__ int sumDown(int left) {
  // MUTATE: return left < 2 ? 1 => return left < 2 ? 2
  return left < 2 ? 1 : sumDown(left / 2) * sumDown(left / 3) + left;
}

// No layout touches this kernel.
// CHECK: bystander: {{.*}} [different]
KERNEL(bystander) { out[threadIdx.x] = sumDown(countDown(in[threadIdx.x])); }
