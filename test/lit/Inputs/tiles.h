// The two halves of a test kernel for a block of one warp and a tile of 32 by 32.
#pragma once

#include "harness.h"

/// Runs `statement` for each element (y, x), a row at a time, and then waits for the block.
#define BY_ROWS(statement)                                                                         \
  for (int y = 0, x = threadIdx.x; y < 32; ++y) {                                                  \
    statement;                                                                                     \
  }                                                                                                \
  __syncthreads()

/// The same, a column at a time.
#define BY_COLUMNS(statement)                                                                      \
  _Pragma("unroll 1") for (int x = 0, y = threadIdx.x; x < 32; ++x) { statement; }                 \
  __syncthreads()
