// Portability layers run a lambda or a functor under one generic kernel.
// RUN: %rewrite -- %flags --extended-lambda -Werror all-warnings 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='left alone'
// RUN: same-results %s %t.cu --planned %flags --extended-lambda
// RUN: nvcc -c %t.cu -o %t.o %flags --extended-lambda -std=c++14 $(warpfit --cflags) \
// RUN:   -Werror all-warnings -Xcompiler -Wall,-Wextra,-Wno-comment,-Werror

#include "harness.h"

#define LAMBDA [=] __device__

template <class Body> __global__ void runEach(int count, Body body) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    body(i);
}

template <class Body> void forAll(int count, Body body) {
  runEach<<<(count + 63) / 64, 64>>>(count, body);
}

template <class Task> __global__ void runTask(Task task) { task(); }

/// The user's lambda is captured by another one, which finds the index.
template <class Body> void forAllNested(int count, Body body) {
  runTask<<<(count + 63) / 64, 64>>>([=] __device__() {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
      body(i);
  });
}

template <class Item> struct View {
  Item *data;
  __device__ Item &operator()(int at) const { return data[at]; }
  __device__ Item &operator[](int at) const { return data[at]; }
};

struct Functor {
  int *out;
  const int *byFunctor, *keys;
  // CHECK-DAG: access to 'body.byFunctor' in 'runEach<Functor>'
  __device__ void operator()(int i) const { out[i] += byFunctor[keys[i]]; }
};

int main() {
  int *out = deviceArray<int>(), *keys = deviceArray<int>(Items, 2000);
  int *first = deviceArray<int>(), *second = deviceArray<int>(Items, 50, 3);
  int *inMacro = second, *nested = first;
  const View<int> viewed{first}, viewedKeys{keys}, viewedOut{out};
  for (int round = 0; round < 5; ++round) {
    randomize(first, Items, 5000, round);
    const char small = char(round);
    // CHECK-DAG: [[@LINE+1]]:{{.*}} access to '{{.*}}.first'
    forAll(1000, [=] __device__(int i) { out[i] += small * first[keys[i]]; });
    // The captures come in another order than in the one above.
    // CHECK-DAG: [[@LINE+1]]:{{.*}} access to '{{.*}}.second'
    forAll(900, [=] __host__ __device__(int i) { out[i] -= second[keys[i] / 2] + small; });
    forAll(800, [=] __device__(int i) { out[i] += i; });
    // CHECK-DAG: [[@LINE+1]]:{{.*}} access to '{{.*}}.inMacro'
    forAll(700, LAMBDA(int i) { out[i] += 3 * inMacro[keys[i]]; });
    // CHECK-DAG: [[@LINE+1]]:{{.*}} access to '{{.*}}.nested'
    forAllNested(600, [=] __device__(int i) { out[i] += 5 * nested[keys[i + 7]]; });
    // CHECK-DAG: access to 'body.viewed.data'
    forAll(500, [=] __device__(int i) { viewedOut(i) += viewed(viewedKeys[i]); });
    forAll(400, Functor{out, first, keys});
    print("all", out);
  }
}
