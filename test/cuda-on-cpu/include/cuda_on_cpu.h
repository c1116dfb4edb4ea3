// CUDA C++ for the CPU, included before every source. The host API is the toolkit's own header.
#pragma once

#include <cuda_runtime.h>

// The translator looks for __global__ and __shared__, so they must survive the preprocessor.
#undef __global__
#undef __shared__
#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __forceinline__
#define __forceinline__ inline

#include "cuda_on_cpu/atomics.h"
#include "cuda_on_cpu/launch.h"
#include "cuda_on_cpu/math.h"
#include "cuda_on_cpu/warp.h"

#include <cassert>
#include <cstdio>

#define __CUDACC__ 1
#define __CUDA_ARCH__ CUDA_ON_CPU_ARCH
