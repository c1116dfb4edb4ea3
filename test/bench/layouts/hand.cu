// The kernels of untuned.cu, with the paddings and swizzles that an expert would try.
#include "Kernels.h"

#include <mma.h>

namespace hand {

/// So many elements more in each row.
template <int By> struct Padded {
  static constexpr int Extra = By;
  template <class Item, int Width>
  __device__ static Item &at(Item (&Row)[Width], unsigned /*Y*/, unsigned X) {
    return Row[X];
  }
};

/// Granule ^ row, with the granule kept apart so that ptxas still merges its loads.
template <int Granule, int RowsAlike = 1> struct Swizzled {
  static constexpr int Extra = 0;
  template <class Item, int Width>
  __device__ static Item &at(Item (&Row)[Width], unsigned Y, unsigned X) {
    constexpr unsigned Granules = 128 / sizeof(Item) / Granule;
    return (&Row[((X / Granule) ^ (Y / RowsAlike % Granules)) * Granule])[X % Granule];
  }
};

/// Swaps neighbouring `float4`s in every other 32 columns.
struct Interleaved {
  static constexpr int Extra = 0;
  template <int Width>
  __device__ static float &at(float (&Row)[Width], unsigned /*Y*/, unsigned X) {
    return Row[X ^ (X / 32 % 2 * 4)];
  }
};

template <class Item, int Height, int Width, class Layout> struct alignas(16) Rows {
  Item Cells[Height][Width + Layout::Extra];
  __device__ Item &operator()(unsigned Y, unsigned X) { return Layout::at(Cells[Y], Y, X); }
};

enum class Line : uint8_t { Pad, PadTwice, Xor, XorTwice, Mirror };
template <Line Chosen> using Lines = std::integral_constant<Line, Chosen>;

/// 1,024 elements, moved by the number of their line of 128 bytes.
template <class Item, class Layout> struct Flat {
  static constexpr unsigned PerLine = 128 / sizeof(Item);
  Item Cells[1024 + 1024 / PerLine + 4];

  __device__ Item &operator()(unsigned At) {
    unsigned Number = At / PerLine;
    if (Layout::value == Line::Pad || Layout::value == Line::PadTwice)
      return Cells[At + Number + (Layout::value == Line::PadTwice ? Number / PerLine : 0)];
    if (Layout::value == Line::Mirror)
      return Cells[At ^ (Number % 2 * (PerLine - 1))];
    return Cells[At ^
                 ((Number ^ (Layout::value == Line::XorTwice ? Number / PerLine : 0)) % PerLine)];
  }
};

template <class Item, int Side, class Layout>
__global__ void transpose(Item *Out, const Item *In, const Item * /*Unused*/) {
  __shared__ Rows<Item, Side, Side, Layout> Tile;
  const int Left = blockIdx.x * Side, Top = blockIdx.y * Side;
  for (int Y = 0; Y < Side; Y += 8)
    for (int X = 0; X < Side; X += 32)
      Tile(Y + threadIdx.y, X + threadIdx.x) =
          In[(Top + Y + threadIdx.y) * TransposeSide + Left + X + threadIdx.x];
  __syncthreads();
  for (int Y = 0; Y < Side; Y += 8)
    for (int X = 0; X < Side; X += 32)
      Out[(Left + Y + threadIdx.y) * TransposeSide + Top + X + threadIdx.x] =
          Tile(X + threadIdx.x, Y + threadIdx.y);
}

template <class Layout>
__global__ void histogram(unsigned *Out, const unsigned *In, const unsigned * /*Unused*/) {
  __shared__ Rows<unsigned, 128, 32, Layout> Counts;
  for (int Bin = 0; Bin < 32; ++Bin)
    Counts(threadIdx.x, Bin) = 0;
  for (int Each = 0; Each < 32; ++Each)
    ++Counts(threadIdx.x, In[(blockIdx.x * 32 + Each) * 128 + threadIdx.x] % 32);
  unsigned Running = 0;
  for (int Bin = 0; Bin < 32; ++Bin)
    Counts(threadIdx.x, Bin) = Running += Counts(threadIdx.x, Bin);
  __syncthreads();
  unsigned Sum = 0;
  for (int Row = 0; Row < 32; ++Row)
    Sum += Counts(threadIdx.x / 32 * 32 + Row, threadIdx.x % 32);
  Out[blockIdx.x * 128 + threadIdx.x] = Sum;
}

template <class Layout>
__global__ void scan(unsigned *Out, const unsigned *In, const unsigned * /*Unused*/) {
  __shared__ Flat<unsigned, Layout> Sums;
  const int Own = threadIdx.x, First = blockIdx.x * 1024;
  Sums(Own) = In[First + Own];
  Sums(Own + 512) = In[First + Own + 512];
  for (int Stride = 1; Stride < 1024; Stride *= 2) {
    __syncthreads();
    if (int Right = Stride * (2 * Own + 2) - 1; Right < 1024)
      Sums(Right) = Right == 1023 && Stride == 512 ? 0 : Sums(Right) + Sums(Right - Stride);
  }
  for (int Stride = 512; Stride > 0; Stride /= 2) {
    __syncthreads();
    if (int Right = Stride * (2 * Own + 2) - 1; Right < 1024) {
      unsigned Left = Sums(Right - Stride);
      Sums(Right - Stride) = Sums(Right);
      Sums(Right) += Left;
    }
  }
  __syncthreads();
  Out[First + Own] = Sums(Own);
  Out[First + Own + 512] = Sums(Own + 512);
}

template <class First, class Second>
__global__ void dots(float *Out, const float *A, const float *B) {
  __shared__ Rows<float, DotSide, DotLength, First> Left;
  __shared__ Rows<float, DotSide, DotLength, Second> Right;
  const int X = threadIdx.x, Y = threadIdx.y;
  for (int K = X; K < DotLength; K += DotSide) {
    Left(Y, K) = A[(blockIdx.y * DotSide + Y) * DotLength + K];
    Right(Y, K) = B[(blockIdx.x * DotSide + Y) * DotLength + K];
  }
  __syncthreads();
  float Sum = 0;
  for (int K = 0; K < DotLength; ++K)
    Sum += Left(Y, K) * Right(X, K);
  Out[(blockIdx.y * DotSide + Y) * DotRows + blockIdx.x * DotSide + X] = Sum;
}

template <class Layout> __global__ void multiply(float *Out, const float *A, const float *B) {
  __shared__ float Left[32][32];
  __shared__ Rows<float, 32, 32, Layout> Right;
  const int X = threadIdx.x, Y = threadIdx.y, Column = blockIdx.x * 32, Row = blockIdx.y * 32;
  float Sum = 0;
  for (int Start = 0; Start < SmallSide; Start += 32) {
    Left[Y][X] = A[(Row + Y) * SmallSide + Start + X];
    Right(Y, X) = B[(Column + Y) * SmallSide + Start + X];
    __syncthreads();
    for (int K = 0; K < 32; ++K)
      Sum += Left[Y][K] * Right(X, K);
    __syncthreads();
  }
  Out[(Row + Y) * SmallSide + Column + X] = Sum;
}

template <class Layout>
__global__ void stencil(float *Out, const float *In, const float * /*Unused*/) {
  constexpr int Side = 16 + 2 * Radius;
  __shared__ Rows<float, Side, Side, Layout> Tile;
  const int Left = blockIdx.x * 16, Top = blockIdx.y * 16;
  for (int Y = threadIdx.y; Y < Side; Y += 16)
    for (int X = threadIdx.x; X < Side; X += 16)
      Tile(Y, X) = In[(Top + Y) % ImageSide * ImageSide + (Left + X) % ImageSide];
  __syncthreads();
  float Sum = 0;
  for (int Y = 0; Y <= 2 * Radius; ++Y)
    for (int X = 0; X <= 2 * Radius; ++X)
      Sum += Tile(threadIdx.y + Y, threadIdx.x + X) * float(1 + X + Y);
  Out[(Top + threadIdx.y) * ImageSide + Left + threadIdx.x] = Sum;
}

template <class Layout>
__global__ void fft(float2 *Out, const float2 *In, const float2 * /*Unused*/) {
  __shared__ Flat<float2, Layout> Points;
  const unsigned Own = threadIdx.x, First = blockIdx.x * 1024;
  for (unsigned At : {Own, Own + 512})
    Points(__brev(At) >> 22) = In[First + At];
  for (unsigned Half = 1; Half < 1024; Half *= 2) {
    __syncthreads();
    unsigned Within = Own % Half, At = 2 * Own - Within;
    float Sine = 0, Cosine = 0;
    __sincosf(-3.14159265F * float(Within) / float(Half), &Sine, &Cosine);
    float2 Even = Points(At), Odd = Points(At + Half);
    Odd = {fmaf(Odd.x, Cosine, -Odd.y * Sine), fmaf(Odd.x, Sine, Odd.y * Cosine)};
    Points(At) = {Even.x + Odd.x, Even.y + Odd.y};
    Points(At + Half) = {Even.x - Odd.x, Even.y - Odd.y};
  }
  __syncthreads();
  for (unsigned At : {Own, Own + 512})
    Out[First + At] = Points(At);
}

template <class Layout>
__global__ void sort(unsigned *Out, const unsigned *In, const unsigned * /*Unused*/) {
  __shared__ Flat<unsigned, Layout> Keys;
  const unsigned Own = threadIdx.x, First = blockIdx.x * 1024;
  for (unsigned At : {Own, Own + 512})
    Keys(At) = In[First + At];
  for (unsigned Size = 2; Size <= 1024; Size *= 2)
    for (unsigned Stride = Size / 2; Stride > 0; Stride /= 2) {
      __syncthreads();
      unsigned At = 2 * Own - (Own & (Stride - 1)), Low = Keys(At), High = Keys(At + Stride);
      if ((Low > High) == ((At & Size) == 0)) {
        Keys(At) = High;
        Keys(At + Stride) = Low;
      }
    }
  __syncthreads();
  for (unsigned At : {Own, Own + 512})
    Out[First + At] = Keys(At);
}

template <class First, class Second, int Unrolled = 1>
__global__ void __launch_bounds__(256) sgemm(float *Out, const float *A, const float *B) {
  __shared__ Rows<float, 16, 128, First> Left;
  __shared__ Rows<float, 16, 128, Second> Right;
  const unsigned Own = threadIdx.x, X = Own % 16 * 8, Y = Own / 16 * 8;
  const unsigned Column = blockIdx.x * 128, Row = blockIdx.y * 128;
  float Sums[8][8] = {};
  for (int Start = 0; Start < LargeSide; Start += 16) {
    for (unsigned At : {Own, Own + 256}) {
      auto Four =
          *reinterpret_cast<const float4 *>(&A[(Row + At / 4) * LargeSide + Start + At % 4 * 4]);
      Left(At % 4 * 4, At / 4) = Four.x;
      Left(At % 4 * 4 + 1, At / 4) = Four.y;
      Left(At % 4 * 4 + 2, At / 4) = Four.z;
      Left(At % 4 * 4 + 3, At / 4) = Four.w;
      *reinterpret_cast<float4 *>(&Right(At / 32, At % 32 * 4)) = *reinterpret_cast<const float4 *>(
          &B[(Start + At / 32) * LargeSide + Column + At % 32 * 4]);
    }
    __syncthreads();
#pragma unroll Unrolled
    for (int K = 0; K < 16; ++K)
      for (int I = 0; I < 8; ++I)
        for (int J = 0; J < 8; ++J)
          Sums[I][J] += (&Left(K, Y + I / 4 * 4))[I % 4] * (&Right(K, X + J / 4 * 4))[J % 4];
    __syncthreads();
  }
  for (int I = 0; I < 8; ++I)
    for (int J = 0; J < 8; ++J)
      Out[(Row + Y + I) * LargeSide + Column + X + J] = Sums[I][J];
}

template <int Pitch>
__global__ void __launch_bounds__(256) tensorGemm(float *Out, const half *A, const half *B) {
  namespace wmma = nvcuda::wmma;
  __shared__ __align__(32) half Left[128][Pitch];
  __shared__ __align__(32) half Right[128][Pitch];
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
      wmma::load_matrix_sync(Upper, &Left[Y][K], Pitch);
      wmma::load_matrix_sync(Lower, &Left[Y + 16][K], Pitch);
      for (int J = 0; J < 4; ++J) {
        wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> Factor;
        wmma::load_matrix_sync(Factor, &Right[X + 16 * J][K], Pitch);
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

template <class Item, int Side> void offerTransposes(Kernels &All, const char *Name) {
  constexpr int Word = sizeof(Item) < 4 ? 2 : 1;
  offer(All, Name, "hand pad", transpose<Item, Side, Padded<Word>>);
  offer(All, Name, "hand XOR", transpose<Item, Side, Swizzled<Word>>);
}

template <Line Chosen> void offerFlat(Kernels &All, const char *Variant) {
  offer(All, "scan", Variant, scan<Lines<Chosen>>);
  offer(All, "fft", Variant, fft<Lines<Chosen>>);
  offer(All, "sort", Variant, sort<Lines<Chosen>>);
}

template <class Layout> void offerRows(Kernels &All, const char *Variant) {
  offer(All, "histogram", Variant, histogram<Layout>);
  offer(All, "dots", Variant, dots<Padded<0>, Layout>);
  offer(All, "multiply-transposed", Variant, multiply<Layout>);
}

void offerAll(Kernels &All) {
  offerTransposes<float, 32>(All, "transpose-float-32");
  offerTransposes<float, 64>(All, "transpose-float-64");
  offerTransposes<double, 32>(All, "transpose-double-32");
  offerTransposes<short, 64>(All, "transpose-short-64");
  offerFlat<Line::Pad>(All, "hand pad");
  offerFlat<Line::PadTwice>(All, "hand pad twice");
  offerFlat<Line::Xor>(All, "hand XOR");
  offerFlat<Line::XorTwice>(All, "hand XOR twice");
  offerFlat<Line::Mirror>(All, "hand mirror");
  offerRows<Padded<1>>(All, "hand pad 1");
  offerRows<Padded<4>>(All, "hand pad 4");
  offerRows<Swizzled<4>>(All, "hand XOR 4");
  // In the products, ptxas gives this one too many registers to launch.
  offer(All, "histogram", "hand XOR 1", histogram<Swizzled<1>>);
  offer(All, "dots", "hand pad 4 and 4", dots<Padded<4>, Padded<4>>);
  offer(All, "dots", "hand pad 16 and 4", dots<Padded<16>, Padded<4>>);
  offer(All, "stencil", "hand pad 1", stencil<Padded<1>>);
  offer(All, "stencil", "hand pad 26", stencil<Padded<26>>);
  offer(All, "sgemm", "hand pad", sgemm<Padded<4>, Padded<0>>);
  offer(All, "sgemm", "hand pad and XOR", sgemm<Padded<4>, Interleaved>);
  offer(All, "sgemm", "hand XOR", sgemm<Swizzled<8, 4>, Interleaved>);
  offer(All, "sgemm", "hand pad, unrolled", sgemm<Padded<4>, Padded<0>, 16>);
  offer(All, "sgemm", "hand pad and XOR, unrolled", sgemm<Padded<4>, Interleaved, 16>);
  offer(All, "tensor-gemm", "hand pad 8", tensorGemm<72>);
  offer(All, "tensor-gemm", "hand pad 16", tensorGemm<80>);
}

} // namespace hand
