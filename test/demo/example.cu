// A transpose with a bank conflict and a table lookup with random reads. Checks and times both.
// With --small, the sizes suit the CPU runner and nothing is timed.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

constexpr int Tile = 32, BlockRows = 8;

__global__ void transpose(float *Out, const float *In, int Side) {
  __shared__ float Staged[Tile][Tile];
  int X = blockIdx.x * Tile, Y = blockIdx.y * Tile;
  for (int Row = 0; Row < Tile; Row += BlockRows)
    Staged[threadIdx.y + Row][threadIdx.x] = In[(Y + threadIdx.y + Row) * Side + X + threadIdx.x];
  __syncthreads();
  for (int Row = 0; Row < Tile; Row += BlockRows)
    Out[(X + threadIdx.y + Row) * Side + Y + threadIdx.x] = Staged[threadIdx.x][threadIdx.y + Row];
}

__global__ void lookUp(float *Out, const float *Table, const int *Keys, int Count) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Count)
    Out[I] = 2 * Table[Keys[I]];
}

template <class Item> Item *toDevice(const std::vector<Item> &Values) {
  Item *Device = nullptr;
  cudaMalloc(&Device, Values.size() * sizeof(Item));
  cudaMemcpy(Device, Values.data(), Values.size() * sizeof(Item), cudaMemcpyHostToDevice);
  return Device;
}

/// The median time of a launch in microseconds, over batches that follow as many warm-up launches.
template <class Work> float timeOf(Work Launch) {
  constexpr int Batches = 11, PerBatch = 10;
  cudaEvent_t Start = nullptr, Stop = nullptr;
  cudaEventCreate(&Start);
  cudaEventCreate(&Stop);
  std::vector<float> Times(2 * Batches);
  for (float &Time : Times) {
    cudaEventRecord(Start);
    for (int Each = 0; Each < PerBatch; ++Each)
      Launch();
    cudaEventRecord(Stop);
    cudaEventSynchronize(Stop);
    cudaEventElapsedTime(&Time, Start, Stop);
  }
  std::sort(Times.begin() + Batches, Times.end());
  return Times[Batches + Batches / 2] * 1000 / PerBatch;
}

template <class Work, class Answer>
void run(const char *Name, bool IsTimed, const float *Out, int Count, Work Launch,
         Answer Expected) {
  for (int Each = 0; Each < 4; ++Each)
    Launch();
  float Time = IsTimed ? timeOf(Launch) : 0;
  std::vector<float> Result(Count);
  bool IsRight =
      cudaMemcpy(Result.data(), Out, Count * sizeof(float), cudaMemcpyDeviceToHost) == cudaSuccess;
  for (int At = 0; At < Count; ++At)
    IsRight &= Result[At] == Expected(At);
  std::printf("  %-10s %s", Name, IsRight ? "right results" : "WRONG RESULTS");
  std::printf(IsTimed ? ", %.0f us\n" : "\n", Time);
  if (!IsRight)
    std::exit(1);
}

int main(int Words, char **) {
  const bool IsTimed = Words == 1;
  const int Side = IsTimed ? 8192 : 128, Count = Side * Side;
  std::minstd_rand Random(Side);
  std::vector<float> Matrix(Count), Table(Count / 4);
  std::vector<int> Keys(Count);
  std::generate(Matrix.begin(), Matrix.end(), [&] { return float(Random() % 1000000); });
  std::iota(Table.begin(), Table.end(), 0.0F);
  std::generate(Keys.begin(), Keys.end(), [&] { return int(Random() % Table.size()); });
  float *Out = toDevice(Matrix), *DeviceMatrix = toDevice(Matrix), *DeviceTable = toDevice(Table);
  int *DeviceKeys = toDevice(Keys);

  run(
      "transpose", IsTimed, Out, Count,
      [&] {
        transpose<<<dim3(Side / Tile, Side / Tile), dim3(Tile, BlockRows)>>>(Out, DeviceMatrix,
                                                                             Side);
      },
      [&](int At) { return Matrix[At % Side * Side + At / Side]; });
  run(
      "lookUp", IsTimed, Out, Count,
      [&] { lookUp<<<(Count + 255) / 256, 256>>>(Out, DeviceTable, DeviceKeys, Count); },
      [&](int At) { return 2 * Table[Keys[At]]; });
}
