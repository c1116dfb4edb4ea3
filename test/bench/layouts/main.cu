// Runs every variant of a kernel on the same input, checks the results, and times them.
#include "../Random.h"
#include "Kernels.h"

#include <cublas_v2.h>

namespace {

struct Grid {
  dim3 Blocks;
  dim3 Threads;
};

cublasHandle_t blas() {
  static cublasHandle_t Handle = nullptr;
  if (!Handle)
    expect(cublasCreate(&Handle) == CUBLAS_STATUS_SUCCESS, "cuBLAS");
  return Handle;
}

template <class Out, class In = Out> struct Problem {
  size_t Outputs;
  size_t Inputs = Outputs;
  float Bound = 1;
  std::function<void(Out *, const In *, const In *)> Library = {};
  bool IsCopy = false;

  void run(const std::string &Name, Grid Shape) const {
    DeviceArray<In> First = randomArray<In>(Inputs, Bound),
                    Second = randomArray<In>(Inputs, Bound / 2);
    DeviceArray<Out> Result(Outputs);
    Kernels All;
    original::offerAll(All, "original");
    rewritten::offerAll(All, "warpfit");
    hand::offerAll(All);
    original::offerPitched(All, "original");
    rewritten::offerPitched(All, "warpfit");
    hand::offerPitched(All, "hand tuned");
    original::offerStrided(All, "original");
    rewritten::offerStrided(All, "warpfit");
    hand::offerStrided(All, "hand tuned");

    std::vector<Variant> Variants;
    for (auto [Each, End] = All.equal_range(Name); Each != End; ++Each)
      Variants.push_back({Each->second.first, [&, Start = Each->second.second] {
                            Start(Shape.Blocks, Shape.Threads, {Result.data()}, {First.data()},
                                  {Second.data()});
                            require(cudaGetLastError());
                          }});
    std::vector<Out> Expected = resultOf(Variants.front().Step, Result);
    for (const Variant &Each : Variants)
      expect(haveSameBits(Expected, resultOf(Each.Step, Result)), Each.Name);
    if (Library) {
      Variants.push_back(
          {"vendor cuBLAS", [&] { Library(Result.data(), First.data(), Second.data()); }});
      std::vector<Out> Actual = resultOf(Variants.back().Step, Result);
      expect(areClose({Expected.begin(), Expected.end()}, {Actual.begin(), Actual.end()}),
             "cuBLAS");
    }
    if (IsCopy)
      Variants.push_back({"limit copy", [&] {
                            cudaMemcpyAsync(Result.data(), First.data(), Result.bytes(),
                                            cudaMemcpyDeviceToDevice);
                          }});
    Row().measure(10, Variants);
  }
};

template <class Item> void transpose(const std::string &Name, int Side) {
  constexpr int N = TransposeSide;
  Problem<Item> Data{size_t(N) * N, size_t(N) * N, 30000};
  if constexpr (std::is_floating_point_v<Item>)
    Data.Library = [](Item *Out, const Item *In, const Item * /*Unused*/) {
      const Item One = 1, Zero = 0;
      auto Add =
          std::get<std::is_same_v<Item, double> ? 1 : 0>(std::pair(&cublasSgeam, &cublasDgeam));
      Add(blas(), CUBLAS_OP_T, CUBLAS_OP_N, N, N, &One, In, N, &Zero, Out, N, Out, N);
    };
  Data.IsCopy = true;
  Data.run(Name, {dim3(N / Side, N / Side), dim3(32, 8)});
}

/// Out = A times B, or times B transposed, with every matrix by rows.
template <class In>
void multiply(const std::string &Name, int Side, int Depth, bool IsTransposed, int Tile,
              dim3 Threads) {
  Problem<float, In> Data{size_t(Side) * Side, size_t(Side) * Depth};
  Data.Library = [=](float *Out, const In *A, const In *B) {
    const float One = 1, Zero = 0;
    cudaDataType Type = std::is_same_v<In, half> ? CUDA_R_16F : CUDA_R_32F;
    cublasGemmEx(blas(), IsTransposed ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, Side, Side, Depth,
                 &One, B, Type, IsTransposed ? Depth : Side, A, Type, Depth, &Zero, Out, CUDA_R_32F,
                 Side, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  };
  Data.run(Name, {dim3(Side / Tile, Side / Tile), Threads});
}

template <class Item> void streamThrough(const std::string &Name, Grid Shape, float Bound) {
  Problem<Item>{Items, Items, Bound, {}, /*IsCopy=*/true}.run(Name, Shape);
}

void copySquare(const std::string &Name) {
  constexpr size_t Cells = size_t(LargeSide) * LargeSide;
  Problem<float>{Cells, Cells, 1, {}, /*IsCopy=*/true}.run(
      Name, {dim3(LargeSide / 32, LargeSide / 8), dim3(32, 8)});
}

} // namespace

int main(int Count, char **Words) {
  std::string Name = Count > 1 ? Words[1] : "";
  constexpr float Keys = 1 << 24;
  runNamed(
      {{"transpose-float-32", [&] { transpose<float>(Name, 32); }},
       {"transpose-float-64", [&] { transpose<float>(Name, 64); }},
       {"transpose-double-32", [&] { transpose<double>(Name, 32); }},
       {"transpose-short-64", [&] { transpose<short>(Name, 64); }},
       {"histogram",
        [&] { Problem<unsigned>{Items / 32, Items, Keys}.run(Name, {Items / 4096, 128}); }},
       {"scan", [&] { streamThrough<unsigned>(Name, {Items / 1024, 512}, Keys); }},
       {"dots",
        [&] { multiply<float>(Name, DotRows, DotLength, true, DotSide, dim3(DotSide, DotSide)); }},
       {"multiply-transposed",
        [&] { multiply<float>(Name, SmallSide, SmallSide, true, 32, dim3(32, 32)); }},
       {"multiply", [&] { multiply<float>(Name, SmallSide, SmallSide, false, 32, dim3(32, 32)); }},
       {"stencil",
        [&] {
          streamThrough<float>(Name, {dim3(ImageSide / 16, ImageSide / 16), dim3(16, 16)}, 1);
        }},
       {"fft", [&] { streamThrough<float>(Name, {Items / 2048, 512}, 1); }},
       {"sort", [&] { streamThrough<unsigned>(Name, {Items / 1024, 512}, Keys); }},
       {"sgemm", [&] { multiply<float>(Name, LargeSide, LargeSide, false, 128, 256); }},
       {"tensor-gemm", [&] { multiply<half>(Name, LargeSide, LargeSide, true, 128, 256); }},
       {"row-filter",
        [&] {
          streamThrough<float>(Name, {dim3(ImageSide / 128, ImageSide / 4), dim3(16, 4)}, 1);
        }},
       {"column-filter",
        [&] {
          streamThrough<float>(Name, {dim3(ImageSide / 16, ImageSide / 64), dim3(16, 8)}, 1);
        }},
       {"edit-distance",
        [&] { Problem<unsigned>{Items / 16, Items, 4}.run(Name, {Items / 256, 16}); }},
       {"derivative", [&] { streamThrough<double>(Name, {Items / 4096, dim3(16, 16)}, 1); }},
       {"nearest", [&] { Problem<float>{Items / 256, Items}.run(Name, {1024, dim3(16, 16)}); }},
       {"private-tables",
        [&] { Problem<unsigned>{Items / 128, Items, Keys}.run(Name, {4096, 128}); }},
       {"cube-stencil",
        [&] {
          constexpr int Blocks = CubeSide / 8;
          Problem<float>{Items}.run(Name, {dim3(Blocks, Blocks, Blocks), dim3(8, 8, 8)});
        }},
       {"long-scan", [&] { streamThrough<short>(Name, {2048, 1024}, 8); }},
       {"byte-maximum",
        [&] {
          streamThrough<unsigned>(Name, {dim3(ImageSide / 16, ImageSide / 4), dim3(16, 4)}, Keys);
        }},
       {"strided-transpose", [&] { copySquare(Name); }},
       {"strided-product",
        [&] { multiply<float>(Name, StridedSide, StridedSide, false, 32, dim3(32, 32)); }},
       {"strided-stencil", [&] { copySquare(Name); }},
       {"strided-dots",
        [&] {
          Problem<float>{Items / StridedSide, Items}.run(Name, {Items / StridedSide / 256, 256});
        }},
       {"strided-sums", [&] { streamThrough<float>(Name, {Items / StridedSide / 256, 256}, 1); }}},
      Count, Words);
}
