// The sizes of the layout benchmarks, and the launches of their kernels.
#pragma once

#include <cuda_fp16.h>

#include <functional>
#include <map>
#include <string>

constexpr int TransposeSide = 8192;
constexpr int Items = 1 << 26;
constexpr int ImageSide = 8192;
constexpr int Radius = 3;
constexpr int SmallSide = 2048;
constexpr int LargeSide = 4096;
constexpr int DotRows = 4096;
constexpr int DotLength = 128;
constexpr int DotSide = 16;
constexpr int CubeSide = 256;
constexpr int StridedSide = 1024;

struct AnyArray {
  void *Address;
  template <class Item> operator Item *() const { return static_cast<Item *>(Address); }
};

/// Every kernel takes an output and two inputs, of which it may ignore the second.
using Launch = std::function<void(dim3 Blocks, dim3 Threads, AnyArray, AnyArray, AnyArray)>;
using Kernels = std::multimap<std::string, std::pair<std::string, Launch>>;

/// The source shows no launch of such a kernel, so no proof knows its block.
template <class Out, class In>
void offer(Kernels &All, const char *Workload, const char *Variant,
           void (*Kernel)(Out *, const In *, const In *)) {
  auto Start = [=](dim3 Blocks, dim3 Threads, AnyArray Result, AnyArray First, AnyArray Second) {
    void *Arguments[] = {&Result, &First, &Second};
    cudaLaunchKernel(Kernel, Blocks, Threads, Arguments);
  };
  All.insert({Workload, {Variant, Start}});
}

/// `untuned.cu`, `pitched.cu` and `strided.cu` are built by nvcc for `original`, and by warpfit-nvcc
/// for `rewritten`. A third build of the last two is for `hand`.
namespace original {
void offerAll(Kernels &All, const char *Variant);
void offerPitched(Kernels &All, const char *Variant);
void offerStrided(Kernels &All, const char *Variant);
} // namespace original
namespace rewritten {
void offerAll(Kernels &All, const char *Variant);
void offerPitched(Kernels &All, const char *Variant);
void offerStrided(Kernels &All, const char *Variant);
} // namespace rewritten
namespace hand {
void offerAll(Kernels &All);
void offerPitched(Kernels &All, const char *Variant);
void offerStrided(Kernels &All, const char *Variant);
} // namespace hand
