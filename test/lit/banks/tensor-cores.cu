// RUN: %rewrite --passes banks --keep-rows --any-gain -- %flags 2>&1 | not grep 'left alone'
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu --gpu-only %flags

#include "tiles.h"

#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline_primitives.h>
#include <mma.h>

__global__ void asynchronous(int *out, const int *in) {
  // CHECK: warpfit::Array<int[32][32], warpfit::Xor<4, 7, 3>> tile;
  __shared__ __align__(16) int tile[32][32];
  for (int at = threadIdx.x * 4; at < 1024; at += 128)
    __pipeline_memcpy_async(&tile[at / 32][at % 32], in + at, 16);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  BY_COLUMNS(out[x * 32 + y] = tile[y][x]);
}

__global__ void pipelined(int *out, const int *in) {
  // CHECK: warpfit::Array<int[32][32], warpfit::{{Xor<4, 7, 3>|Pad<128, 16>}}> piped;
  __shared__ __align__(16) int piped[32][32];
  const auto granule = cuda::aligned_size_t<16>(sizeof(int4));
  auto pipe = cuda::make_pipeline();
  for (int at = 0; at < 32; at += 4)
    cuda::memcpy_async(&piped[threadIdx.x][at], in + threadIdx.x * 32 + at, granule, pipe);
  pipe.producer_commit();
  pipe.consumer_wait();
  __syncthreads();
  BY_ROWS(out[y * 32 + x] = piped[y][x]);
}

__global__ void awaited(int *out, const int *in) {
  // CHECK: warpfit::Array<int[1024], warpfit::Xor<2, 7, 5>> turned;
  __shared__ int turned[1024];
  __shared__ uint64_t state;
  auto &arrived = reinterpret_cast<cuda::barrier<cuda::thread_scope_block> &>(state);
  if (threadIdx.x == 0)
    init(&arrived, 32);
  __syncthreads();
  for (int at = 0; at < 32; ++at)
    cuda::memcpy_async(turned + threadIdx.x * 32 + at, in + at * 32 + threadIdx.x, sizeof(int),
                       arrived);
  arrived.arrive_and_wait();
  BY_ROWS(out[y * 32 + x] = turned[y * 32 + x]);
}

__device__ unsigned sharedAddress(const void *pointer) { return __cvta_generic_to_shared(pointer); }

__global__ void matrices(int *out, const int *in) {
  // CHECK: warpfit::Array<int[32][32], warpfit::Xor<4, 7, 3>> rows;
  __shared__ __align__(16) int rows[32][32];
  for (int at = 0; at < 32; at += 4)
    asm volatile(
        "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(sharedAddress(&rows[threadIdx.x][at])),
        "l"(in + threadIdx.x * 32 + at));
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  for (int step = 0; step < 8; ++step) {
    int low = 0, high = 0;
    // CHECK: sharedAddress(&*(rows[threadIdx.x % 16] + step * 4))
    unsigned address = sharedAddress(rows[threadIdx.x % 16] + step * 4);
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
                 : "=r"(low), "=r"(high)
                 : "r"(address)
                 : "memory");
    out[step * 32 + threadIdx.x] = low * 100 + high;
  }
}

__global__ void fragments(float *out, const float *in) {
  namespace wmma = nvcuda::wmma;
  // CHECK: warpfit::Array<half[16][64], warpfit::Pad<128, 16>> tile;
  __shared__ __align__(32) half tile[16][64];
  for (int i = threadIdx.x; i < 1024; i += 32)
    tile[i / 64][i % 64] = in[i];
  __syncthreads();
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0);
  for (int k = 0; k < 64; k += 16) {
    // CHECK: load_matrix_sync(a, &tile[0][k], warpfit::pitch<decltype(tile), (64)>());
    wmma::load_matrix_sync(a, &tile[0][k], 64);
    wmma::load_matrix_sync(b, tile[0] + 48 - k, 64);
    wmma::mma_sync(sum, a, b, sum);
  }
  wmma::store_matrix_sync(out, sum, 16, wmma::mem_row_major);
}

// With 16 bytes more in each row, a tile that starts in an odd row would lose its alignment.
__global__ void anyRow(float *out, const float *in) {
  namespace wmma = nvcuda::wmma;
  // CHECK: warpfit::Array<half[24][64], warpfit::Pad<128, 32>> band;
  __shared__ __align__(32) half band[24][64];
  for (int i = threadIdx.x; i < 24 * 64; i += 32)
    band[i / 64][i % 64] = in[i];
  __syncthreads();
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0);
  for (int row = 0; row < 8; ++row) {
    wmma::load_matrix_sync(a, band[row], 64);
    wmma::load_matrix_sync(b, &band[row][16], 64);
    wmma::mma_sync(sum, a, b, sum);
  }
  wmma::store_matrix_sync(out, sum, 16, wmma::mem_row_major);
}

int main() {
  SHOW(float, anyRow, 32);
  SHOW(int, asynchronous, 32);
  SHOW(int, pipelined, 32);
  SHOW(int, awaited, 32);
  SHOW(int, matrices, 32);
  SHOW(float, fragments, 32);
}
