// Clang's own headers include this one, and a toolkit need not have cuRAND.
#pragma clang system_header

#if __has_include_next(<curand_mtgp32_kernel.h>)
#include_next <curand_mtgp32_kernel.h>
#endif
