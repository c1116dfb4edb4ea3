// The sizes of the layout benchmarks, and their kernels as plain function pointers.
#pragma once

#include <cuda_fp16.h>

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

/// Every kernel takes an output and two inputs, of which it may ignore the second.
using Kernels = std::multimap<std::string, std::pair<std::string, const void *>>;

template <class Out, class In>
void offer(Kernels &All, const char *Workload, const char *Variant,
           void (*Kernel)(Out *, const In *, const In *)) {
  All.insert({Workload, {Variant, reinterpret_cast<const void *>(Kernel)}});
}

/// `untuned.cu` is built twice: by nvcc for `original`, and by warpfit-nvcc for `rewritten`.
namespace original {
void offerAll(Kernels &All, const char *Variant);
} // namespace original
namespace rewritten {
void offerAll(Kernels &All, const char *Variant);
} // namespace rewritten
namespace hand {
void offerAll(Kernels &All);
} // namespace hand
