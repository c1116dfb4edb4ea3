// Kernels whose tuning by hand is a change to a declaration or a macro, so one text serves all
// three builds. Their addresses are cheap, and any index arithmetic shows in the time.
#include "Kernels.h"

#ifndef BUILT_AS
#define BUILT_AS original
#endif
#ifndef BY_HAND
#define BY_HAND 0
#endif

namespace BUILT_AS {

__device__ float pixel(const float *Image, int X, int Y) {
  return unsigned(X) < ImageSide && unsigned(Y) < ImageSide ? Image[Y * ImageSide + X] : 0;
}

__device__ constexpr float weight(int Tap) { return 1.0F / float(2 + Tap * Tap); }

__global__ void rowFilter(float *Out, const float *In, const float * /*Unused*/) {
  __shared__ float Strip[4][160 + 16 * BY_HAND];
  const int X = blockIdx.x * 128 + threadIdx.x, Y = blockIdx.y * 4 + threadIdx.y;
#pragma unroll
  for (int At = 0; At < 160; At += 16)
    Strip[threadIdx.y][At + threadIdx.x] = pixel(In, X + At - 16, Y);
  __syncthreads();
#pragma unroll
  for (int At = 0; At < 128; At += 16) {
    float Sum = 0;
#pragma unroll
    for (int Tap = -8; Tap <= 8; ++Tap)
      Sum += weight(Tap) * Strip[threadIdx.y][16 + At + Tap + threadIdx.x];
    Out[Y * ImageSide + X + At] = Sum;
  }
}

__global__ void columnFilter(float *Out, const float *In, const float * /*Unused*/) {
  __shared__ float Strip[16][81 + BY_HAND];
  const int X = blockIdx.x * 16 + threadIdx.x, Y = blockIdx.y * 64 + threadIdx.y;
#pragma unroll
  for (int At = 0; At < 80; At += 8)
    Strip[threadIdx.x][At + threadIdx.y] = pixel(In, X, Y + At - 8);
  __syncthreads();
#pragma unroll
  for (int At = 0; At < 64; At += 8) {
    float Sum = 0;
#pragma unroll
    for (int Tap = -8; Tap <= 8; ++Tap)
      Sum += weight(Tap) * Strip[threadIdx.x][8 + At + Tap + threadIdx.y];
    Out[(Y + At) * ImageSide + X] = Sum;
  }
}

#define CELL(ROW, COLUMN) Cells[(ROW) * (17 + BY_HAND) + (COLUMN)]

__global__ void editDistance(unsigned *Out, const unsigned *Left, const unsigned *Right) {
  __shared__ unsigned Cells[17 * (17 + BY_HAND)];
  const int Row = threadIdx.x + 1, First = blockIdx.x * 16;
  const unsigned Letter = Left[First + threadIdx.x];
  CELL(0, 0) = 0;
  CELL(Row, 0) = Row;
  CELL(0, Row) = Row;
  for (int Sum = 2; Sum <= 32; ++Sum) {
    __syncthreads();
    const int Column = Sum - Row;
    if (Column > 0 && Column < 17) {
      unsigned Swap = CELL(Row - 1, Column - 1) + (Letter != Right[First + Column - 1]);
      CELL(Row, Column) = min(Swap, 1 + min(CELL(Row, Column - 1), CELL(Row - 1, Column)));
    }
  }
  Out[First + threadIdx.x] = CELL(Row, 16);
}

__global__ void derivative(double *Out, const double *Field, const double *Matrix) {
  __shared__ double Operator[16][16 + 2 * BY_HAND], Plane[16][16 + 2 * BY_HAND];
  const int X = threadIdx.x, Y = threadIdx.y;
  Operator[Y][X] = Matrix[Y * 16 + X];
  for (int At = blockIdx.x * 4096 + Y * 16 + X, Z = 0; Z < 16; ++Z, At += 256) {
    Plane[Y][X] = Field[At];
    __syncthreads();
    double ByX = 0, ByY = 0;
    for (int K = 0; K < 16; ++K) {
      ByX += Operator[X][K] * Plane[Y][K];
      ByY += Operator[Y][K] * Plane[X][K];
    }
    Out[At] = ByX + ByY;
    __syncthreads();
  }
}

__global__ void nearest(float *Out, const float *Queries, const float *Keys) {
  constexpr int Pitch = DotLength + 4 * BY_HAND;
  __shared__ float Own[16 * Pitch], Other[16 * Pitch];
  const int X = threadIdx.x, Y = threadIdx.y;
  for (int K = X; K < DotLength; K += 16)
    Own[Y * Pitch + K] = Queries[(blockIdx.x * 16 + Y) * DotLength + K];
  float Best = 0;
  for (int Row = Y; Row < DotRows + Y; Row += 16) {
    for (int K = X; K < DotLength; K += 16)
      Other[Y * Pitch + K] = Keys[Row * DotLength + K];
    __syncthreads();
    float Dot = 0;
    for (int K = 0; K < DotLength; ++K)
      Dot += Own[X * Pitch + K] * Other[Y * Pitch + K];
    Best = fmaxf(Best, Dot);
    __syncthreads();
  }
  Out[blockIdx.x * 256 + Y * 16 + X] = Best;
}

#if BY_HAND
#define ENTRY(NUMBER) Tables[NUMBER][threadIdx.x]
#else
#define ENTRY(NUMBER) Tables[threadIdx.x][NUMBER]
#endif

__global__ void privateTables(unsigned *Out, const unsigned *In, const unsigned * /*Unused*/) {
  __shared__ unsigned Tables[BY_HAND ? 32 : 128][BY_HAND ? 128 : 32];
  unsigned Hash = In[blockIdx.x * 128 + threadIdx.x];
  for (unsigned Each = 0; Each < 32; ++Each)
    ENTRY(Each) = (Hash + Each) * (0x9e3779b9U + 2 * Each);
  for (unsigned Round = 0; Round < 1024; ++Round)
    Hash = (Hash ^ ENTRY(Hash >> 27)) + 5 * ENTRY(Hash >> 9 & 31) + Round;
  Out[blockIdx.x * 128 + threadIdx.x] = Hash;
}

__global__ void cubeStencil(float *Out, const float *In, const float * /*Unused*/) {
  __shared__ float Cube[16][16][16 + 8 * BY_HAND];
  constexpr int Row = CubeSide + 8, Plane = Row * Row;
  const int X = threadIdx.x + 4, Y = threadIdx.y + 4, Z = threadIdx.z + 4;
  const int At = (blockIdx.z * 8 + Z) * Plane + (blockIdx.y * 8 + Y) * Row + blockIdx.x * 8 + X;
  auto Outward = [](int Place) { return Place < 8 ? -4 : 4; };
  Cube[Z][Y][X] = In[At];
  Cube[Z][Y][X + Outward(X)] = In[At + Outward(X)];
  Cube[Z][Y + Outward(Y)][X] = In[At + Outward(Y) * Row];
  Cube[Z + Outward(Z)][Y][X] = In[At + Outward(Z) * Plane];
  __syncthreads();
  float Sum = 0;
#pragma unroll
  for (int Tap = -4; Tap <= 4; ++Tap)
    Sum += weight(Tap) * (Cube[Z][Y][X + Tap] + Cube[Z][Y + Tap][X] + Cube[Z + Tap][Y][X]);
  Out[At] = Sum;
}

#define SUM(NUMBER) Sums[(NUMBER) + BY_HAND * ((NUMBER) / 32)]

__global__ void longScan(short *Out, const short *In, const short * /*Unused*/) {
  __shared__ short Sums[2048 + 64 * BY_HAND];
  const unsigned Own = threadIdx.x;
  for (unsigned First = blockIdx.x * 2048; First < Items; First += gridDim.x * 2048) {
    SUM(Own) = In[First + Own];
    SUM(Own + 1024) = In[First + Own + 1024];
    for (unsigned Step = 1; Step <= 1024; Step *= 2) {
      __syncthreads();
      if (unsigned Last = 2 * Step * (Own + 1) - 1; Last < 2048)
        SUM(Last) += SUM(Last - Step);
    }
    for (unsigned Step = 512; Step != 0; Step /= 2) {
      __syncthreads();
      if (unsigned Last = 2 * Step * (Own + 1) - 1; Last + Step < 2048)
        SUM(Last + Step) += SUM(Last);
    }
    __syncthreads();
    Out[First + Own] = SUM(Own);
    Out[First + Own + 1024] = SUM(Own + 1024);
  }
}

// Its conflict is slight, and the hand leaves it.
__global__ void byteMaximum(unsigned *Out, const unsigned *In, const unsigned * /*Unused*/) {
  __shared__ unsigned Patch[6 * 18];
  const int Left = blockIdx.x * 16, Top = blockIdx.y * 4;
  for (int Y = threadIdx.y; Y < 6; Y += 4)
    for (int X = threadIdx.x; X < 18; X += 16)
      Patch[Y * 18 + X] =
          In[min(Top + Y, ImageSide - 1) * ImageSide + min(Left + X, ImageSide - 1)];
  __syncthreads();
  unsigned Most = 0;
  for (int Each = 0; Each < 9; ++Each)
    Most = __vmaxu4(Most, Patch[(threadIdx.y + Each / 3) * 18 + threadIdx.x + Each % 3]);
  Out[(Top + threadIdx.y) * ImageSide + Left + threadIdx.x] = Most;
}

// These launches name their block, as a program's do.
#define OFFER(WORKLOAD, KERNEL, ...)                                                               \
  All.insert({WORKLOAD, {Variant, [](dim3 Blocks, dim3, AnyArray Out, AnyArray A, AnyArray B) {    \
                           KERNEL<<<Blocks, dim3(__VA_ARGS__)>>>(Out, A, B);                       \
                         }}})

void offerPitched(Kernels &All, const char *Variant) {
  OFFER("row-filter", rowFilter, 16, 4);
  OFFER("column-filter", columnFilter, 16, 8);
  OFFER("edit-distance", editDistance, 16);
  OFFER("derivative", derivative, 16, 16);
  OFFER("nearest", nearest, 16, 16);
  OFFER("private-tables", privateTables, 128);
  OFFER("cube-stencil", cubeStencil, 8, 8, 8);
  OFFER("long-scan", longScan, 1024);
  OFFER("byte-maximum", byteMaximum, 16, 4);
}

} // namespace BUILT_AS
