// Kernels of each pass, whose blocks only a run shows.
#ifndef SIDE
#define SIDE 32
#endif

extern "C" __global__ void unused(float *data) {
  __shared__ float idle[32][32];
  idle[threadIdx.y][threadIdx.x] = data[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  data[threadIdx.y * 32 + threadIdx.x] = idle[threadIdx.x][threadIdx.y];
}

extern "C" __global__ void transpose(float *data) {
  __shared__ float tile[SIDE][SIDE];
  tile[threadIdx.y][threadIdx.x] = data[threadIdx.y * SIDE + threadIdx.x];
  __syncthreads();
  data[threadIdx.y * SIDE + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

extern "C" __global__ void columns(float *out, const float *in) {
  const int at =
      (blockIdx.x * blockDim.x + threadIdx.x) * 4096 + blockIdx.y * blockDim.y + threadIdx.y;
  out[at] = in[at];
}

extern "C" __global__ void lookUp(int *out, const int *table, const int *keys) {
  out[threadIdx.x] = table[keys[threadIdx.x]];
}

void launchAll(dim3 block, float *data, int *numbers) {
  transpose<<<1, block>>>(data);
  columns<<<1, block>>>(data, data);
  lookUp<<<1, block>>>(numbers, numbers, numbers);
}
