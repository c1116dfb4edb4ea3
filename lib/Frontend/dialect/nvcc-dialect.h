// Clang reads this before the user's source, to close the gaps between its CUDA and nvcc's.
#pragma clang system_header

#include WARPFIT_CUDA_H

// Clang's operator new needs these before the C++ library is first included.
extern "C" __attribute__((device)) void *malloc(decltype(sizeof(0))) noexcept;
extern "C" __attribute__((device)) void free(void *) noexcept;

#include <__clang_cuda_runtime_wrapper.h>

// nvcc includes these in every source.
#include <assert.h>
#include <stdio.h>
#include <time.h>

// Code that asks which compiler it has must get the answer that it gets from nvcc.
#undef __clang__
#undef __CUDA__
#undef __NVPTX__
#undef __CUDACC__
#define __CUDACC__ 1

// See runtime/include/warpfit/inline.h.
#define WARPFIT_PARSING 1

// nvcc declares min and max for the host too.
template <class A, class B>
__host__ auto min(A First, B Second) -> decltype(+(First < Second ? First : Second));
template <class A, class B>
__host__ auto max(A First, B Second) -> decltype(+(First < Second ? First : Second));
