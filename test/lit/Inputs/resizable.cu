// A transpose whose sizes a build can change.

#include "tiles.h"

#ifndef WIDTH
#define WIDTH 32
#endif
#ifndef ELEMENT
#define ELEMENT float
#endif

__global__ void transpose(ELEMENT *out, const ELEMENT *in) {
  __shared__ ELEMENT tile[32][WIDTH];
  BY_ROWS(tile[y][x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = tile[y][x]);
}

int main() { SHOW(ELEMENT, transpose, 32); }
