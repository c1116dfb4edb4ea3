// RUN: warpfit explain %s --keep-rows -- %flags | FileCheck %s --check-prefixes=TURN,WIDE --strict-whitespace
// RUN: warpfit explain %s:24:3 -- %flags | FileCheck %s --check-prefix=TURN --implicit-check-not=quads
// RUN: not warpfit explain %s:1 -- %flags 2>&1 | FileCheck %s --check-prefix=NOTHING
// RUN: not warpfit explain missing.cu:3 2>&1 | grep "'missing.cu': No such file"

// TURN: explain.cu:24:{{.*}}: 32-way conflict reading 'tile', none afterwards
// TURN:     before: 32 wavefronts              after: 1 wavefront
// TURN-NEXT: bank 0       8       16      24         0       8       16      24
// TURN-NEXT:    1 0...............................   0123456789abcdefghijklmnopqrstuv
// TURN:   32 v...............................
// TURN: explain.cu:22:{{.*}}: no conflict writing 'tile'
// TURN: as declared{{ +}}1056
// TURN-NEXT: layout(xor, 2, 7, 5){{ +64 +0 +[0-9]+ +[0-9]+%}}
// TURN-NEXT: chosen
// TURN-NEXT: layout(pad, 128, 4){{ +64 +124}}
// TURN-NEXT: as few wavefronts, but it takes more memory

// warpfit: block(32, 32)
__global__ void turn(float *data) {
  __shared__ float tile[32][32];
  const unsigned x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = data[y * 32 + x];
  __syncthreads();
  data[y * 32 + x] = tile[x][y];
}

// A lane takes four banks, and eight lanes make a phase.
// WIDE: 2-way conflict writing 'quads', none afterwards
// WIDE:     before: 8 wavefronts               after: 4 wavefronts
// WIDE:    1 0000....1111....2222....3333....   00004444111155552222666633337777
// WIDE-NEXT:    2 4444....5555....6666....7777....

// warpfit: block(32)
__global__ void spread(float4 *data) {
  __shared__ float4 quads[64];
  quads[2 * threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = quads[62 - 2 * threadIdx.x];
}

// NOTHING: has no array that warpfit counts; these lines do: 19, 20, 22, 24, 34, 35, 36, 38

// With a database, a header is explained through a source that includes it.
// RUN: rm -rf %t && mkdir -p %t && cd %t && echo '#include "explain.cu"' > main.cu
// RUN: echo '[{"directory": "%t", "file": "main.cu", "arguments": ["nvcc", "-I%S", "-c", "main.cu"]}]' > compile_commands.json
// RUN: warpfit explain %s:20 -p . | FileCheck %s --check-prefix=TURN
