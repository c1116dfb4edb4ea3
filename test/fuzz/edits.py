#!/usr/bin/env python3
"""Stores layouts in random kernels, edits each at random, and checks that it is right or rejected.

The same seed gives the same edits. warpfit, nvcc and cuda-on-cpu must be on PATH.
"""

import argparse
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from check import INPUTS, Failure, call

KERNELS = 40
# Bounds, and an element that is spelled with Y and X.
SHAPES = [("[32][W]", "tile[Y][X]"), ("[32 * W]", "tile[Y * W + X]"),
          ("[2][16][W]", "tile[Y / 16][Y % 16][X]")]
KERNEL = """\
namespace k{number} {{
typedef {element} T;
constexpr int W = 32;
__global__ void run(int *out, const int *in) {{
  __shared__ T tile{bounds};{note}
  const int x = threadIdx.x, y = threadIdx.y;
  {own} = T(in[y * 32 + x]);
  __syncthreads();
  int extra = 0;
  // edit
  out[y * 32 + x] = int({turned}) + extra;
}}
}}
"""
# OWN and TURNED are elements, FIRST starts row y, ROW is one subscript, and SET is OWN for writing.
# These keep to the rules of C++ for an array of arrays.
WITHIN_ROWS = [
    "extra = int(OWN) * 3;", "extra = sizeof(OWN);", "auto v = TURNED; extra = int(v);",
    "auto v = OWN; __syncthreads(); SET = T(1); __syncthreads(); extra = int(v);",
    "SET += T(2); __syncthreads();", "extra = int(SET++); __syncthreads();",
    "extra = int(SET = T(x)); __syncthreads();", "OWN = T(y); __syncthreads();",
    "extra = int(x < y ? OWN : TURNED);", "extra = twice(TURNED);",
    "T *row = &FIRST; extra = int(row[x]);", "const T *row = &FIRST; extra = int(row[31 - x]);",
    "T &own = OWN; own += T(1); __syncthreads();", "T *at = &SET; extra = int(at[-x]);",
    "extra = int(reinterpret_cast<const T (&)[2]>(FIRST)[1]);",
    "extra = int(((T (&)[32])FIRST)[x]);", "extra = [&] { return int(TURNED); }();",
    "auto &same = tile; extra = int(SAME);", "auto alias = tile; extra = int(ALIAS);",
    "auto set = SET; extra = int(set);", "extra = &OWN - &FIRST;",
    "T local[2]; memcpy(local, &FIRST, sizeof local); extra = int(local[1]);"]
# These see the rows' length, which plain padding changes in plain sight.
ACROSS_ROWS = [
    "extra = sizeof(tile);", "extra = sizeof(ROW);", "extra = sizeof(tile) / sizeof(ROW);",
    "extra = int(((const T *)tile)[y * W + x]);", "extra = int(((const T *)&tile)[y * W + x]);",
    "extra = int(((const T *)&ROW)[x]);", "extra = sizeof(*tile);",
    "T all[2]; memcpy(all, tile, sizeof all); extra = int(all[1]);"]
RESIZES = [("W = 32", "W = 33"), ("W = 32", "W = 48"), ("W = 32", "W = 64"),
           ("typedef int", "typedef short"), ("typedef float", "typedef double")]
PRELUDE = """#include "harness.h"

#include <cstring>
template <class T> __device__ int twice(const T &value) { return 2 * int(value); }
"""


def spelled(element: str, y: str, x: str) -> str:
    return element.replace("Y", y).replace("X", x)


def assemble(prelude: str, kernels: dict[int, str]) -> str:
    runs = "".join(f"  SHOW(int, k{number}::run, dim3(32, 32));\n" for number in kernels)
    return f"{prelude}{''.join(kernels.values())}int main() {{\n{runs}}}\n"


def random_kernel(number: int, draw: random.Random) -> tuple[str, str]:
    bounds, element = draw.choice(SHAPES)
    note = draw.choice(["", " // warpfit: layout(xor, 2, 7, 5)"])
    return element, KERNEL.format(
        number=number, element=draw.choice(["int", "float"]), bounds=bounds, note=note,
        own=spelled(element, "y", "x"), turned=spelled(element, "x", "y"))


