// Where block shapes come from. Only a shape of 32 by 8 gives 1056 wavefronts with nothing assumed.
// RUN: warpfit check %s -- %flags | FileCheck %s --implicit-check-not=assuming

template <int Source> __device__ void flip(float *data) {
  __shared__ float tile[32][32];
  for (int y = threadIdx.y; y < 32; y += 8)
    tile[y][threadIdx.x] = data[y * 32 + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8)
    data[y * 32 + threadIdx.x] = tile[threadIdx.x][y];
}

// CHECK: in 'annotated'
// CHECK-NEXT: from 1056 to 64
// warpfit: block(32, 8)
__global__ void annotated(float *data) { flip<0>(data); }

// CHECK: in 'fromMembers'
// CHECK-NEXT: from 1056 to 64
__global__ void fromMembers(float *data) { flip<1>(data); }

// CHECK: in 'throughFunctions'
// CHECK-NEXT: from 1056 to 64
__global__ void throughFunctions(float *data) { flip<2>(data); }

// CHECK: in 'throughTheApi'
// CHECK-NEXT: from 1056 to 64
__global__ void throughTheApi(float *data) { flip<3>(data); }

// CHECK: in 'unseen'
// CHECK: assuming blocks of 32x8x1; say otherwise
__global__ void __launch_bounds__(256) unseen(float *data) { flip<4>(data); }

template <int Width> dim3 shapeOf(int threads) { return dim3(Width, threads / Width); }

static void launch(float *data, const dim3 &block) { throughFunctions<<<1, block>>>(data); }

void launchAll(float *data) {
  dim3 block;
  block.x = 32;
  block.y = 8;
  fromMembers<<<1, block>>>(data);
  launch(data, shapeOf<32>(256));
  void *arguments[] = {static_cast<void *>(&data)};
  cudaLaunchKernel((const void *)throughTheApi, 1, dim3(32, 8), arguments, 0, nullptr);
}
