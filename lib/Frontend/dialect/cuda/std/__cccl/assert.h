// Under NDEBUG, CCCL declares __assert_fail in nvcc's way, which clashes with Clang's declaration.
#pragma clang system_header

#define __assert_fail __cccl_assert_fail
#include_next <cuda/std/__cccl/assert.h>
#undef __assert_fail
