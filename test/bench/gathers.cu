// gathers [NAME...]: times plain gathering kernels with the runtime and without it, in one process.
// The gathered array changes before every launch, and the two outputs must have the same bits.
#include "Neighbours.h"

#include <warpfit/runtime.h>

#include <cstring>
#include <functional>
#include <string>

__global__ void force(float4 *__restrict__ Out, const float4 *__restrict__ Points,
                      const int *__restrict__ List, int Count, int PerPoint) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I >= Count)
    return;
  float4 Own = Points[I], Sum = make_float4(0, 0, 0, 0);
  for (int Each = 0; Each < PerPoint; ++Each) {
    float4 Other = Points[List[Each * Count + I]];
    float DX = Own.x - Other.x, DY = Own.y - Other.y, DZ = Own.z - Other.z;
    float Squared = DX * DX + DY * DY + DZ * DZ;
    if (Squared < 1) {
      float Inverse = 1 / (Squared + 0.01F), Sixth = Inverse * Inverse * Inverse;
      float Scale = Inverse * Sixth * (1.5F * Sixth - 2);
      Sum.x += DX * Scale;
      Sum.y += DY * Scale;
      Sum.z += DZ * Scale;
    }
  }
  Out[I] = Sum;
}

/// With many rounds, arithmetic hides the gathers, so a plan that looks promising cannot win.
template <int Rounds>
__global__ void mesh(float *Out, const float *Values, const int *List, int Count, int PerPoint) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I >= Count)
    return;
  float Sum = Values[I];
  for (int Each = 0; Each < PerPoint; ++Each)
    Sum += Values[List[Each * Count + I]];
  for (int Each = 0; Each < Rounds; ++Each)
    Sum = fmaf(Sum, 0.999F, 0.01F);
  Out[I] = Sum;
}

__global__ void lookUp(float *Out, const float *Table, const int *Keys, int Count) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Count)
    Out[I] = 2 * Table[Keys[I]];
}

__global__ void randomize(float *Values, int *Keys, unsigned Bound, int Count) {
  int I = threadNumber();
  if (Values && I < Count)
    Values[I] = randomFraction(I);
  if (Keys && I < Count)
    Keys[I] = int(randomBits(I) % Bound);
}

__global__ void flipLastBit(void *Word) { *static_cast<int *>(Word) ^= 1; }

