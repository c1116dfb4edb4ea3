// Launches that take some following. None of these blocks has to be assumed.
// RUN: warpfit check %s --any-gain -- %flags \
// RUN:   | FileCheck %s --implicit-check-not=assuming --implicit-check-not=warning:

#define TRANSPOSE(name)                                                                            \
  __global__ void name(int *out, int pitch) {                                                      \
    extern __shared__ int tile[];                                                                  \
    tile[threadIdx.x * pitch + threadIdx.y] = 1;                                                   \
    __syncthreads();                                                                               \
    out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.y * pitch + threadIdx.x];                 \
  }

// CHECK: warning: 32-way bank conflict writing 'tile' in 'inVariable'
TRANSPOSE(inVariable)
// CHECK: warning: 32-way bank conflict writing 'tile' in 'fromSettings'
TRANSPOSE(fromSettings)
// CHECK: warning: 32-way bank conflict writing 'tile' in 'inLambda'
TRANSPOSE(inLambda)
// CHECK: warning: {{16|32}}-way bank conflict writing 'tile' in 'twoPitches'
TRANSPOSE(twoPitches)

template <int Side> __global__ void square(int *out) {
  __shared__ int cells[Side * Side];
  cells[threadIdx.y * Side + threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.y * Side + threadIdx.x] = cells[threadIdx.y * Side + (threadIdx.x ^ 1)];
}

struct Settings {
  int side = 32;
};

void launch(int *out, int side) {
  auto kernel = inVariable;
  kernel<<<1, dim3(32, 32), 4096>>>(out, 32);

  Settings settings;
  fromSettings<<<1, dim3(settings.side, settings.side), 4096>>>(out, settings.side);

  dim3 block(32, 32);
  [&] { inLambda<<<1, block, 4096>>>(out, 32); }();

  for (int pitch = 16; pitch <= 32; pitch *= 2)
    twoPitches<<<1, dim3(32, 16), 4096>>>(out, pitch == 16 ? 16 : 32);

  switch (side) {
  case 8:
    square<8><<<1, dim3(side, side)>>>(out);
    break;
  case 16:
    square<16><<<1, dim3(side, side)>>>(out);
    break;
  default:
    break;
  }
}
