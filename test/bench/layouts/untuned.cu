// Kernels as one first writes them, with no thought for banks.
#include "Kernels.h"

#include <mma.h>

#ifndef BUILT_AS
#define BUILT_AS original
#endif

namespace BUILT_AS {

// warpfit: block(32, 8)
template <class Item, int Side>
__global__ void transpose(Item *Out, const Item *In, const Item * /*Unused*/) {
  __shared__ Item Tile[Side][Side];
  const int Left = blockIdx.x * Side, Top = blockIdx.y * Side;
  for (int Y = 0; Y < Side; Y += 8)
    for (int X = 0; X < Side; X += 32)
      Tile[Y + threadIdx.y][X + threadIdx.x] =
          In[(Top + Y + threadIdx.y) * TransposeSide + Left + X + threadIdx.x];
  __syncthreads();
  for (int Y = 0; Y < Side; Y += 8)
    for (int X = 0; X < Side; X += 32)
      Out[(Left + Y + threadIdx.y) * TransposeSide + Top + X + threadIdx.x] =
          Tile[X + threadIdx.x][Y + threadIdx.y];
}

// warpfit: block(128)
__global__ void histogram(unsigned *Out, const unsigned *In, const unsigned * /*Unused*/) {
  __shared__ unsigned Counts[128][32];
  for (int Bin = 0; Bin < 32; ++Bin)
    Counts[threadIdx.x][Bin] = 0;
  for (int Each = 0; Each < 32; ++Each)
    ++Counts[threadIdx.x][In[(blockIdx.x * 32 + Each) * 128 + threadIdx.x] % 32];
  unsigned Running = 0;
  for (int Bin = 0; Bin < 32; ++Bin)
    Counts[threadIdx.x][Bin] = Running += Counts[threadIdx.x][Bin];
  __syncthreads();
  unsigned Sum = 0;
  for (int Row = 0; Row < 32; ++Row)
    Sum += Counts[threadIdx.x / 32 * 32 + Row][threadIdx.x % 32];
  Out[blockIdx.x * 128 + threadIdx.x] = Sum;
}

// warpfit: block(512)
__global__ void scan(unsigned *Out, const unsigned *In, const unsigned * /*Unused*/) {
  __shared__ unsigned Sums[1024];
  const int Own = threadIdx.x, First = blockIdx.x * 1024;
  Sums[Own] = In[First + Own];
  Sums[Own + 512] = In[First + Own + 512];
  for (int Stride = 1; Stride < 1024; Stride *= 2) {
    __syncthreads();
    if (int Right = Stride * (2 * Own + 2) - 1; Right < 1024)
      Sums[Right] = Right == 1023 && Stride == 512 ? 0 : Sums[Right] + Sums[Right - Stride];
  }
  for (int Stride = 512; Stride > 0; Stride /= 2) {
    __syncthreads();
    if (int Right = Stride * (2 * Own + 2) - 1; Right < 1024) {
      unsigned Left = Sums[Right - Stride];
      Sums[Right - Stride] = Sums[Right];
      Sums[Right] += Left;
    }
  }
  __syncthreads();
  Out[First + Own] = Sums[Own];
  Out[First + Own + 512] = Sums[Own + 512];
}

// warpfit: block(16, 16)
__global__ void dots(float *Out, const float *A, const float *B) {
  __shared__ float Left[DotSide * DotLength], Right[DotSide * DotLength];
  const int X = threadIdx.x, Y = threadIdx.y;
  for (int K = X; K < DotLength; K += DotSide) {
    Left[Y * DotLength + K] = A[(blockIdx.y * DotSide + Y) * DotLength + K];
    Right[Y * DotLength + K] = B[(blockIdx.x * DotSide + Y) * DotLength + K];
  }
  __syncthreads();
  float Sum = 0;
  for (int K = 0; K < DotLength; ++K)
    Sum += Left[Y * DotLength + K] * Right[X * DotLength + K];
  Out[(blockIdx.y * DotSide + Y) * DotRows + blockIdx.x * DotSide + X] = Sum;
}

// warpfit: block(32, 32)
__global__ void multiplyTransposed(float *Out, const float *A, const float *B) {
  __shared__ float Left[32][32];
  __shared__ float Right[32][32];
  const int X = threadIdx.x, Y = threadIdx.y, Column = blockIdx.x * 32, Row = blockIdx.y * 32;
  float Sum = 0;
  for (int Start = 0; Start < SmallSide; Start += 32) {
    Left[Y][X] = A[(Row + Y) * SmallSide + Start + X];
    Right[Y][X] = B[(Column + Y) * SmallSide + Start + X];
    __syncthreads();
    for (int K = 0; K < 32; ++K)
      Sum += Left[Y][K] * Right[X][K];
    __syncthreads();
  }
  Out[(Row + Y) * SmallSide + Column + X] = Sum;
}

/// It has no conflict, so warpfit must leave it as it is.
// warpfit: block(32, 32)
__global__ void multiply(float *Out, const float *A, const float *B) {
  __shared__ float Left[32][32];
  __shared__ float Right[32][32];
  const int X = threadIdx.x, Y = threadIdx.y, Column = blockIdx.x * 32, Row = blockIdx.y * 32;
  float Sum = 0;
  for (int Start = 0; Start < SmallSide; Start += 32) {
    Left[Y][X] = A[(Row + Y) * SmallSide + Start + X];
    Right[Y][X] = B[(Start + Y) * SmallSide + Column + X];
    __syncthreads();
    for (int K = 0; K < 32; ++K)
      Sum += Left[Y][K] * Right[K][X];
    __syncthreads();
  }
  Out[(Row + Y) * SmallSide + Column + X] = Sum;
}

// warpfit: block(16, 16)
__global__ void stencil(float *Out, const float *In, const float * /*Unused*/) {
  constexpr int Side = 16 + 2 * Radius;
  __shared__ float Tile[Side][Side];
  const int Left = blockIdx.x * 16, Top = blockIdx.y * 16;
  for (int Y = threadIdx.y; Y < Side; Y += 16)
    for (int X = threadIdx.x; X < Side; X += 16)
      Tile[Y][X] = In[(Top + Y) % ImageSide * ImageSide + (Left + X) % ImageSide];
  __syncthreads();
  float Sum = 0;
  for (int Y = 0; Y <= 2 * Radius; ++Y)
    for (int X = 0; X <= 2 * Radius; ++X)
      Sum += Tile[threadIdx.y + Y][threadIdx.x + X] * float(1 + X + Y);
  Out[(Top + threadIdx.y) * ImageSide + Left + threadIdx.x] = Sum;
}

// warpfit: block(512)
__global__ void fft(float2 *Out, const float2 *In, const float2 * /*Unused*/) {
  __shared__ float2 Points[1024];
  const unsigned Own = threadIdx.x, First = blockIdx.x * 1024;
  for (unsigned At : {Own, Own + 512})
    Points[__brev(At) >> 22] = In[First + At];
  for (unsigned Half = 1; Half < 1024; Half *= 2) {
    __syncthreads();
    unsigned Within = Own % Half, At = 2 * Own - Within;
    float Sine = 0, Cosine = 0;
    __sincosf(-3.14159265F * float(Within) / float(Half), &Sine, &Cosine);
    float2 Even = Points[At], Odd = Points[At + Half];
    Odd = {fmaf(Odd.x, Cosine, -Odd.y * Sine), fmaf(Odd.x, Sine, Odd.y * Cosine)};
    Points[At] = {Even.x + Odd.x, Even.y + Odd.y};
    Points[At + Half] = {Even.x - Odd.x, Even.y - Odd.y};
  }
  __syncthreads();
  for (unsigned At : {Own, Own + 512})
    Out[First + At] = Points[At];
}

// warpfit: block(512)
__global__ void sort(unsigned *Out, const unsigned *In, const unsigned * /*Unused*/) {
  __shared__ unsigned Keys[1024];
  const unsigned Own = threadIdx.x, First = blockIdx.x * 1024;
  for (unsigned At : {Own, Own + 512})
    Keys[At] = In[First + At];
  for (unsigned Size = 2; Size <= 1024; Size *= 2)
    for (unsigned Stride = Size / 2; Stride > 0; Stride /= 2) {
      __syncthreads();
      unsigned At = 2 * Own - (Own & (Stride - 1)), Low = Keys[At], High = Keys[At + Stride];
      if ((Low > High) == ((At & Size) == 0)) {
        Keys[At] = High;
        Keys[At + Stride] = Low;
      }
    }
  __syncthreads();
  for (unsigned At : {Own, Own + 512})
    Out[First + At] = Keys[At];
}

/// A thread makes 8 by 8 of a block's 128 by 128 results.
// warpfit: block(256)
__global__ void __launch_bounds__(256) sgemm(float *Out, const float *A, const float *B) {
  __shared__ __align__(16) float Left[16][128];
  __shared__ __align__(16) float Right[16][128];
  const unsigned Own = threadIdx.x, X = Own % 16 * 8, Y = Own / 16 * 8;
  const unsigned Column = blockIdx.x * 128, Row = blockIdx.y * 128;
  float Sums[8][8] = {};
  for (int Start = 0; Start < LargeSide; Start += 16) {
    for (unsigned At : {Own, Own + 256}) {
      auto Four =
          *reinterpret_cast<const float4 *>(&A[(Row + At / 4) * LargeSide + Start + At % 4 * 4]);
      Left[At % 4 * 4][At / 4] = Four.x;
      Left[At % 4 * 4 + 1][At / 4] = Four.y;
      Left[At % 4 * 4 + 2][At / 4] = Four.z;
      Left[At % 4 * 4 + 3][At / 4] = Four.w;
      *reinterpret_cast<float4 *>(&Right[At / 32][At % 32 * 4]) = *reinterpret_cast<const float4 *>(
          &B[(Start + At / 32) * LargeSide + Column + At % 32 * 4]);
    }
    __syncthreads();
    for (int K = 0; K < 16; ++K)
      for (int I = 0; I < 8; ++I)
        for (int J = 0; J < 8; ++J)
          Sums[I][J] += Left[K][Y + I] * Right[K][X + J];
    __syncthreads();
  }
  for (int I = 0; I < 8; ++I)
    for (int J = 0; J < 8; ++J)
      Out[(Row + Y + I) * LargeSide + Column + X + J] = Sums[I][J];
}

/// A times B transposed. A warp makes 32 by 64 of a block's 128 by 128 results.
// warpfit: block(256)
__global__ void __launch_bounds__(256) tensorGemm(float *Out, const half *A, const half *B) {
  namespace wmma = nvcuda::wmma;
  __shared__ __align__(32) half Left[128][64];
  __shared__ __align__(32) half Right[128][64];
  const unsigned Warp = threadIdx.x / 32, X = Warp % 2 * 64, Y = Warp / 2 * 32;
  const unsigned Column = blockIdx.x * 128, Row = blockIdx.y * 128;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> Sums[2][4];
  for (int Each = 0; Each < 8; ++Each)
    wmma::fill_fragment(Sums[Each / 4][Each % 4], 0);
  for (int Start = 0; Start < LargeSide; Start += 64) {
    for (unsigned Each = 0; Each < 4; ++Each) {
      unsigned Line = Each * 32 + threadIdx.x / 8, K = threadIdx.x % 8 * 8;
      *reinterpret_cast<int4 *>(&Left[Line][K]) =
          *reinterpret_cast<const int4 *>(&A[(Row + Line) * LargeSide + Start + K]);
      *reinterpret_cast<int4 *>(&Right[Line][K]) =
          *reinterpret_cast<const int4 *>(&B[(Column + Line) * LargeSide + Start + K]);
    }
    __syncthreads();
    for (int K = 0; K < 64; K += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> Upper, Lower;
      wmma::load_matrix_sync(Upper, &Left[Y][K], 64);
      wmma::load_matrix_sync(Lower, &Left[Y + 16][K], 64);
      for (int J = 0; J < 4; ++J) {
        wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> Factor;
        wmma::load_matrix_sync(Factor, &Right[X + 16 * J][K], 64);
        wmma::mma_sync(Sums[0][J], Upper, Factor, Sums[0][J]);
        wmma::mma_sync(Sums[1][J], Lower, Factor, Sums[1][J]);
      }
    }
    __syncthreads();
  }
  for (int Each = 0; Each < 8; ++Each)
    wmma::store_matrix_sync(
        &Out[(Row + Y + Each / 4 * 16) * LargeSide + Column + X + Each % 4 * 16],
        Sums[Each / 4][Each % 4], LargeSide, wmma::mem_row_major);
}

void offerAll(Kernels &All, const char *Variant) {
  offer(All, "transpose-float-32", Variant, transpose<float, 32>);
  offer(All, "transpose-float-64", Variant, transpose<float, 64>);
  offer(All, "transpose-double-32", Variant, transpose<double, 32>);
  offer(All, "transpose-short-64", Variant, transpose<short, 64>);
  offer(All, "histogram", Variant, histogram);
  offer(All, "scan", Variant, scan);
  offer(All, "dots", Variant, dots);
  offer(All, "multiply-transposed", Variant, multiplyTransposed);
  offer(All, "multiply", Variant, multiply);
  offer(All, "stencil", Variant, stencil);
  offer(All, "fft", Variant, fft);
  offer(All, "sort", Variant, sort);
  offer(All, "sgemm", Variant, sgemm);
  offer(All, "tensor-gemm", Variant, tensorGemm);
}

} // namespace BUILT_AS
