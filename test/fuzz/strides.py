"""Random kernels in which x picks the row or each thread walks its own, and their launches."""

import random

from program import Piece

PRELUDE = """
#include <vector>

constexpr int Across = 37, Down = 45, Deep = 9, Walkers = 70;
#define ID(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)
__device__ int3 commonPlace() { return make_int3(ID(x), ID(y), ID(z)); }
__global__ void alsoPlaced(int *out) { out[commonPlace().x] = 1; }

inline dim3 gridFor(dim3 block) {
  return dim3((Across + block.x - 1) / block.x, (Down + block.y - 1) / block.y,
              (Deep + block.z - 1) / block.z);
}

/// Each array ends with its last row, so that the sanitizer sees a batch that reads past it.
template <class T, class Launcher> void overRows(const char *name, Launcher launch) {
  for (int width : {2, 7, 16, 35, 64, 101})
    for (int skipped : {0, 1, 3}) {
      int count = skipped + Walkers * width;
      T *out = deviceArray<T>(count), *in = deviceArray<T>(count, 100, 2);
      T *sums = deviceArray<T>(Walkers, 100, 3);
      launch(out + skipped, in + skipped, sums, width);
      launch(out, in + skipped, sums, width);
      print(name, out, count);
      print(name, sums, Walkers);
    }
  // One thread, whose arrays overlap in every way.
  for (int gap : {-17, -4, -1, 0, 1, 2, 5, 40}) {
    T *all = deviceArray<T>(200);
    launch(all + 50 + gap, all + 50, all + 60, -64);
    print(name, all, 200);
  }
}
"""
NUMBERS = ["int", "int", "unsigned char", "short", "long", "float", "double"]
BLOCKS = ["32, 8", "16, 16", "32, 32", "8, 32", "10, 7", "64, 2", "32, 3", "8, 8, 8", "16, 2, 4",
          "32, 1, 8", "5, 6, 3"]
LOOPS = ["COUNTER k = 1; k < width - 1; ++k", "COUNTER k = 1; k <= width - 2; k++",
         "COUNTER k = 1; k != width - 1; k += 1", "int k = width - 2; k > 0; --k",
         "long k = width - 2; k >= 1; k--"]
STATEMENTS = [
    "sum = sum / 2 + IN;", "sum += IN;", "OUT = IN + k;", "OUT += IN;", "sums[i] += IN;",
    "OUT = out[row + k - 1] / 2 + IN;", "OUT = out[row + k + 1] / 2 + IN;",
    "{ auto at = row + k; T value = in[at]; if (value > 50) continue; sum += value; }",
    "if (IN > 50) OUT = sum; else sum += 1;", "{ T &own = OUT; own = own / 2 + in[k]; }",
    "sum += *next++;", "if (IN > 30) OUT = 1; else OUT = 2;", "sum += __ldg(&IN);",
    "sum += in[row + k + 1] - in[row + k - 1];"]
LEAVING = ["if (IN == 7) break;", "if (IN == 7) return;", "if (IN > 90 && k < 1) ++k;"]


def placing(name: str, draw: random.Random, is_tricky: bool) -> tuple[str, str]:
    """What must stand before the kernel, and how it learns its place."""
    own = "make_int3(ID(x), ID(y), ID(z))"
    forms = [("", own), ("", own), ("", "commonPlace()"), ("", f"[] {{ return {own}; }}()"),
             (f"__device__ int3 {name}At() {{ return {own}; }}", f"{name}At()"),
             (f"struct {name}Grid {{ __device__ int3 at() const {{ return commonPlace(); }} }};",
              f"{name}Grid().at()")]
    tricks = [("", "make_int3(blockIdx.x * blockDim.x + ::threadIdx.x, ID(y), ID(z))"),
              (f"__device__ int {name}X(int x = threadIdx.x) {{ return x; }}",
               f"make_int3(blockIdx.x * blockDim.x + {name}X(), ID(y), ID(z))")]
    return draw.choice(tricks if is_tricky and draw.random() < 0.5 else forms)


def regrouped_kernel(name: str, draw: random.Random, is_tricky: bool) -> Piece:
    before, place = placing(name, draw, is_tricky)
    index = draw.choice(["(at.x * Down + at.y) * Deep + at.z", "(at.x * Deep + at.z) * Down + at.y",
                         "(at.z * Across + at.x) * Down + at.y"])
    lines = [f"int3 at = {place};", "bool inside = at.x < Across && at.y < Down && at.z < Deep;",
             f"int index = {index};", "T value = inside ? in[index] : T(0);"]
    if draw.random() < 0.4:
        lines += ["__shared__ T tile[1024];",
                  "int own = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;",
                  "tile[own] = value;", "__syncthreads();",
                  "value += tile[(own + 3) % (blockDim.x * blockDim.y * blockDim.z)];"]
    if is_tricky:
        lines.append(draw.choice(["value += __shfl_xor_sync(~0u, at.x, 1);",
                                  "value += __popc(__ballot_sync(~0u, at.y % 2));", ""]))
    lines.append("if (inside) out[index] = value + at.x % 5 + 2 * threadIdx.y + threadIdx.z;")
    element = draw.choice(NUMBERS)
    blocks = [each for each in BLOCKS if not is_tricky or each.startswith("32")]
    launches = " ".join(f"{name}<<<gridFor(dim3({block})), dim3({block})>>>(out, in); "
                        f'print("{name}", out);' for block in draw.sample(blocks, 3))
    body = "\n  ".join(lines)
    return Piece(f"{before}\ntemplate <class T> __global__ void {name}(T *out, const T *in) {{\n"
                 f"  {body}\n}}\n",
                 f"{{ auto *out = deviceArray<{element}>(), *in = deviceArray<{element}>(); "
                 f"{launches} }}")


def walking_kernel(name: str, draw: random.Random, is_tricky: bool) -> Piece:
    statements = draw.sample(STATEMENTS, draw.choice([1, 1, 2]))
    if is_tricky:
        statements.insert(draw.randrange(2), draw.choice(LEAVING))
    spelled = draw.choice(["{}[row + k]", "*({} + row + k)", "({} + row)[k]"])
    body = " ".join(statements).replace("IN", spelled.format("in"))
    body = body.replace("OUT", spelled.format("out"))
    head = draw.choice(LOOPS)
    head = head.replace("COUNTER", draw.choice(["int", "unsigned", "size_t", "short"]))
    loop = f"for ({head}) {body if len(statements) == 1 else '{ ' + body + ' }'}"
    element = draw.choice(NUMBERS)
    kernel = f"""template <class T>
__global__ void {name}(T *out, const T *in, T *sums, int width) {{
  int i = ID(x);
  if (i >= (width < 0 ? 1 : Walkers)) return;
  width = abs(width);
  {draw.choice(["int", "size_t", "unsigned"])} row = i * width;
  T sum = 0;
  const T *next = in + row;
  {loop}
  sums[i] += sum + T(next - in);
}}
"""
    return Piece(kernel, f"overRows<{element}>(\"{name}\", [](auto... all) "
                         f"{{ {name}<{element}><<<2, 64>>>(all...); }});")


def random_kernel(name: str, draw: random.Random, is_tricky: bool) -> Piece:
    return draw.choice([regrouped_kernel, walking_kernel, walking_kernel])(name, draw, is_tricky)
