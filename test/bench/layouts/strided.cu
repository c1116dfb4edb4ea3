// Kernels whose global accesses are strided. By hand, a warp runs down rows, or loads 16 bytes.
#include "Kernels.h"

#ifndef BUILT_AS
#define BUILT_AS original
#endif
#ifndef BY_HAND
#define BY_HAND 0
#endif

namespace BUILT_AS {

/// In a block that is 32 wide.
template <unsigned Down> __device__ int2 cellOfThread() {
  unsigned X = threadIdx.x, Y = threadIdx.y;
  if (BY_HAND) {
    const unsigned InBand = (Y % Down * 32) + X;
    X = InBand / Down;
    Y = (Y / Down * Down) + (InBand % Down);
  }
  return make_int2(int((blockIdx.x * blockDim.x) + X), int((blockIdx.y * blockDim.y) + Y));
}

// warpfit: block(32, 8)
__global__ void flip(float *Out, const float *In, const float * /*Unused*/) {
  const int2 At = cellOfThread<8>();
  Out[At.x * LargeSide + At.y] = In[At.y * LargeSide + At.x];
}

// warpfit: block(32, 32)
__global__ void product(float *Out, const float *Left, const float *Right) {
  const int2 At = cellOfThread<32>();
  float Sum = 0;
  for (int K = 0; K < StridedSide; ++K)
    Sum += Left[At.x * StridedSide + K] * Right[K * StridedSide + At.y];
  Out[At.x * StridedSide + At.y] = Sum;
}

// warpfit: block(32, 8)
__global__ void smooth(float *Out, const float *In, const float * /*Unused*/) {
  const int2 At = cellOfThread<8>();
  const int Own = At.x * LargeSide + At.y;
  if (min(At.x, At.y) > 0 && max(At.x, At.y) < LargeSide - 1)
    Out[Own] = (In[Own - LargeSide] + In[Own + LargeSide] + In[Own - 1] + In[Own + 1]) / 4;
}

// warpfit: block(256)
__global__ void weighRows(float *Out, const float *Matrix, const float *Weights) {
  const size_t Row = blockIdx.x * blockDim.x + threadIdx.x;
  float Sum = 0;
#if BY_HAND
  for (int K = 0; K < StridedSide; K += 4) {
    const float4 Part = *reinterpret_cast<const float4 *>(Matrix + Row * StridedSide + K);
    const float Values[] = {Part.x, Part.y, Part.z, Part.w};
    for (int Each = 0; Each < 4; ++Each)
      Sum += Values[Each] * Weights[K + Each];
  }
#else
  for (int K = 0; K < StridedSide; ++K)
    Sum += Matrix[Row * StridedSide + K] * Weights[K];
#endif
  Out[Row] = Sum;
}

// warpfit: block(256)
__global__ void sumAlongRows(float *Out, const float *In, const float * /*Unused*/) {
  const size_t Start = size_t(blockIdx.x * blockDim.x + threadIdx.x) * StridedSide;
  float Sum = 0;
#if BY_HAND
  for (int K = 0; K < StridedSide; K += 4) {
    float4 Part = *reinterpret_cast<const float4 *>(In + Start + K);
    for (float *Each : {&Part.x, &Part.y, &Part.z, &Part.w})
      *Each = Sum += *Each;
    *reinterpret_cast<float4 *>(Out + Start + K) = Part;
  }
#else
  for (int K = 0; K < StridedSide; ++K)
    Out[Start + K] = Sum += In[Start + K];
#endif
}

void offerStrided(Kernels &All, const char *Variant) {
  offer(All, "strided-transpose", Variant, flip);
  offer(All, "strided-product", Variant, product);
  offer(All, "strided-stencil", Variant, smooth);
  offer(All, "strided-dots", Variant, weighRows);
  offer(All, "strided-sums", Variant, sumAlongRows);
}

} // namespace BUILT_AS