namespace {

constexpr int Million = 1 << 20;

struct Workload {
  /// Changes the input, before each launch.
  std::function<void()> Change;
  std::function<void()> Original;
  std::function<void()> Rewritten;
  int Launches = 1000;
};

template <class Item> void compare(const Workload &Kernel, const DeviceArray<Item> &Out) {
  auto StepOf = [&](const std::function<void()> &Launch) {
    return [&] {
      Kernel.Change();
      Launch();
    };
  };
  timeOf(3, StepOf(Kernel.Original));
  double Before = timeOf(Kernel.Launches, StepOf(Kernel.Original));
  double After = timeOf(Kernel.Launches, StepOf(Kernel.Rewritten));
  int PerBatch = std::max(Kernel.Launches / 50, 1);
  double SteadyBefore = steadyTimeOf(PerBatch, StepOf(Kernel.Original));
  double SteadyAfter = steadyTimeOf(PerBatch, StepOf(Kernel.Rewritten));

  std::vector<Item> Actual = Out.download();
  require(cudaMemset(Out.data(), 0, Out.bytes()));
  Kernel.Original();
  bool IsSame = std::memcmp(Actual.data(), Out.download().data(), Out.bytes()) == 0;
  std::printf("%9.1f %9.1f %7.2fx %7.2fx  %s\n", SteadyBefore, SteadyAfter,
              SteadyBefore / SteadyAfter, Before / After, IsSame ? "same" : "DIFFERENT");
  if (!IsSame)
    std::exit(1);
}

/// `Adjust` may change what the workload does.
using Adjustment = std::function<void(Neighbours &, Workload &)>;

void runForce(int Count, const Adjustment &Adjust = {}) {
  Neighbours Near(Count, 64);
  DeviceArray<float4> Out(Count);
  Workload Kernel = {[&] { flipLastBit<<<1, 1>>>(Near.Points.data()); },
                     [&] {
                       // warpfit: off
                       force<<<blocksFor(Count), BlockThreads>>>(
                           Out.data(), Near.Points.data(), Near.List.data(), Count, Near.PerPoint);
                     },
                     [&] {
                       force<<<blocksFor(Count), BlockThreads>>>(
                           Out.data(), Near.Points.data(), Near.List.data(), Count, Near.PerPoint);
                     }};
  if (Adjust)
    Adjust(Near, Kernel);
  compare(Kernel, Out);
}

template <int Rounds = 0> void runMesh(int Count, int PerPoint, const Adjustment &Adjust = {}) {
  Neighbours Near(Count, PerPoint);
  DeviceArray<float> Values(Count), Out(Count);
  randomize<<<blocksFor(Count), BlockThreads>>>(Values.data(), nullptr, 0, Count);
  Workload Kernel = {[&] { flipLastBit<<<1, 1>>>(Values.data() + (Count / 2)); },
                     [&] {
                       // warpfit: off
                       mesh<Rounds><<<blocksFor(Count), BlockThreads>>>(
                           Out.data(), Values.data(), Near.List.data(), Count, PerPoint);
                     },
                     [&] {
                       mesh<Rounds><<<blocksFor(Count), BlockThreads>>>(
                           Out.data(), Values.data(), Near.List.data(), Count, PerPoint);
                     }};
  if (Adjust)
    Adjust(Near, Kernel);
  compare(Kernel, Out);
}

void runTable(int Count, int Length, bool Changes, int Launches = 1000) {
  DeviceArray<float> Table(Length), Out(Count);
  DeviceArray<int> Keys(Count);
  randomize<<<blocksFor(Length), BlockThreads>>>(Table.data(), nullptr, 0, Length);
  randomize<<<blocksFor(Count), BlockThreads>>>(nullptr, Keys.data(), Length, Count);
  compare(
      {[&] {
         if (Changes)
           flipLastBit<<<1, 1>>>(Table.data() + (Length / 2));
       },
       [&] {
         // warpfit: off
         lookUp<<<blocksFor(Count), BlockThreads>>>(Out.data(), Table.data(), Keys.data(), Count);
       },
       [&] {
         lookUp<<<blocksFor(Count), BlockThreads>>>(Out.data(), Table.data(), Keys.data(), Count);
       },
       Launches},
      Out);
}

void sortIds(Neighbours &Near, Workload & /*Kernel*/) { Near.sort(); }

void shorten(Neighbours & /*Near*/, Workload &Kernel) { Kernel.Launches = 3; }

void changeIndices(Neighbours &Near, Workload &Kernel) {
  Kernel.Change = [&] { flipLastBit<<<1, 1>>>(Near.List.data()); };
}

/// The points drift, and the lists follow every 50 steps. Two lists made in advance take turns, so
/// that making them is not timed.
void rebuildLists(Neighbours &Near, Workload &Kernel) {
  auto Lists = std::make_shared<DeviceArray<int>>(2 * Near.List.size());
  for (size_t Each : {0, 1}) {
    movePoints<<<blocksFor(Near.Count), BlockThreads>>>(Near.Points.data(), Near.Count, 0.2F, Each);
    Near.rebuild();
    require(cudaMemcpy(Lists->data() + (Each * Near.List.size()), Near.List.data(),
                       Near.List.bytes(), cudaMemcpyDeviceToDevice));
  }
  Kernel.Change = [&Near, Lists, Step = 0, Move = Kernel.Change]() mutable {
    Move();
    if (++Step % 50 == 0)
      cudaMemcpyAsync(Near.List.data(), Lists->data() + (Step / 50 % 2 * Near.List.size()),
                      Near.List.bytes(), cudaMemcpyDeviceToDevice);
  };
}

} // namespace

int main(int Words, char **Wanted) {
  const std::vector<std::pair<std::string, std::function<void()>>> All = {
      {"force-4M", [] { runForce(4 * Million); }},
      {"force-1M", [] { runForce(Million); }},
      {"mesh-4M", [] { runMesh(4 * Million, 16); }},
      {"mesh-16M", [] { runMesh(16 * Million, 6); }},
      {"force-256K", [] { runForce(Million / 4); }},
      {"mesh-1M", [] { runMesh(Million, 16); }},
      {"table-1024MB", [] { runTable(64 * Million, 256 * Million, true); }},
      {"table-128MB", [] { runTable(64 * Million, 32 * Million, true); }},
      {"table-64MB", [] { runTable(64 * Million, 16 * Million, true); }},
      {"table-64MB-constant", [] { runTable(64 * Million, 16 * Million, false); }},
      {"table-4MB", [] { runTable(64 * Million, Million, true); }},
      {"force-4M-rebuilt", [] { runForce(4 * Million, rebuildLists); }},
      {"force-4M-sorted", [] { runForce(4 * Million, sortIds); }},
      {"mesh-4M-sorted", [] { runMesh(4 * Million, 16, sortIds); }},
      {"mesh-4M-busy", [] { runMesh<4000>(4 * Million, 16); }},
      {"force-4M-new-indices", [] { runForce(4 * Million, changeIndices); }},
      {"force-4M-3-launches", [] { runForce(4 * Million, shorten); }},
      {"tiny", [] { runTable(32, 32, false, 100'000); }}};
  std::printf("%-22s %9s %9s %8s %8s\n", "us a launch", "original", "warpfit", "steady", "whole");
  for (const auto &[Name, Run] : All)
    if (Words == 1 || std::find(Wanted, Wanted + Words, Name) != Wanted + Words) {
      std::printf("%-22s ", Name.c_str());
      Run();
      std::fflush(stdout);
      warpfit::releaseMemory();
    }
}