def edit(text: str, element: str, statement: str, resize: tuple[str, str] | None) -> str:
    own = spelled(element, "y", "x")
    words = {"OWN": own, "TURNED": spelled(element, "x", "y"), "FIRST": spelled(element, "y", "0"),
             "ROW": "tile[0]", "SAME": own.replace("tile", "same"),
             "ALIAS": own.replace("tile", "alias"),
             "SET": own.replace("tile", "tile.write()") if "Swizzled" in text else own}
    text = text.replace("// edit", re.sub("|".join(words), lambda word: words[word[0]], statement))
    return text.replace(*resize) if resize else text


def accepted(prelude: str, kernels: dict[int, str], flags: list[str], folder: Path) -> set[int]:
    """Takes out the kernels that nvcc finds an error in, until it finds none."""
    left = dict(kernels)
    while True:
        text = assemble(prelude, left)
        (folder / "trial.cu").write_text(text)
        done = subprocess.run(["nvcc", "-ptx", "-w", "trial.cu", *flags], cwd=folder, text=True,
                              capture_output=True, timeout=600)
        if done.returncode == 0:
            return set(left)
        lines = re.findall(r"trial\.cu\((\d+)\): error|at line (\d+) of trial", done.stderr)
        heads = ["\n".join(text.splitlines()[:int("".join(each))]) for each in lines]
        wrong = {int(re.findall(r"namespace k(\d+)", head)[-1]) for head in heads}
        if not wrong:
            raise Failure(f"nvcc fails outside the kernels: {done.stderr[-2000:]}")
        left = {number: each for number, each in left.items() if number not in wrong}


def output_of(text: str, flags: list[str], folder: Path) -> list[str]:
    (folder / "program.cu").write_text(text)
    call("cuda-on-cpu", folder / "program.cu", "-o", folder / "program", "--no-runtime", *flags)
    return call(folder / "program").stdout.splitlines()


def check(seed: int, folder: Path) -> Counter[str]:
    draw, source = random.Random(seed), folder / "stored.cu"
    elements, texts = zip(*(random_kernel(number, draw) for number in range(KERNELS)))
    flags = ["-arch=sm_90", f"-I{INPUTS}", *shlex.split(call("warpfit", "--cflags").stdout)]
    source.write_text(assemble(PRELUDE, dict(enumerate(texts))))
    call("warpfit", "rewrite", source, "-i", "--any-gain", "--", *flags)
    prelude, *pieces = re.split(r"(?=namespace k|int main)", source.read_text())

    plain, stored, kinds = {}, {}, {}
    for number, (element, old, new) in enumerate(zip(elements, texts, pieces)):
        if old == new:
            raise Failure(f"nothing is stored in:\n{old}")
        kinds[number] = "swizzled" if "Swizzled" in new else "padded"
        statement = draw.choice(WITHIN_ROWS + (ACROSS_ROWS if "Swizzled" in new else []))
        resize = draw.choice([*RESIZES, None, None])
        plain[number], stored[number] = (edit(each, element, statement, resize)
                                         for each in (old, new))

    source.write_text(assemble(prelude, stored))
    call("warpfit", "restore", source)
    if source.read_text() != assemble(PRELUDE, plain):
        raise Failure("the edited source is not restored to the edited original")
    built = sorted(accepted(prelude, stored, flags, folder))
    expected, actual = (output_of(assemble(head, {each: kernels[each] for each in built}), flags,
                                  folder)
                        for head, kernels in [(PRELUDE, plain), (prelude, stored)])
    for number, old_line, new_line in zip(built, expected, actual, strict=True):
        if old_line != new_line:
            raise Failure(f"this compiles, and is wrong:\n{stored[number]}")
    return Counter(f"{kind}, {'right' if number in built else 'rejected'}"
                   for number, kind in kinds.items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="+", help="one for each program")
    total: Counter[str] = Counter()
    for seed in parser.parse_args().seeds:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                total += check(seed, Path(scratch))
            except Failure as cause:
                print(f"seed {seed}: {cause}")
                return 1
    for what, count in sorted(total.items()):
        print(f"{what}: {count}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
