// A use in code that this source does not instantiate has not been proved, so no fix is stored.
// RUN: warpfit check %s --any-gain -- %flags -std=c++17 | FileCheck %s
// RUN: cp %s %t.cu && warpfit rewrite %t.cu -i --any-gain -- %flags -std=c++17 && cmp %s %t.cu

// The first release declined such an array, and its reports still say so.
// RUN: warpfit check %s --step-limit 1 --format json -- %flags -std=c++17 \
// RUN:   | sed 's/"step-limit"/"unseen-use"/' > %t.json
// RUN: warpfit report %t.json | grep -F '[unseen-use]'

#include "tiles.h"

template <bool Flattens> __global__ void transpose(int *out, const int *in) {
  // CHECK: it is not stored, since 'tile' is used in code that is not instantiated
  __shared__ int tile[32][32];
  BY_ROWS(tile[y][x] = in[y * 32 + x]);
  if constexpr (Flattens)
    out[1024] = (&tile[0][0])[40];
  BY_COLUMNS(out[x * 32 + y] = tile[y][x]);
}

int main() { SHOW(int, transpose<false>, 32); }
