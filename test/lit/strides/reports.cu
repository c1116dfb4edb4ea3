// Every format shows which lane touches which sector, also from a stored report.
// RUN: warpfit explain %s -- %flags | FileCheck %s
// RUN: warpfit check %s --format json -- %flags > %t.json
// RUN: FileCheck %s --check-prefix=JSON < %t.json
// RUN: warpfit report %t.json --format json | cmp - %t.json
// RUN: warpfit report %t.json --format html | FileCheck %s --check-prefix=PAGE

// CHECK: writing 'out' takes 256 sectors in a block, where 32 would do, and 32 afterwards
// CHECK:      before: 32 sectors                 after: 4 sectors
// CHECK-NEXT: sect 0       1       2       3          0       1       2       3
// CHECK-NEXT:    1 0...............................   01234567........................
// CHECK-NEXT:    2 1...............................   89abcdef........................
// JSON: "pass": "strides",
// JSON: "sectors": {
// JSON-NEXT: "after": 32,
// JSON-NEXT: "before": 256,
// JSON-NEXT: "ideal": 32
// JSON: "cause": "column",
// JSON-NEXT: "regrouped_rows": 8,
// PAGE: 224 wasted sectors
// PAGE: As written: 32 sectors
// PAGE: class="sector"
// PAGE: With the fix: 4 sectors
// warpfit: block(32, 8)
__global__ void fill(float *out) { out[threadIdx.x * 1024 + threadIdx.y] = 1; }

// CHECK: irregular access to 'values'
// CHECK: with random indices in 'keys', a warp takes 32 sectors where 4 would do
// CHECK: sect 0
// CHECK: By hand, number the elements
// JSON: "indices": [
// JSON-NEXT: "keys"
// PAGE: with random indices
__global__ void pick(float *out, const float *values, const int *keys) {
  out[threadIdx.x] = values[keys[threadIdx.x]];
}
