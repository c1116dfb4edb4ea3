// A loop that would round differently stays as it is, and the kernel's other loops are widened.
// RUN: %rewrite --any-gain --passes strides -- %flags
// RUN: %code %t.cu | FileCheck %s

// CHECK-LABEL: void softmax(
// CHECK: walk<
// CHECK: for (int k = 0; k < width; ++k)
// CHECK-NEXT: decayed = (decayed + row[k]) * rate;
// CHECK: walk<
__global__ void softmax(float *out, const float *in, float rate, int width) {
  const float *row = in + threadIdx.x * width;
  float most = 0, decayed = 0, sum = 0;
  for (int k = 0; k < width; ++k)
    most = fmaxf(most, row[k]);
  for (int k = 0; k < width; ++k)
    decayed = (decayed + row[k]) * rate;
  for (int k = 0; k < width; ++k) {
    float weight = expf(row[k] - most);
    out[threadIdx.x * width + k] = weight;
    sum += weight;
  }
  out[threadIdx.x * width] = sum / decayed;
}

// An element that fills no vector stays in memory, and costs other instantiations nothing.
// CHECK-LABEL: void copy(
// CHECK-NEXT: walk<
template <class T> __global__ void copy(T *out, const T *in, int width) {
  for (int k = 0; k < width; ++k)
    out[threadIdx.x * width + k] = in[threadIdx.x * width + k];
}
template __global__ void copy(float *, const float *, int);
template __global__ void copy(float3 *, const float3 *, int);
