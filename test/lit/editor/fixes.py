# RUN: %in-workspace python3 %s %inputs
# RUN: same-results original.cu fixed.cu --planned %flags
"""Each quick fix changes what it names, in the project's style."""

import subprocess
import sys
from pathlib import Path

from client import COLUMN_READ, TRANSPOSE, Client, write

STYLE = "BasedOnStyle: LLVM\nIndentWidth: 4\nColumnLimit: 70\n"
HELPER = """#pragma once

__device__ int pick(const int *from, int at) { return from[at]; }
"""
SOURCE = """#include "harness.h"
#include "helper.cuh"

#define SECOND(y, x) second[y][x]

__global__ void turn(int *out, const int *in) {
    __shared__ int first[32 * 32];
    __shared__ int second[32][32];
    const int x = threadIdx.x, y = threadIdx.y;
    first[x + 32 * y] = SECOND(y, x) = in[y * 32 + x];
    __syncthreads();
    int   unformatted   = pick(first, x * 32 + y) /**/;
    int   untouched     = 3;
    out[y * 32 + x] = SECOND(x, y) + unformatted + untouched;
}

__global__ void lookUp(int *out, const int *table, const int *keys) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = table[keys[i]];
}

int main() {
    int *out = deviceArray<int>(), *table = deviceArray<int>(),
        *keys = deviceArray<int>(Items, Items);
    turn<<<1, dim3(32, 32)>>>(out, table);
    print("turn", out);
    for (int round = 0; round < 6; ++round) {
        lookUp<<<Items / 64, 64>>>(out, table, keys);
        print("lookUp", out);
    }
}
"""

write(".clang-format", STYLE)
write("helper.cuh", HELPER)
write("original.cu", SOURCE)
write("fixed.cu", "Only the editor has the text.")
with Client("--", "-arch=sm_90", "-I" + sys.argv[1]) as editor:
    editor.open("fixed.cu", SOURCE)
    assert editor.actions("fixed.cu", "__syncthreads") == []
    assert [each["title"] for each in editor.actions("fixed.cu", "SECOND(x, y)")] == [
        "Give 'second' the best layout (1056 → 64 wavefronts)",
        "Give 'second' padding (1056 → 64 wavefronts, 124 extra bytes)",
        "Fix everything in this file with warpfit",
        "Turn warpfit off for 'second'"]

    editor.fix("fixed.cu", "SECOND(x, y)", "padding")
    assert editor.texts["fixed.cu"] == SOURCE.replace(
        '.cuh"\n', '.cuh"\n\n#include <warpfit/shared.h>\n').replace(
        "int second[32][32];", "warpfit::Array<int[32][32], warpfit::Pad<128, 4>>\n        second;"
    ), editor.texts["fixed.cu"]
    assert "warpfit --cflags" in editor.message()["message"]

    # The fix of a gather leaves the array that is still in conflict alone.
    editor.fix("fixed.cu", "table[keys[i]]", "Reorganize")
    assert "lookUp_warpfit" in editor.texts["fixed.cu"]
    assert "int first[32 * 32];" in editor.texts["fixed.cu"]

    editor.fix("fixed.cu", "first[32 * 32]", "Fix everything")
    assert not (left := editor.diagnostics("fixed.cu")), (left, editor.texts["fixed.cu"])
    fixed, helper = editor.texts["fixed.cu"], Path("helper.cuh").read_text()
    assert "pick_warpfit(first.begin()" in fixed and "pick_warpfit(" in helper, helper
    assert "#line" not in fixed + helper and "int   untouched     = 3;" in fixed
    formatted = subprocess.run(["clang-format", "--assume-filename=fixed.cu"], text=True,
                               input=fixed + helper, capture_output=True, check=True).stdout
    assert formatted == fixed.replace("   untouched     ", " untouched ") + helper, fixed + helper
    write("fixed.cu", fixed)

    write("plain/.clang-format", "DisableFormat: true\n")
    text = TRANSPOSE.replace("  __shared__", "\t/* 🙂 */ __shared__").replace("\n", "\r\n")
    editor.open("plain/unsaved.cu", text)
    editor.fix("plain/unsaved.cu", COLUMN_READ, "Turn warpfit off")
    assert editor.texts["plain/unsaved.cu"] == text.replace("\t", "\t// warpfit: off\r\n\t")
    assert editor.diagnostics("plain/unsaved.cu") == []

    # Only a compile can tell that the index arithmetic costs more than it saves.
    editor.received.clear()
    editor.open("plain/cheap.cu", Path(sys.argv[1], "../banks/vetoes.cu").read_text())
    action = editor.action("plain/cheap.cu", "table[2 * threadIdx.x]", "best layout")
    assert "edit" not in editor.request("codeAction/resolve", **action)
    assert "[no-gain]" in editor.message()["message"]

# A client that cannot resolve an action gets its edit at once.
with Client(capabilities={}) as editor:
    editor.open("plain/unsaved.cu", text)
    editor.fix("plain/unsaved.cu", COLUMN_READ, "best layout")
    assert editor.texts["plain/unsaved.cu"] == "#include <warpfit/shared.h>\r\n\r\n" + text.replace(
        "float tile[32][32]", "warpfit::Array<float[32][32], warpfit::Xor<2, 7, 5>> tile")
